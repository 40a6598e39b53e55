"""Descriptors turn pixels into numbers and know nothing of files or labels.

A new one is a module with a `describe` function, and a line in `DESCRIPTORS`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal


@dataclass(frozen=True)
class Descriptor:
    name: str
    takes: Literal["picture", "motion", "batch"]
    """What `describe` is given: a `Picture`, a `Motion`, or a list of RGB arrays and a model."""
    milliseconds: float
    """Rough cost of one input on one core, from which shards are sized."""
    words: int = 0
    """If set, `describe` returns local descriptors, to be counted over a vocabulary this large."""
    version: int = 1
    """Raise it whenever the numbers change: it is part of the cache key."""

    @property
    def uses_model(self) -> bool:
        return self.takes == "batch"

    def load(self) -> Callable[..., Any]:
        """Imported late, so that planning a run loads neither OpenCV nor torch."""
        return import_module(f"{__name__}.{self.name}").describe


DESCRIPTORS = {
    descriptor.name: descriptor
    for descriptor in (
        Descriptor("phog", "picture", 1),
        Descriptor("sift", "picture", 4, words=300),
        Descriptor("covariance", "picture", 1),
        Descriptor("lbp", "picture", 1),
        Descriptor("stip", "motion", 150, words=100),
        Descriptor("mosift", "motion", 100, words=100),
        Descriptor("thumbnail", "motion", 1),
        Descriptor("dinov2", "batch", 200),
    )
}
PHOTO_DESCRIPTORS = ("phog", "sift", "covariance", "lbp")
CLIP_DESCRIPTORS = ("stip", "mosift")
