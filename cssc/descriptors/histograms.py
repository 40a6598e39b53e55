"""Histogram building blocks that several descriptors share."""

import numpy as np
from numpy.typing import NDArray

from cssc.descriptors.inputs import Floats


def root_normalise(histograms: NDArray[np.floating]) -> Floats:
    """Square roots of shares along the last axis, for Hellinger's distance. Empty stays 0."""
    total = histograms.sum(axis=-1, keepdims=True)
    return np.asarray(np.sqrt(histograms / np.maximum(total, 1e-12)), np.float32)


def spatial_pyramid(
    bins: NDArray[np.integer], n_bins: int, levels: int, weights: Floats | None = None
) -> Floats:
    """Histograms of a map of bin numbers over 1, 2 x 2, 4 x 4... cells, each level normalised."""
    side = 2 ** (levels - 1)
    rows, columns = (np.arange(n) * side // n for n in bins.shape)
    index = rows[:, None] * (side * n_bins) + columns * n_bins + bins
    flat_weights = None if weights is None else weights.ravel()
    finest = np.bincount(index.ravel(), flat_weights, side * side * n_bins).astype(np.float32)
    merged = (
        finest.reshape(cells, side // cells, cells, side // cells, n_bins).sum(axis=(1, 3))
        for cells in 2 ** np.arange(levels)
    )
    return np.concatenate([root_normalise(level.ravel()) for level in merged])


def orientation_planes(magnitude: Floats, turns: Floats, n_bins: int) -> Floats:
    """Each magnitude shared between its two nearest direction bins, shape (bins, *field)."""
    position = turns.ravel() * n_bins
    lower = position.astype(np.int32)
    upper_share = (position - lower.astype(np.float32)) * magnitude.ravel()
    size = magnitude.size
    planes = np.zeros((n_bins + 2) * size, np.float32)
    index = lower.astype(np.intp) * size + np.arange(size)
    planes[index] = magnitude.ravel() - upper_share
    planes[index + size] = upper_share
    planes[: 2 * size] += planes[n_bins * size :]  # A full turn wraps round.
    return planes[: n_bins * size].reshape(n_bins, *magnitude.shape)


def triangles(centres: Floats, width: Floats | float, length: int) -> Floats:
    """SIFT's bilinear cell weights over `length` pixels, shape (*centres, length)."""
    distance = np.abs(np.arange(length, dtype=np.float32) - centres[..., None])
    return np.asarray(np.maximum(1 - distance / width, 0), np.float32)


def sift_normalise(descriptors: Floats) -> Floats:
    """Lowe's clipping at 0.2 of unit length, then RootSIFT."""
    length = np.sqrt(np.einsum("ij,ij->i", descriptors, descriptors))[:, None]
    return root_normalise(np.minimum(descriptors, 0.2 * length))
