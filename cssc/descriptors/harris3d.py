"""Laptev's multi-scale Harris3D detector of space-time interest points.

Smoothing, differentiating and resampling along an axis are one matrix product. Each scale is
worked out on a grid as coarse as its integration σ, and only the response is interpolated.
"""

import itertools
import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from cssc.descriptors.inputs import Floats

SPACE_VARIANCES = (4, 8)
TIME_VARIANCES = (2, 4)
PYRAMID_LEVELS = 3
STRIDE = 2
"""Pixels between the samples that `cv2.pyrDown` leaves. Maxima are looked for at those."""
HARRIS_K = 0.0005
THRESHOLD = 1e-9
BORDER = 5
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Level:
    """The interest points of one pyramid level."""

    points: Floats
    """Rows of t, y, x, σ, τ, in frames and pixels of the clip."""
    gradient: tuple[Floats, Floats]
    """Along x and y, at the level's finest scale."""
    grid: tuple[Floats, Floats]
    """The y and the x of the gradient's samples, in pixels of the clip."""


@dataclass(frozen=True)
class _Axis:
    """One axis at one scale. Each matrix has a row for a value that comes out."""

    grid: Floats
    smooth: Floats
    differentiate: Floats
    """Scale-normalised. Like `smooth`, it leads from the samples to the grid."""
    integrate: Floats
    """On the grid, over twice the variance."""
    interpolate: Floats
    """From the grid back to the samples."""


def detect(frames: NDArray[np.uint8]) -> list[Level]:
    """Interest points of grey frames, shape (frames, height, width), level by level."""
    levels = []
    for level in range(PYRAMID_LEVELS):
        if min(frames.shape[1:]) <= 2 * BORDER:
            break
        shape, frames = frames.shape, np.stack([cv2.pyrDown(frame) for frame in frames])
        volume = np.multiply(frames, 1 / 255, dtype=np.float32)
        levels.append(_detect_level(volume, shape, 2**level))
    return levels


def _detect_level(volume: Floats, shape: tuple[int, ...], zoom: int) -> Level:
    """The volume is the level of that shape, halved: its finest scale smooths far more anyway."""
    n_frames, height, width = shape
    found, gradients = [], []
    for space in SPACE_VARIANCES:
        y, x = _axis(height, space, STRIDE), _axis(width, space, STRIDE)
        rows, rows_dy = y.smooth @ volume, y.differentiate @ volume
        flat, dx = _along_x(rows, x.smooth), _along_x(rows, x.differentiate)
        dy = _along_x(rows_dy, x.smooth)
        gradients.append(((dx, dy), (zoom * y.grid, zoom * x.grid)))
        for time in TIME_VARIANCES:
            t = _axis(n_frames, time, 1)
            slopes = _along_t(dx, t.smooth), _along_t(dy, t.smooth), _along_t(flat, t.differentiate)
            peaks = _maxima(_response(*slopes, t, y, x)) * [1, STRIDE, STRIDE]
            inside = (peaks[:, 1:] >= BORDER) & (peaks[:, 1:] < np.array([height, width]) - BORDER)
            peaks = peaks[inside.all(axis=1)] * [1, zoom, zoom]
            scales = np.tile([zoom * space**0.5, time**0.5], (len(peaks), 1))
            found.append(np.hstack([peaks, scales]))
    return Level(np.concatenate(found).astype(np.float32), *gradients[0])


def _response(dx: Floats, dy: Floats, dt: Floats, t: _Axis, y: _Axis, x: _Axis) -> Floats:
    """H = det - k trace³ of the second-moment matrix."""
    xx, yy, tt, xy, xt, yt = (
        _along_t(y.integrate @ _along_x(a * b, x.integrate), t.integrate)
        for a, b in ((dx, dx), (dy, dy), (dt, dt), (dx, dy), (dx, dt), (dy, dt))
    )
    determinant = xx * (yy * tt - yt * yt) - xy * (xy * tt - 2 * yt * xt) - yy * xt * xt
    # The cube roots are as smooth as the moments. H itself would ring, and give false maxima.
    first, second = (
        _along_t(y.interpolate @ _along_x(root, x.interpolate), t.interpolate)
        for root in (_cube_root(determinant), np.float32(HARRIS_K ** (1 / 3)) * (xx + yy + tt))
    )
    return first * first * first - second * second * second


def _cube_root(values: Floats) -> Floats:
    """Without AVX-512, NumPy's takes several times as long."""
    roots = cv2.pow(np.abs(values).reshape(len(values), -1), 1 / 3)
    return np.asarray(np.copysign(roots.reshape(values.shape), values))


def _maxima(response: Floats) -> NDArray[np.intp]:
    """Indices of the values above the threshold that none of their 26 neighbours exceeds."""
    inner, (_, height, width) = response[1:-1], response.shape
    is_peak = (inner >= THRESHOLD) & (inner >= response[:-2]) & (inner >= response[2:])
    is_peak[:, [0, -1]] = is_peak[..., [0, -1]] = False
    values, peaks = response.ravel(), np.flatnonzero(is_peak) + height * width
    for t, y, x in itertools.product((0, -1, 1), repeat=3):
        if y or x:
            peaks = peaks[values[peaks] >= values[peaks + (t * height + y) * width + x]]
    return np.column_stack(np.unravel_index(peaks, response.shape))


@lru_cache(maxsize=256)
def _axis(length: int, variance: float, stride: int) -> _Axis:
    sigma, samples = variance**0.5, np.arange(0, length, stride)
    grid = np.linspace(0, length - 1, math.ceil((length - 1) / (2 * variance) ** 0.5) + 1)
    to_grid, from_grid = _spline(samples, grid), _spline(grid, samples)

    def gaussian(width: float, order: int = 0) -> Floats:
        matrix = gaussian_filter1d(
            np.eye(len(samples)), width / stride, axis=0, order=order, mode="nearest"
        )
        return np.asarray(to_grid @ matrix * (sigma / stride) ** order)

    blurred = (stride**2 - 1) / 3  # The variance that halving down to this stride has added.
    left = (variance - blurred) ** 0.5
    matrices = gaussian(left), gaussian(left, 1), gaussian(2**0.5 * sigma) @ from_grid, from_grid
    return _Axis(grid, *map(_without_tails, matrices))


def _without_tails(weights: Floats) -> Floats:
    """A spline's tails fade to subnormal floats, which Intel processors multiply very slowly."""
    return np.where(np.abs(weights) < _NEGLIGIBLE, 0, weights).astype(np.float32)


def _spline(known: NDArray[np.number], wanted: NDArray[np.number]) -> Floats:
    degree = min(3, len(known) - 1)
    return np.asarray(make_interp_spline(known, np.eye(len(known)), degree)(wanted))


def _along_x(volume: Floats, matrix: Floats) -> Floats:
    return (volume.reshape(-1, volume.shape[2]) @ matrix.T).reshape(*volume.shape[:2], -1)


def _along_t(volume: Floats, matrix: Floats) -> Floats:
    return (matrix @ volume.reshape(len(volume), -1)).reshape(-1, *volume.shape[1:])
