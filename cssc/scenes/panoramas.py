"""A panorama's subject, which squeezing the picture to a square would make a sliver."""

import math

import numpy as np

from cssc.support.arrays import Array
from cssc.support.boxes import Box

_ASPECT, _LONG_SIDE = 3, 672
_MOST_PARTS = 19
_STANDS_OUT = 0.6
"""One less the cosine of a subject's part with the picture's typical part."""
_SHARPNESS = 8


def is_panorama(width: int, height: int) -> bool:
    return max(width, height) >= max(_ASPECT * min(width, height), _LONG_SIDE)


def parts_of(width: int, height: int) -> list[Box]:
    """About square, each overlapping half of the last. An ordinary picture has none."""
    if not is_panorama(width, height):
        return []
    count = min(math.ceil(2 * max(width, height) / min(width, height)) - 1, _MOST_PARTS)
    size = 2 / (count + 1)
    starts = (number * size / 2 for number in range(count))
    return [
        Box(start, 0, size, 1) if width > height else Box(0, start, 1, size) for start in starts
    ]


def subject_of(whole: Array, parts: Array) -> tuple[Array, int | None]:
    """From class tokens, the panorama's own, and which part is the subject if one stands out."""
    cosines = parts @ parts.T
    oddness = 1 - np.median(cosines, axis=1)
    if oddness.max() < _STANDS_OUT:
        vector, subject = whole + parts.mean(axis=0), None
    else:
        vector, subject = oddness**_SHARPNESS @ parts, int(oddness.argmax())
    return vector / np.linalg.norm(vector), subject
