"""Exhaustive and efficient constraint propagation (Lu and Ip 2010)."""

import numpy as np
from scipy import sparse

from cssc.baselines._graph import knn_graph, require_small
from cssc.graph.paths import fill_outward
from cssc.graph.weights import normalise
from cssc.solvers.base import Transducer
from cssc.solvers.signed_graph import initial_constraints
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Matrix, Sparse


class E2CP(Transducer):
    """Propagate the pairs, adjust the graph's weights by them, then spread the labels.

    The pairs include those that the labels imply. The original clusters the adjusted graph; here
    it classifies, as LGC with `spreading` as its α.
    """

    def __init__(
        self,
        n_neighbors: int = 10,
        sigma: float | None = None,
        alpha: float = 0.8,
        spreading: float = 0.9,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.alpha = alpha
        self.spreading = spreading

    def _prepare(self, X: Matrix) -> None:
        require_small(X)
        self._rows, self._weights = X, knn_graph(X, self.n_neighbors, self.sigma).toarray()
        self._resolvent = np.linalg.inv(np.eye(X.shape[0]) - self.alpha * normalise(self._weights))

    def _solve(self, supervision: Supervision) -> Array:
        identity = sparse.eye_array(len(self._weights))
        adjusted = self._adjusted_weights(
            initial_constraints(supervision, balanced=False) - identity
        )
        scores = np.linalg.solve(
            identity - self.spreading * normalise(adjusted), supervision.one_hot()
        )
        return fill_outward(adjusted, np.maximum(scores, 0))

    def _adjusted_weights(self, signs: Sparse) -> Array:
        touched = np.unique(signs.nonzero()[0])
        propagated = self._resolvent[:, touched] @ (signs.tocsr()[touched] @ self._resolvent)
        propagated /= np.abs(propagated).max() or 1
        weights = self._weights
        adjusted = weights + propagated * np.where(propagated >= 0, 1 - weights, weights)
        np.fill_diagonal(adjusted, 0)
        return np.asarray(adjusted)
