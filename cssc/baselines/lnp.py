"""Linear neighbourhood propagation (Wang, Wang and Zhang 2009)."""

import numpy as np
from scipy import sparse
from scipy.optimize import nnls

from cssc.baselines.lgc import spread_labels
from cssc.graph.neighbours import nearest
from cssc.solvers.base import Transducer
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Matrix, Sparse

RIDGE = 1e-3
"""Relative to the trace: it makes the weights unique where neighbours outnumber features."""


class LNP(Transducer):
    """F = (I - αW)^-1 Y, where W rebuilds each row from its neighbours. Pairs are ignored."""

    _uses_pairs = False

    def __init__(self, n_neighbors: int = 10, alpha: float = 0.7) -> None:
        self.n_neighbors = n_neighbors
        self.alpha = alpha

    def _prepare(self, X: Matrix) -> None:
        self._rows, self._graph = X, reconstruction_weights(X, self.n_neighbors)

    def _solve(self, supervision: Supervision) -> Array:
        return spread_labels(self._graph, supervision, self.alpha)


def reconstruction_weights(X: Matrix, n_neighbors: int) -> Sparse:
    """For each row, the w >= 0 with sum 1 that minimises |x - Σ w_j x_j|²."""
    neighbours = nearest(X, n_neighbors)
    weights = np.empty(neighbours.indices.shape)
    count = neighbours.indices.shape[1]
    for row, others in enumerate(neighbours.indices):
        gaps = (X[others] - X[[row] * count]).astype(float)
        gram = (gaps @ gaps.T).toarray() if sparse.issparse(gaps) else gaps @ gaps.T
        gram = gram / (np.trace(gram) or 1) + RIDGE * np.eye(count)
        # The objective is homogeneous, so a soft sum-to-one row gives the exact direction.
        system = np.vstack([np.linalg.cholesky(gram).T, np.ones(count)])
        weights[row] = nnls(system, np.eye(count + 1)[-1])[0]
    return neighbours.matrix(weights / weights.sum(axis=1, keepdims=True))
