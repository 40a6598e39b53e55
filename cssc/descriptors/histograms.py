"""Histogram building blocks that several descriptors share."""

import numpy as np
from numpy.typing import NDArray

from cssc.descriptors.inputs import Floats


def root_normalise(histograms: NDArray[np.floating]) -> Floats:
    """Square roots of shares along the last axis, for Hellinger's distance. Empty stays 0."""
    totals = np.einsum("...i->...", histograms)[..., None]  # Much faster than `sum` on short rows.
    shares = histograms / np.maximum(totals, 1e-12)
    return np.asarray(np.sqrt(shares, out=shares), np.float32)


def spatial_pyramid(finest: Floats) -> Floats:
    """Histograms over 1, 2 x 2, 4 x 4... cells, each level normalised, from the finest level's."""
    side, _, n_bins = finest.shape
    merged = (
        finest.reshape(cells, side // cells, cells, side // cells, n_bins).sum(axis=(1, 3))
        for cells in 2 ** np.arange(side.bit_length())
    )
    return np.concatenate([root_normalise(level.ravel()) for level in merged])


def orientation_votes(magnitude: Floats, turns: Floats) -> Floats:
    """Each magnitude shared between the two nearest of eight directions, shape (*field, 8)."""
    position = turns.ravel() * 8
    lower = position.astype(np.uint8)
    upper_share = (position - lower) * magnitude.ravel()
    votes, starts = np.zeros(8 * magnitude.size, np.float32), np.arange(0, 8 * magnitude.size, 8)
    votes[starts + (lower & 7)] = magnitude.ravel() - upper_share
    votes[starts + (lower + 1 & 7)] = upper_share
    return votes.reshape(*magnitude.shape, 8)


def triangles(centres: Floats, width: Floats | float, length: int) -> Floats:
    """SIFT's bilinear cell weights over `length` pixels, shape (*centres, length)."""
    distance = np.abs(np.arange(length, dtype=np.float32) - centres[..., None])
    return np.asarray(np.maximum(1 - distance / width, 0), np.float32)


def sift_normalise(descriptors: Floats) -> Floats:
    """Lowe's clipping at 0.2 of unit length, then RootSIFT."""
    length = np.sqrt(np.einsum("ij,ij->i", descriptors, descriptors))[:, None]
    return root_normalise(np.minimum(descriptors, 0.2 * length))
