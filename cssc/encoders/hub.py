"""Models' files from Hugging Face, or from its cache on this machine."""

from pathlib import Path
from typing import NamedTuple

from cssc.errors import UserError


class Pinned(NamedTuple):
    model: str
    revision: str


DINOV2 = Pinned("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")
SIGLIP = Pinned("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed")


def model_file(model: str, revision: str | None, name: str) -> Path:
    """The cache comes first, so a model changes only when the user fetches it again."""
    import huggingface_hub as hub  # Slow to import.

    hub.logging.set_verbosity_error()
    try:
        cached = hub.try_to_load_from_cache(model, name, revision=revision)
        return Path(
            cached
            if isinstance(cached, str)
            else hub.hf_hub_download(model, name, revision=revision)
        )
    except Exception as error:  # Each HTTP library has errors of its own.
        raise UserError(
            f"cannot fetch the model {model} ({type(error).__name__}). Check its name and run "
            "once with a network, or copy another machine's ~/.cache/huggingface; "
            "--features auto needs no model."
        ) from error


def own_cache() -> Path:
    """For what we build from a model. It moves with HF_HOME, as the models do."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "cssc")
