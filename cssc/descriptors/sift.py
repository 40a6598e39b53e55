"""Dense RootSIFT (Lowe 2004): upright descriptors on a grid, without the Gaussian window."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cssc.descriptors.histograms import orientation_planes, sift_normalise, triangles
from cssc.descriptors.inputs import Floats, Picture

CELL_SIDES = (4, 8)
STEP = 8
_MIN_MEAN_GRADIENT = 1e-3


def describe(picture: Picture) -> Floats:
    """Patches of 16 and 32 px every 8 px, shape (patches, 128). Flat patches are left out."""
    planes = orientation_planes(*picture.polar, n_bins=8)
    return np.concatenate([_patches(planes, cell) for cell in CELL_SIDES])


def _patches(planes: Floats, cell: int) -> Floats:
    down, across = (
        triangles(np.arange(n // cell, dtype=np.float32) * cell + (cell - 1) / 2, cell, n)
        for n in planes.shape[1:]
    )
    cells = down @ planes @ across.T
    windows = sliding_window_view(cells, (4, 4), axis=(1, 2))[:, :: STEP // cell, :: STEP // cell]
    patches = windows.transpose(1, 2, 3, 4, 0).reshape(-1, 128)
    return sift_normalise(patches[patches.sum(axis=1) > _MIN_MEAN_GRADIENT * (4 * cell) ** 2])
