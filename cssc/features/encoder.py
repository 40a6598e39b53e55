"""A pretrained model that turns pictures into vectors. Its runtime stays behind it."""

import platform
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from cssc.encoders import dinov2_onnx
from cssc.encoders.hub import BUILT_IN, BUILT_IN_BY_NAME, CONFIG, DINOV2, Pinned, model_file
from cssc.encoders.tokens import LoadedModel
from cssc.support.arrays import Array
from cssc.support.errors import UserError
from cssc.support.files import digest, file_digest

_PRECISIONS = (dinov2_onnx.PRECISION, "int8.1", "bfloat16", "float32")


@dataclass(frozen=True)
class Encoder:
    model: str
    """A name on the Hugging Face hub, or a folder."""
    revision: str
    """Its commit there, or a digest of the folder's files."""
    precision: str = _PRECISIONS[0]
    """Known only where it runs: see `load`."""

    @classmethod
    def named(cls, model: str) -> "Encoder":
        if pinned := BUILT_IN_BY_NAME.get(model):
            return cls(*pinned)
        require_deep(f"the model {model}")
        if not Path(model).is_dir():
            return cls(model, model_file(model, None, CONFIG).parent.name)
        files = sorted(path for path in Path(model).iterdir() if path.is_file())
        return cls(model, digest([(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]))

    @property
    def pinned(self) -> Pinned:
        return Pinned(self.model, self.revision)

    @property
    def is_built_in(self) -> bool:
        return self.pinned in BUILT_IN

    @property
    def has_details(self) -> bool:
        """A larger model gains next to nothing in a fixed scene."""
        return self.pinned == DINOV2

    def identities(self) -> list[str]:
        """Its own, and then those whose vectors are so close that they can share a folder."""
        name = "" if Path(self.model).is_dir() else self.model
        precisions = dict.fromkeys([self.precision, *_PRECISIONS])
        return [f"{name}@{self.revision}:{precision}" for precision in precisions]

    def for_other_machines(self) -> "Encoder":
        """A folder's model has no name there, and is known by its weights."""
        if not Path(self.model).is_dir():
            return Encoder(self.model, self.revision)
        files = [p for p in Path(self.model).iterdir() if p.suffix in (".safetensors", ".bin")]
        return Encoder("", digest(sorted(map(file_digest, files))))

    def prepare(self) -> None:
        """Fetch the model, or refuse it, before the jobs that need it start."""
        if self.is_built_in:
            dinov2_onnx.graph_file(self.pinned)
        else:
            self.load()

    def load(self, gpu: str = "") -> LoadedModel:
        """Once for each process, on its core or on that device of PyTorch."""
        return _load(self.pinned, gpu)

    def embed_text(self, texts: Sequence[str]) -> Array:
        """A row of unit length for each, in the space of the pictures. Only SigLIP reads."""
        from cssc.encoders.siglip_text import embed_text

        return embed_text(texts)


def deep_is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers", "array_api_compat"))


def require_deep(what: str) -> None:
    if not deep_is_installed():
        raise UserError(
            f"{what} needs the extra `deep`: "
            'run pip install ".[deep]" --prefer-binary in the cssc folder'
        )


@cache
def may_have_gpu() -> bool:
    """PyTorch takes seconds to import, so it is asked only where there could be one."""
    is_apple = (sys.platform, platform.machine()) == ("darwin", "arm64")
    has_driver = (
        any(map(shutil.which, ("nvidia-smi", "rocm-smi"))) or Path("/dev/nvidiactl").exists()
    )
    return (is_apple or has_driver) and deep_is_installed()


def find_gpu() -> str:
    """PyTorch's name for it; empty if there is none."""
    from cssc.encoders.devices import accelerator

    return accelerator()


@cache
def _load(pinned: Pinned, gpu: str) -> LoadedModel:
    if pinned in BUILT_IN and not gpu:
        return dinov2_onnx.OnnxDinov2(dinov2_onnx.graph_file(pinned))
    from cssc.encoders.torch_models import Network

    revision = None if Path(pinned.model).is_dir() else pinned.revision
    return Network(pinned.model, revision, gpu or "cpu")
