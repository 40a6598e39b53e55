"""Uniform local binary patterns (Ojala, Pietikäinen and Mäenpää 2002).

The eight neighbours are the pixels of the 3 x 3 square, not points interpolated on a circle.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from cssc.descriptors.histograms import spatial_pyramid
from cssc.descriptors.inputs import Floats, Picture

N_BINS = 59
_CLOCKWISE = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


def _uniform_bins() -> NDArray[np.uint8]:
    """A bin for each of the 58 patterns with at most two transitions, and one for the rest."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, N_BINS - 1).astype(np.uint8)


_CODES_TO_BINS = np.eye(N_BINS, dtype=np.float32)[_uniform_bins()]


def describe(picture: Picture) -> Floats:
    """Pattern counts over the whole picture and its quarters: 295 values."""
    centre = picture.grey[1:-1, 1:-1]
    height, width = centre.shape
    codes = np.zeros(centre.shape, np.uint8)
    for bit, (y, x) in enumerate(_CLOCKWISE):
        brighter = picture.grey[y : y + height, x : x + width] >= centre
        codes |= brighter.view(np.uint8) * np.uint8(1 << bit)
    counts = [
        cv2.calcHist([quarter], [0], None, [256], [0, 256])
        for half in np.array_split(codes, 2)
        for quarter in np.array_split(half, 2, axis=1)
    ]
    return spatial_pyramid(np.reshape(counts, (2, 2, 256)) @ _CODES_TO_BINS)
