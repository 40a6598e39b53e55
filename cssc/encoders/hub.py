"""Models' files from Hugging Face, or from its cache on this machine."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cssc.encoders.download_errors import explain_download
from cssc.support.errors import UserError
from cssc.support.files import file_digest, read_json, signature, write_json


class Pinned(NamedTuple):
    model: str
    revision: str


DINOV2 = Pinned("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")
DINOV2_BASE = Pinned("facebook/dinov2-base", "f9e44c814b77203eaa57a6bdbbd535f21ede1415")
BUILT_IN = {DINOV2: 88, DINOV2_BASE: 346}
"""The models that need no extra, and the megabytes of their downloads."""
BUILT_IN_BY_NAME = {pinned.model: pinned for pinned in BUILT_IN}
SIGLIP = Pinned("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed")
CONFIG, PROCESSOR, WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"
TOKENIZER = "tokenizer.json"
SHA256: dict[tuple[str, str | None], dict[str, str]] = {
    DINOV2: {
        CONFIG: "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d",
        PROCESSOR: "14e780d86fa1861f8751f868d7f45425b5feb55c38ca26f152ca5097ab30f828",
        WEIGHTS: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    },
    DINOV2_BASE: {
        CONFIG: "f7ff4cfa73d2f70647dbf6950541ad25d73082d54c2e7e9bded160c7656b2a70",
        PROCESSOR: "14e780d86fa1861f8751f868d7f45425b5feb55c38ca26f152ca5097ab30f828",
        WEIGHTS: "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
    },
    SIGLIP: {
        CONFIG: "cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688",
        PROCESSOR: "d11ccb80f15d358a11bdb070e92e2d889005874b7db15823d5f10d9b2533b14a",
        WEIGHTS: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
        TOKENIZER: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
    },
}


def model_file(model: str, revision: str | None, name: str) -> Path:
    """The cache comes first, so a model changes only when the user fetches it again.

    A pinned model's file must have its checksum, and is fetched once more if it has not.
    """
    path = _fetch(model, revision, name)
    if (model, revision) not in SHA256 or _has_checksum(path, SHA256[model, revision][name]):
        return path
    try:
        path = _fetch(model, revision, name, replacing=path)
    except UserError as error:
        raise UserError(f"{path} is damaged, and cssc {error}") from error
    if not _has_checksum(path, SHA256[model, revision][name]):
        raise UserError(
            f"{name} of the model {model} has the wrong checksum, even when downloaded again. "
            "Check whether a proxy or HF_ENDPOINT serves another file, or try another network."
        )
    return path


def checked_folder(model: str, revision: str | None) -> Path:
    """Of a pinned model, with all that transformers will read there."""
    folder = model_file(model, revision, CONFIG).parent
    # DINOv2's usual scaling is known, and a cache that was filled on a processor lacks the file.
    if (model, revision) not in BUILT_IN or (folder / PROCESSOR).exists():
        model_file(model, revision, PROCESSOR)
    return model_file(model, revision, WEIGHTS).parent


def refuse_failed_download(model: str, revision: str | None, name: str) -> None:
    """transformers takes a file that it could not download for one that the model lacks."""
    from huggingface_hub import errors, try_to_load_from_cache

    # The cache also remembers which files a model lacks.
    if Path(model).is_dir() or try_to_load_from_cache(model, name, revision=revision):
        return
    try:
        model_file(model, revision, name)
    except UserError as error:
        if not isinstance(error.__cause__, errors.RemoteEntryNotFoundError):
            raise


def own_cache() -> Path:
    """For what we build from a model. It moves with HF_HOME, as the models do."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "cssc")


def fetch_error(model: str, cause: str) -> UserError:
    other_way = {
        SIGLIP.model: "",
        DINOV2_BASE.model: f" Or use --model {DINOV2.model}, or --features auto.",
    }.get(model, " Or use --features auto, which needs no model.")
    return UserError(f"cannot fetch the model {model}: {cause}{other_way}")


def _fetch(model: str, revision: str | None, name: str, replacing: Path | None = None) -> Path:
    import huggingface_hub as hub  # Slow to import.

    hub.logging.set_verbosity_error()
    try:
        if replacing:
            replacing.unlink(missing_ok=True)  # A forced download leaves a link as it is.
        elif isinstance(cached := hub.try_to_load_from_cache(model, name, revision=revision), str):
            return Path(cached)
        return Path(
            hub.hf_hub_download(model, name, revision=revision, force_download=bool(replacing))
        )
    except Exception as error:  # Each HTTP library has errors of its own.
        cause = explain_download(error) or f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise fetch_error(model, cause.rstrip(".") + ".") from error


def _has_checksum(path: Path, expected: str) -> bool:
    """A note of the file's signature saves every later worker from reading 800 MB for this."""
    note, present = own_cache() / "checked" / f"{expected}.json", signature(path.stat())
    with suppress(OSError):
        if read_json(note, default="") == present:
            return True
    if file_digest(path) != expected:
        return False
    with suppress(UserError, OSError):  # A shared cache may be read-only.
        write_json(note, present)
    return True
