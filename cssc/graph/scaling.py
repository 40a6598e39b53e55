"""Features in any units to float32 rows of about unit length."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cssc.support.arrays import Array, Matrix

MIXED_UNITS = 100
"""A column that varies this many times more than the median one must be in other units."""
_SAMPLE = 5000
_BLOCK = 4096


@dataclass(frozen=True)
class Scaling:
    centre: Array | None
    """None for sparse rows, which centring would fill in. Distances do not depend on it."""
    factors: Array

    @classmethod
    def fit(cls, X: Matrix, weights: Array | None = None) -> "Scaling":
        """Each column's share of the squared distances is multiplied by its weight."""
        plain = cls._unweighted(X)
        return plain if weights is None else cls(plain.centre, plain.factors * np.sqrt(weights))

    @classmethod
    def _unweighted(cls, X: Matrix) -> "Scaling":
        sample = X[:: X.shape[0] // _SAMPLE + 1].astype(float)
        magnitude = abs(sample).max() or 1.0  # So that squares neither overflow nor vanish.
        sample /= magnitude
        filled = (sample != 0).sum() > 0.5 * np.prod(sample.shape)
        if sparse.issparse(sample) and not filled:
            return cls(None, np.full(X.shape[1], 1 / magnitude))
        sample = sample.toarray() if sparse.issparse(sample) else sample
        spread = np.where(np.ptp(sample, axis=0) > 0, sample.std(axis=0), 0)
        varying = spread[spread > 0]
        if filled and len(varying) and varying.max() > MIXED_UNITS * np.median(varying):
            scales = np.where(spread > 0, spread, np.inf) * len(varying) ** 0.5
        else:
            scales = np.full(len(spread), np.linalg.norm(spread) or 1.0)
        return cls(sample.mean(axis=0) * magnitude, 1 / (scales * magnitude))

    def apply(self, X: Matrix) -> Matrix:
        if self.centre is None:
            return (sparse.csr_array(X) @ sparse.diags_array(self.factors)).astype(np.float32)
        scaled = np.empty(X.shape, np.float32)
        for start in range(0, X.shape[0], _BLOCK):
            block = X[start : start + _BLOCK]
            centred = (block.toarray() if sparse.issparse(block) else block) - self.centre
            np.multiply(centred, self.factors, out=scaled[start : start + _BLOCK])
        return scaled
