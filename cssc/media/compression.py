"""How much of a picture its file's compression may have changed."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cssc.media.images import orientation
from cssc.media.opening import open_image
from cssc.support.arrays import Array

_LOSSY = ("WEBP", "AVIF", "HEIF", "JPEG2000", "JXL", "GIF")
_ASSUMED_STEP = 30
"""These formats do not say what they lose."""


class Compression(NamedTuple):
    format: str
    size: tuple[int, int]
    steps: tuple[int, ...]
    """What the 64 frequencies of each 8 x 8 block of brightness were rounded to."""
    orientation: int

    @classmethod
    def of(cls, path: Path) -> "Compression":
        """From the header alone, if Pillow reads the file."""
        with path.open("rb") as file, open_image(file, sys.maxsize) as stored:
            assumed = [_ASSUMED_STEP * (stored.format in _LOSSY)] * 64
            steps = getattr(stored, "quantization", {}).get(0, assumed)
            return cls(stored.format or "", stored.size, tuple(steps), orientation(stored))

    def as_stored(self, upright: Array) -> Array:
        """Turned back, so that the blocks start at the top left."""
        mirrored = upright[:, ::-1] if self.orientation in (2, 4, 5, 7) else upright
        quarters = {3: 2, 4: 2, 5: 1, 6: 1, 7: 3, 8: 3}.get(self.orientation, 0)
        return np.ascontiguousarray(np.rot90(mirrored, quarters))
