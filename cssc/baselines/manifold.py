"""Manifold regularisation (Belkin, Niyogi and Sindhwani 2006): LapRLS and LapSVM."""

import numpy as np

from cssc.baselines._graph import knn_graph, rbf_kernel
from cssc.baselines._machines import Machine, least_squares, signed_targets, support_vectors
from cssc.graph.weights import laplacian
from cssc.solvers.base import Transducer, scores_to_shares
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Matrix


class _ManifoldMachine(Transducer):
    """Minimise Σ loss + γ_A |f|² + γ_I fᵀLf, one class against the rest, with a free bias.

    That is the plain machine with the kernel (I + γ_I/γ_A KL)^-1 K. The terms are sums, not
    means as in the original, where γ_A = γ_I = 1 would switch the graph off. Each class's scores
    are centred before they are compared: so strong a penalty would leave only the bias, and every
    row would go to the class with the most labels.
    """

    _uses_pairs = False
    _machine: Machine

    def __init__(
        self,
        n_neighbors: int = 10,
        sigma: float | None = None,
        gamma_a: float = 1.0,
        gamma_i: float = 1.0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.gamma_a = gamma_a
        self.gamma_i = gamma_i

    def _prepare(self, X: Matrix) -> None:
        kernel = rbf_kernel(X, self.sigma)
        roughness = (
            self.gamma_i / self.gamma_a * laplacian(knn_graph(X, self.n_neighbors, self.sigma))
        )
        self._rows = X
        self._kernel = np.linalg.solve(np.eye(len(kernel)) + kernel @ roughness, kernel)

    def _solve(self, supervision: Supervision) -> Array:
        columns = self._kernel[:, supervision.labelled]
        targets = signed_targets(supervision.given, supervision.n_classes)
        self.scores_ = type(self)._machine(
            columns[supervision.labelled], columns, targets, self.gamma_a
        )
        return scores_to_shares(
            self.scores_ - self.scores_.mean(axis=0) * (supervision.n_classes > 1)
        )


class LapRLS(_ManifoldMachine):
    """Laplacian regularised least squares. Pairs are ignored."""

    _machine = staticmethod(least_squares)


class LapSVM(_ManifoldMachine):
    """The Laplacian support vector machine. Pairs are ignored."""

    _machine = staticmethod(support_vectors)
