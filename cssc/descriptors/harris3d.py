"""Laptev's multi-scale Harris3D detector of space-time interest points.

Smoothing, differentiating and subsampling along an axis are one matrix product. The response is
evaluated on every second pixel of each pyramid level: at σ >= 2 that loses next to nothing.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from cssc.descriptors.inputs import Floats

SPACE_VARIANCES = (4, 8)
TIME_VARIANCES = (2, 4)
PYRAMID_LEVELS = 3
STRIDE = 2
HARRIS_K = 0.0005
THRESHOLD = 1e-9
BORDER = 5


@dataclass(frozen=True)
class Level:
    """The interest points of one pyramid level."""

    step: int
    """Pixels of the clip between two samples of this level's grid."""
    points: Floats
    """Rows of t, y, x, σ, τ, in frames and pixels of the clip."""
    gradient: tuple[Floats, Floats]
    """Along x and y on the grid, at the level's finest scale."""


def detect(frames: NDArray[np.uint8]) -> list[Level]:
    """Interest points of grey frames, shape (frames, height, width), level by level."""
    levels = []
    for level in range(PYRAMID_LEVELS):
        if min(frames.shape[1:]) <= 2 * BORDER:
            break
        levels.append(_detect_level(frames.astype(np.float32) / 255, 2**level))
        frames = np.stack([cv2.pyrDown(frame) for frame in frames])
    return levels


def _detect_level(volume: Floats, zoom: int) -> Level:
    n_frames, height, width = volume.shape
    found, gradients = [], []
    for space in SPACE_VARIANCES:
        rows, rows_dy = (_filter(height, space, order, STRIDE) @ volume for order in (0, 1))
        across, across_dx = (_filter(width, space, order, STRIDE) for order in (0, 1))
        flat, dx, dy = _along_x(rows, across), _along_x(rows, across_dx), _along_x(rows_dy, across)
        gradients.append((dx, dy))
        for time in TIME_VARIANCES:
            blur, change = (_filter(n_frames, time, order) for order in (0, 1))
            derivatives = _along_t(dx, blur), _along_t(dy, blur), _along_t(flat, change)
            peaks = _maxima(_response(*derivatives, space, time)) * [1, STRIDE, STRIDE]
            inside = (peaks[:, 1:] >= BORDER) & (peaks[:, 1:] < np.array([height, width]) - BORDER)
            peaks = peaks[inside.all(axis=1)] * [1, zoom, zoom]
            scales = np.tile([zoom * space**0.5, time**0.5], (len(peaks), 1))
            found.append(np.hstack([peaks, scales]))
    return Level(zoom * STRIDE, np.concatenate(found).astype(np.float32), gradients[0])


def _response(dx: Floats, dy: Floats, dt: Floats, space: float, time: float) -> Floats:
    """H = det - k trace³ of the second-moment matrix, integrated over twice the variances."""
    n_frames, height, width = dx.shape
    down, across = (_filter(n, 2 * space / STRIDE**2) for n in (height, width))
    xx, yy, tt, xy, xt, yt = (
        _along_t(down @ _along_x(a * b, across), _filter(n_frames, 2 * time))
        for a, b in ((dx, dx), (dy, dy), (dt, dt), (dx, dy), (dx, dt), (dy, dt))
    )
    determinant = xx * (yy * tt - yt * yt) - xy * (xy * tt - 2 * yt * xt) - yy * xt * xt
    trace = xx + yy + tt
    return determinant - np.float32(HARRIS_K) * trace * trace * trace


def _maxima(response: Floats) -> NDArray[np.intp]:
    """Indices of the values above the threshold that none of their 26 neighbours exceeds."""
    highest = np.maximum(np.maximum(response[:-2], response[1:-1]), response[2:])
    highest = np.maximum(np.maximum(highest[:, :-2], highest[:, 1:-1]), highest[:, 2:])
    highest = np.maximum(np.maximum(highest[..., :-2], highest[..., 1:-1]), highest[..., 2:])
    peaks = np.flatnonzero(response[1:-1, 1:-1, 1:-1] >= np.maximum(highest, THRESHOLD))
    return np.column_stack(np.unravel_index(peaks, highest.shape)) + 1


@lru_cache(maxsize=256)
def _filter(length: int, variance: float, order: int = 0, stride: int = 1) -> Floats:
    """A Gaussian, or its scale-normalised derivative, as a matrix with every `stride`th row."""
    sigma = variance**0.5
    matrix = gaussian_filter1d(np.eye(length), sigma, axis=0, order=order, mode="nearest")
    return np.ascontiguousarray(matrix[::stride] * sigma**order, np.float32)


def _along_x(volume: Floats, matrix: Floats) -> Floats:
    return (volume.reshape(-1, volume.shape[2]) @ matrix.T).reshape(*volume.shape[:2], -1)


def _along_t(volume: Floats, matrix: Floats) -> Floats:
    return (matrix @ volume.reshape(len(volume), -1)).reshape(volume.shape)
