"""Pyramid histogram of oriented gradients (Bosch, Zisserman and Munoz 2007)."""

import cv2
import numpy as np

from cssc.descriptors.histograms import spatial_pyramid
from cssc.descriptors.inputs import Floats, Picture

N_BINS = 20
SIDE = 4
"""Of the finest level, in cells."""


def describe(picture: Picture) -> Floats:
    """Unsigned orientations on Canny edges, weighted by the gradient: 420 values."""
    edges = cv2.Canny(cv2.convertScaleAbs(picture.smooth, alpha=255), 30, 90) > 0
    rows, columns = (np.arange(n, dtype=np.int16) * SIDE // n for n in edges.shape)
    on_edges = np.flatnonzero(edges)
    cells = (rows[:, None] * SIDE + columns).take(on_edges)
    magnitude, turns = (field.take(on_edges) for field in picture.polar)
    bins = (turns * (2 * N_BINS) + 0.5).astype(np.uint8) % N_BINS
    finest = np.bincount(cells * N_BINS + bins, magnitude, SIDE * SIDE * N_BINS)
    return spatial_pyramid(finest.astype(np.float32).reshape(SIDE, SIDE, N_BINS))
