"""Descriptors turn pixels into numbers and know nothing of files or labels.

A new one is a module with a `describe` function, and a line in `DESCRIPTORS`.
"""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from cssc.support.errors import UserError, unknown
from cssc.support.files import file_digest


@dataclass(frozen=True)
class Descriptor:
    name: str
    """For one of the user's own, an import path."""
    takes: Literal["picture", "motion", "rgb", "encoder"]
    """`describe` is given a `Picture`, a `Motion` or an RGB array; or the encoder does the work."""
    milliseconds: float
    """Rough cost of one input on one core, from which shards are sized."""
    words: int = 0
    """If set, `describe` returns local descriptors, to be counted over a vocabulary this large."""
    version: int | str = 1
    """Raise it whenever the numbers change: it is part of the cache key."""
    like_version: int | None = None
    """An earlier one whose values are so close that its vectors and words are still used."""
    says_how_much_moves: bool = False
    """Beside it, words of motion are left to say what does."""

    @property
    def versions(self) -> list[int | str]:
        """Its own first."""
        return [self.version, self.like_version] if self.like_version else [self.version]

    @property
    def uses_encoder(self) -> bool:
        return self.takes == "encoder"

    def load(self) -> Callable[..., Any]:
        """Imported late, so that planning a run loads no OpenCV."""
        if self.name in DESCRIPTORS:
            return import_module(f"{__name__}.{self.name}").describe
        try:
            return pkgutil.resolve_name(self.name)
        except (ImportError, AttributeError, ValueError) as error:
            raise UserError(f"cannot import the descriptor {self.name}: {error}") from error


WHOLE, DETAILS = "dinov2", "details"
"""The encoder's class token; and a summary of its patches, which serves in fixed scenes."""
PATCHES = "patches"
"""Their mean. It sees the second thing in a photo, which the class token neglects."""
MOVEMENT = "movement"
"""Only the windows of a recording have it."""
DESCRIPTORS = {
    descriptor.name: descriptor
    for descriptor in (
        Descriptor("phog", "picture", 1),
        Descriptor("sift", "picture", 4, words=300),
        Descriptor("covariance", "picture", 1),
        Descriptor("lbp", "picture", 1),
        Descriptor("stip", "motion", 70, words=100, version=2, like_version=1),
        Descriptor("mosift", "motion", 50, words=100, version=2, like_version=1),
        Descriptor("flow", "motion", 10, says_how_much_moves=True),
        Descriptor("jolts", "motion", 10, says_how_much_moves=True),
        Descriptor(MOVEMENT, "motion", 10),
        Descriptor("thumbnail", "motion", 1, version=2, like_version=1),
        Descriptor(WHOLE, "encoder", 80),
        Descriptor(DETAILS, "encoder", 2),
        Descriptor(PATCHES, "encoder", 2),
    )
}
PHOTO_DESCRIPTORS = ("phog", "sift", "covariance", "lbp")
CLIP_DESCRIPTORS = ("stip", "mosift")
PAPERS, RECOMMENDED = CHOICES = "auto", "recommended"
"""Names for several descriptors, which depend on the kind of media."""


def find_descriptor(name: str) -> Descriptor:
    """One of ours, or the user's function at that import path, whose version is its file's."""
    if name in DESCRIPTORS:
        return DESCRIPTORS[name]
    if "." not in name and ":" not in name:
        raise UserError(unknown("descriptor", name, [*CHOICES, *DESCRIPTORS]))
    function = Descriptor(name, "rgb", 0).load()
    module = inspect.getmodule(function)
    if not callable(function) or not (file := getattr(module, "__file__", None)):
        raise UserError(f"the descriptor {name} must be a function in a module's file")
    return Descriptor(name, "rgb", 20, version=file_digest(Path(file))[:12])
