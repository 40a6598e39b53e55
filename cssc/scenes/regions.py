"""From a map of how much each patch has changed to the box to look at, and to a heat map."""

import numpy as np

from cssc.support.arrays import Array
from cssc.support.boxes import Box

_BLUR, _EDGE = 0.6, 0.55
_DIGITS, _HOTTEST = np.frombuffer(b"0123456789abcdef", np.uint8), 1.5


def most_changed(changes: Array) -> Box:
    """Around the connected region that holds most of the change above the picture's usual."""
    from scipy import ndimage  # Slow to import.

    excess = ndimage.gaussian_filter(np.maximum(changes - np.median(changes), 0), _BLUR)
    regions, count = ndimage.label(excess > _EDGE * excess.max(), np.ones((3, 3)))
    if not count:
        return Box()
    strongest = np.bincount(regions.ravel(), excess.ravel() ** 2)[1:].argmax()
    rows, columns = ndimage.find_objects(regions)[strongest]
    top, bottom = rows.start / len(changes), rows.stop / len(changes)
    left, right = columns.start / changes.shape[1], columns.stop / changes.shape[1]
    return Box(left, top, right - left, bottom - top)


def heat_text(heat: Array) -> str:
    """For the pages: a hexadecimal digit for each patch, row by row."""
    levels = np.rint((heat / _HOTTEST).clip(0, 1) * (len(_DIGITS) - 1)).astype(int)
    return _DIGITS[levels].tobytes().decode()
