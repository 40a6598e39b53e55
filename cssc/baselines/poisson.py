"""Poisson learning (Calder, Cook, Thorpe and Slepčev 2020)."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from cssc.graph.diffusion import diffuse
from cssc.graph.neighbours import nearest
from cssc.graph.paths import fill_outward
from cssc.graph.weights import adaptive_weights, normalise
from cssc.solvers.base import Transducer, scores_to_shares
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Matrix

_MIN_STEPS, _MAX_STEPS = 50, 1000


class PoissonLearning(Transducer):
    """L u = Y - mean(Y) on the labelled rows, with Σ d_i u_i = 0 in each component.

    The graph has the authors' self-tuning weights. With `early_stop`, their iteration ends when a
    random walk from the labels has mixed; otherwise the system is solved. Pairs are ignored.
    """

    _uses_pairs = False

    def __init__(self, n_neighbors: int = 10, early_stop: bool = True) -> None:
        self.n_neighbors = n_neighbors
        self.early_stop = early_stop

    def _prepare(self, X: Matrix) -> None:
        neighbours = nearest(X, self.n_neighbors)
        listed = neighbours.matrix(adaptive_weights(neighbours, 4).astype(float))
        self._rows, self._graph = X, (listed + listed.T) / 2
        self._degrees = self._graph.sum(axis=1)[:, None]
        self._parts = connected_components(self._graph)[1]

    def _solve(self, supervision: Supervision) -> Array:
        one_hot = supervision.one_hot()
        counts = np.zeros((self._parts.max() + 1, supervision.n_classes))
        np.add.at(counts, self._parts, one_hot)
        means = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[self._parts]
        labelled = one_hot.any(axis=1, keepdims=True)
        sources = (one_hot - means) * labelled
        if self.early_stop:
            potentials = fill_outward(
                self._graph, self._iterate(sources, labelled / labelled.sum())
            )
        else:
            roots = np.sqrt(self._degrees)
            potentials = diffuse(normalise(self._graph), sources / roots, 1.0) / roots
        # A component with labels of one class has no sources, and is of that class.
        return np.where(means.max(axis=1, keepdims=True) == 1, means, scores_to_shares(potentials))

    def _iterate(self, sources: Array, walker: Array) -> Array:
        potentials, stationary = np.zeros_like(sources), self._degrees / self._degrees.sum()
        for step in range(_MAX_STEPS):
            if step >= _MIN_STEPS and np.abs(walker - stationary).max() <= 1 / len(walker):
                break
            potentials = (sources + self._graph @ potentials) / self._degrees
            walker = self._graph @ (walker / self._degrees)
        return potentials
