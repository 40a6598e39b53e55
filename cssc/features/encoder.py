"""A pretrained model that turns pictures into vectors. Its runtime stays behind it."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from cssc.arrays import Array
from cssc.files import digest, file_digest

HOW_TO_GET_DINOV2 = 'install the extra `deep`, with pip install ".[deep]" in the cssc folder'


@dataclass(frozen=True)
class Encoder:
    model: str
    """A name on the Hugging Face hub, or a folder."""
    identity: str
    """What the cache knows it by."""

    @classmethod
    def named(cls, model: str) -> "Encoder":
        """A hub name stands for itself; a folder's model changes when its files do."""
        if not Path(model).is_dir():
            return cls(model, model)
        files = sorted(path for path in Path(model).iterdir() if path.is_file())
        return cls(model, digest([(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]))

    def for_other_machines(self) -> "Encoder":
        """A folder's model has no name there, and is known by its weights."""
        if not Path(self.model).is_dir():
            return self
        files = [p for p in Path(self.model).iterdir() if p.suffix in (".safetensors", ".bin")]
        return Encoder("", digest(sorted(map(file_digest, files))))

    def load(self) -> None:
        from cssc.descriptors.dinov2 import load_network

        load_network(self.model)

    def embed_images(self, images: list[Array]) -> Array:
        """A row of unit length for each RGB image."""
        from cssc.descriptors.dinov2 import describe

        return describe(images, self.model)


def deep_is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))
