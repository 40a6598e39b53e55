"""STIP (Laptev 2005; Laptev et al. 2008): HOG and HOF around Harris3D points.

The flow is DIS, shared with MoSIFT, where Laptev used Lucas-Kanade.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from cssc.descriptors.harris3d import Level, detect
from cssc.descriptors.histograms import root_normalise
from cssc.descriptors.inputs import Floats, Motion, to_polar

CELLS = (2, 3, 3)
"""Along t, y and x."""
PATCH_SIGMAS = 18
PATCH_TAUS = 8
FLOW_STEP = 4
"""The flow of one frame stands for so many."""
MIN_FLOW = 0.4
"""Pixels a frame. Slower flow counts as no motion."""


def describe(motion: Motion) -> Floats:
    """Shape (points, 162): 18 cells of 4 gradient bins, then 18 cells of 5 flow bins."""
    levels = [] if motion.is_still else detect(motion.frames)
    found = [_describe_level(level, motion) for level in levels if len(level.points)]
    return np.concatenate(found) if found else np.empty((0, 162), np.float32)


def _describe_level(level: Level, motion: Motion) -> Floats:
    magnitude, turns = to_polar(*level.gradient)
    edges = _cell_edges(level, len(magnitude))
    orientation = (turns * 8 + 0.5).astype(np.uint8) & 3
    frames = np.arange(len(magnitude))
    hog = _cell_histograms(orientation, 4, frames, edges, magnitude)

    y, x = (axis.astype(np.intp) for axis in level.grid)
    times = range(0, len(magnitude), FLOW_STEP)
    flow = np.stack([motion.flow(t).take(y, axis=0).take(x, axis=1) for t in times])
    speed, turns = to_polar(flow[..., 0], flow[..., 1])
    direction = np.where(speed < MIN_FLOW, 4, (turns * 4 + 0.5).astype(np.uint8) & 3)
    nearest = np.minimum((frames + 1) // FLOW_STEP, len(flow) - 1)
    hof = _cell_histograms(direction, 5, nearest, edges)
    return np.hstack([root_normalise(cells).reshape(len(cells), -1) for cells in (hog, hof)])


def _cell_edges(level: Level, n_frames: int) -> list[NDArray[np.intp]]:
    """For t, y and x, the grid positions of each point's cell boundaries, clipped to the clip."""
    *centres, sigma, tau = level.points.T
    extents = PATCH_TAUS * tau, PATCH_SIGMAS * sigma, PATCH_SIGMAS * sigma
    grids = np.arange(n_frames), *level.grid
    return [
        np.searchsorted(grid, centre[:, None] + np.outer(extent, np.linspace(-0.5, 0.5, cells + 1)))
        for centre, extent, cells, grid in zip(centres, extents, CELLS, grids, strict=True)
    ]


def _cell_histograms(
    bins: NDArray[np.integer],
    n_bins: int,
    frames: NDArray[np.integer],
    edges: list[NDArray[np.intp]],
    weights: Floats | None = None,
) -> Floats:
    """Shape (points, t cells, y cells, x cells, bins), read off one integral volume a bin.

    `frames` says which of the pictures in `bins` stands for each frame of the clip.
    """
    _, height, width = bins.shape
    t, y, x = edges
    corners = (t[:, :, None, None] * (height + 1) + y[:, None, :, None]) * (width + 1) + x[
        :, None, None
    ]
    integral = np.zeros((len(frames) + 1, height + 1, width + 1), np.float32)
    sums = np.empty((*corners.shape, n_bins), np.float32)
    for number in range(n_bins):
        votes = (bins == number).view(np.uint8) if weights is None else (bins == number) * weights
        areas = [cv2.integral(picture, sdepth=cv2.CV_32F) for picture in votes]
        for frame, picture in enumerate(frames.tolist()):
            np.add(integral[frame], areas[picture], out=integral[frame + 1])
        sums[..., number] = integral.ravel()[corners]
    return np.maximum(np.diff(np.diff(np.diff(sums, axis=1), axis=2), axis=3), 0)
