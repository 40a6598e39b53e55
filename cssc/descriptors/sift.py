"""Dense RootSIFT (Lowe 2004): upright descriptors on a grid, without the Gaussian window."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cssc.descriptors.histograms import orientation_votes, sift_normalise, triangles
from cssc.descriptors.inputs import Floats, Picture

CELL_SIDES = (4, 8)
STEP = 8
_MIN_MEAN_GRADIENT = 1e-3
_BAND = 6


def describe(picture: Picture) -> Floats:
    """Patches of 16 and 32 px every 8 px, shape (patches, 128). Flat patches are left out."""
    votes = orientation_votes(*picture.polar)
    return np.concatenate([_patches(votes, cell) for cell in CELL_SIDES])


def _patches(votes: Floats, cell: int) -> Floats:
    cells = _pool(_pool(votes, cell), cell)
    windows = sliding_window_view(cells, (4, 4, 8))[:: STEP // cell, :: STEP // cell]
    patches = windows.reshape(-1, 128)
    textured = np.einsum("ij->i", patches) > _MIN_MEAN_GRADIENT * (4 * cell) ** 2
    return sift_normalise(patches if textured.all() else patches[textured])


def _pool(votes: Floats, cell: int) -> Floats:
    """Rows pooled into cells, then swapped with the columns. Most weights are zero: hence bands."""
    weights, rows = _cell_weights(len(votes), cell), votes.reshape(len(votes), -1)
    pooled = np.empty((len(weights), rows.shape[1]), np.float32)
    for first in range(0, len(weights), _BAND):
        cells = slice(first, first + _BAND)
        covered = slice(max(first * cell - cell // 2, 0), cells.stop * cell + cell // 2)
        np.matmul(weights[cells, covered], rows[covered], out=pooled[cells])
    return np.asarray(cv2.transpose(pooled.reshape(len(weights), *votes.shape[1:])))


@lru_cache(maxsize=512)
def _cell_weights(length: int, cell: int) -> Floats:
    centres = np.arange(length // cell, dtype=np.float32) * cell + (cell - 1) / 2
    return triangles(centres, cell, length)
