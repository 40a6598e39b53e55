"""Arithmetic on rows of class probabilities."""

import numpy as np

from cssc.support.arrays import Array

TINY = 1e-30


def row_sums(values: Array) -> Array:
    """As a column. `sum` is slow over so short an axis, and OpenBLAS's product warns falsely."""
    return np.asarray(np.einsum("ij->i", values))[:, None]


def softmax(logits: Array) -> Array:
    shares = logits - np.take_along_axis(logits, logits.argmax(axis=1)[:, None], axis=1)
    np.exp(np.maximum(shares, -60, out=shares), out=shares)  # Denormal numbers are very slow.
    shares /= row_sums(shares)
    return np.asarray(shares)


def certainty(beliefs: Array) -> Array:
    """1 - entropy / log C: 0 for a uniform row and 1 for a sure one."""
    entropy = -np.vecdot(beliefs, np.log(beliefs + TINY))
    return np.asarray(np.clip(1 - entropy / float(np.log(beliefs.shape[1])), 0, 1))
