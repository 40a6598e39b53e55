"""Pyramid histogram of oriented gradients (Bosch, Zisserman and Munoz 2007)."""

import cv2
import numpy as np

from cssc.descriptors.histograms import spatial_pyramid
from cssc.descriptors.inputs import Floats, Picture

N_BINS = 20
LEVELS = 3


def describe(picture: Picture) -> Floats:
    """Unsigned orientations on Canny edges, weighted by the gradient: 420 values."""
    edges = cv2.Canny(cv2.convertScaleAbs(picture.smooth, alpha=255), 30, 90) > 0
    magnitude, turns = picture.polar
    bins = (turns * (2 * N_BINS) + 0.5).astype(np.uint8) % N_BINS
    return spatial_pyramid(bins, N_BINS, LEVELS, magnitude * edges)
