"""How far from all fitted rows a new one may lie, and still be of a named class.

A fit sees strangers as the unlike rows of its own folder. If that had none, it expects none.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cssc.graph.kernel import squared_distances
from cssc.graph.neighbours import nearest
from cssc.solvers.geometry import thinned
from cssc.support.arrays import Array, Indices, Matrix

_N_NEAREST, _N_SEARCHED, _N_SAMPLED = 2, 20, 1000
_TWIN = 0.15
"""Of the typical squared distance. A new row has no twins, as the frames of a burst do."""
_FAR_MEMBERS, _UNSEEN_MEMBERS = 0.012, 6
_LEAST_NEARNESS = 0.3
"""Of a usual member's. A few rows show no tail, so there this decides."""
_WIDTH = 0.08


@dataclass(frozen=True)
class Reach:
    limit: float
    typical: float
    """Both are squared distances."""

    @classmethod
    def fit(cls, rows: Matrix, members: Indices) -> "Reach | None":
        if len(members) <= _N_NEAREST:
            return None
        sample = rows[thinned(members, _N_SAMPLED)]
        if not (typical := float(squared_distances(sample, sample[:300]).mean())):
            return None
        gaps = nearest(rows, _N_SEARCHED, sample).squared_distances[:, 1:]
        first = np.minimum((gaps < _TWIN * typical).sum(axis=1), gaps.shape[1] - _N_NEAREST)
        found = np.take_along_axis(gaps, first[:, None] + np.arange(_N_NEAREST), 1).mean(axis=1)
        shares = _FAR_MEMBERS, min(_FAR_MEMBERS + _UNSEEN_MEMBERS / len(found), 0.4)
        widest, tightest = np.quantile(found, 1 - np.array(shares))
        by_nearness = typical - _LEAST_NEARNESS * (typical - np.median(found))
        limit = max(np.clip(by_nearness, tightest, widest), 2 * _TWIN * typical)
        return cls(float(limit), typical)

    def beyond(self, gaps: Array) -> Array:
        """The probability of no named class, from each row's squared distances to its nearest."""
        found = gaps[:, :_N_NEAREST].mean(axis=1)
        return np.asarray(expit((found - self.limit) / (_WIDTH * self.typical)))
