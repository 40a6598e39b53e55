"""The place in a picture that matters, and the part around it that is shown."""

from typing import NamedTuple

from cssc.support.arrays import Array

_SMALLEST_VIEW = 0.25
"""Of the picture's mean side: a smaller view would not show what a thing is part of."""
_MARGIN = 1.3


class Box(NamedTuple):
    """In fractions of the upright picture."""

    x: float = 0
    y: float = 0
    width: float = 1
    height: float = 1
    moment: float = 0.5
    """In a clip, the share of its time that has passed."""

    @classmethod
    def parse(cls, text: str) -> "Box":
        """The inverse of `text`. An empty one is the whole picture."""
        return cls(*map(float, text.split(","))) if text else cls()

    @property
    def text(self) -> str:
        return ",".join(f"{round(number, 4):g}" for number in self)

    def cut_from(self, pixels: Array, margin: float = _MARGIN) -> Array:
        """The view: a square around it, as far as the picture allows."""
        height, width = pixels.shape[:2]
        side = margin * max(self.width * width, self.height * height)
        side = max(side, _SMALLEST_VIEW * min((width * height) ** 0.5, 2 * min(width, height)))
        rows = _around(self.y + self.height / 2, side, height)
        return pixels[rows, _around(self.x + self.width / 2, side, width)].copy()

    @property
    def zoom(self) -> float:
        """About how many times larger the picture must be than its view is to be."""
        return 1 / min(max(_MARGIN * self.width, _MARGIN * self.height, _SMALLEST_VIEW), 1)


def _around(middle: float, side: float, length: int) -> slice:
    size = min(max(round(side), 1), length)
    start = min(max(round(middle * length - size / 2), 0), length - size)
    return slice(start, start + size)
