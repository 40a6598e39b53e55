"""Local and global consistency (Zhou, Bousquet, Lal, Weston and Schölkopf 2003)."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from cssc.baselines._graph import knn_graph
from cssc.graph.paths import fill_outward
from cssc.graph.weights import normalise
from cssc.solvers.base import Transducer
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Matrix, Sparse


class LGC(Transducer):
    """F = (I - αM)^-1 Y on the normalised K-NN graph. Pairs are ignored."""

    _uses_pairs = False

    def __init__(
        self, n_neighbors: int = 10, sigma: float | None = None, alpha: float = 0.7
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.alpha = alpha

    def _prepare(self, X: Matrix) -> None:
        self._rows, self._graph = X, normalise(knn_graph(X, self.n_neighbors, self.sigma))

    def _solve(self, supervision: Supervision) -> Array:
        return spread_labels(self._graph, supervision, self.alpha)


def spread_labels(graph: Sparse, supervision: Supervision, alpha: float) -> Array:
    """(I - α graph)^-1 Y by a direct solve, which keeps the tiny scores of distant rows."""
    system = (sparse.eye_array(graph.shape[0]) - alpha * graph).tocsc()
    scores = splu(system, permc_spec="MMD_AT_PLUS_A").solve(supervision.one_hot())
    return fill_outward(graph + graph.T, np.maximum(scores, 0))
