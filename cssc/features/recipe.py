"""Which features a data set gets, and where in the cache they are."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from cssc.datasets.listing import CLIP, PHOTO, ROW
from cssc.descriptors import CLIP_DESCRIPTORS, DESCRIPTORS, PHOTO_DESCRIPTORS
from cssc.errors import UserError
from cssc.features.store import Shelf
from cssc.files import digest

DECODING_VERSION = 1
"""Raise it whenever `cssc.media` gives other pixels, or reads a file that it refused."""
HOW_TO_GET_DINOV2 = 'install the extra `deep`, with pip install ".[deep]" in the cssc folder'


@dataclass(frozen=True)
class Recipe:
    store: Path
    settings: dict[str, str]
    """For each descriptor, what else its values depend on: a vocabulary's name, or a model."""
    model: str = ""

    def shelf(self, descriptor: str) -> Shelf:
        version = f"{DECODING_VERSION}.{DESCRIPTORS[descriptor].version}"
        return Shelf(self.store, f"{descriptor}-{version}-{digest(self.settings[descriptor])}")

    @property
    def previews(self) -> Shelf:
        return Shelf(self.store, f"previews-{DECODING_VERSION}")

    @property
    def failures(self) -> Shelf:
        return Shelf(self.store, f"failures-{DECODING_VERSION}")

    def vocabulary_file(self, descriptor: str) -> Path:
        return self.store / "vocabularies" / f"{self.settings[descriptor]}.npy"


def deep_is_installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def choose_descriptors(asked: Sequence[str], kinds: Set[str]) -> tuple[str, ...]:
    """Unless told otherwise, the paper's. Beside photos, a clip is described by a few stills."""
    if ROW in kinds:
        return ()
    if not asked or "auto" in asked:
        return PHOTO_DESCRIPTORS if PHOTO in kinds else CLIP_DESCRIPTORS
    for name in asked:
        if DESCRIPTORS[name].takes == "motion" and PHOTO in kinds:
            which = "photos as well as clips" if CLIP in kinds else "photos"
            raise UserError(
                f"{name} describes only clips, and there are {which}: choose auto or dinov2"
            )
        if DESCRIPTORS[name].uses_model and not deep_is_installed():
            raise UserError(f"{name} needs torch and transformers: {HOW_TO_GET_DINOV2}")
    return tuple(dict.fromkeys(asked))


def model_identity(model: str) -> str:
    """A hub name stands for itself; a folder's model changes when its files do."""
    if not Path(model).is_dir():
        return model
    files = sorted(path for path in Path(model).iterdir() if path.is_file())
    return digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
