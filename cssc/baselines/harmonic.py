"""Harmonic functions (Zhu, Ghahramani and Lafferty 2003)."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from cssc.baselines._graph import knn_graph
from cssc.graph.paths import fill_outward
from cssc.graph.weights import reciprocal
from cssc.solvers.base import Transducer
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import UNLABELLED, Array, Matrix

_LEAK = 1e-12
"""Keeps the system regular where a component has no label; its rows then come out as zero."""


class HarmonicFunctions(Transducer):
    """Each unlabelled row is the weighted mean of its neighbours: F_u = (I - P_uu)^-1 P_ul Y_l.

    There is no class mass normalisation. Pairs are ignored.
    """

    _uses_pairs = False

    def __init__(self, n_neighbors: int = 10, sigma: float | None = None) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma

    def _prepare(self, X: Matrix) -> None:
        self._rows, self._graph = X, knn_graph(X, self.n_neighbors, self.sigma)

    def _solve(self, supervision: Supervision) -> Array:
        free = supervision.labels == UNLABELLED
        walk = sparse.diags_array(free * reciprocal(self._graph.sum(axis=1))) @ self._graph
        system = (1 + _LEAK) * sparse.eye_array(len(free)) - walk
        scores = splu(system.tocsc(), permc_spec="MMD_AT_PLUS_A").solve(supervision.one_hot())
        return fill_outward(self._graph, np.maximum(scores, 0))
