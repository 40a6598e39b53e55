"""The mixed-graph Laplacian of Goldberg, Zhu and Wright (2007), with RLS and with an SVM."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from cssc.baselines._graph import knn_graph, rbf_kernel
from cssc.baselines._machines import Machine, least_squares, signed_targets, support_vectors
from cssc.baselines._validation import held_out_pairs, validation_score
from cssc.baselines.sum_to_zero import SumToZeroSVM
from cssc.constraints import pair_matrix
from cssc.graph.weights import laplacian
from cssc.solvers.base import Transducer, scores_to_shares
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Mask, Matrix

_JITTER = 1e-8


class _MixedGraphMachine(Transducer):
    """Minimise Σ loss + λ₁ |f|² + λ₂ fᵀMf, where a cannot-link adds w (f_i + f_j)² to fᵀMf.

    The poster gives no settings, so each argument lists candidates. Cross-validation on the
    labels and the pairs chooses first the kernel's width, λ₂/λ₁ and λ₁, then a pair's weight and
    λ₁ again.

    Parameters
    ----------
    widths : of the RBF kernel, in mean squared distances
    graph_weights : λ₂/λ₁
    penalties : λ₁
    pair_weights : w λ₂/λ₁
    """

    _machine: Machine

    def __init__(
        self,
        n_neighbors: int = 10,
        sigma: float | None = None,
        widths: Sequence[float] = (1.0, 4.0),
        graph_weights: Sequence[float] = (0.1, 0.01, 1.0),
        penalties: Sequence[float] = (0.03, 0.3, 0.001),
        pair_weights: Sequence[float] = (3.0, 0.3, 30.0),
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.widths = widths
        self.graph_weights = graph_weights
        self.penalties = penalties
        self.pair_weights = pair_weights

    def _prepare(self, X: Matrix) -> None:
        self._rows = X
        self._inverses = {
            width: np.linalg.inv(rbf_kernel(X, width=width) + _JITTER * np.eye(X.shape[0]))
            for width in self.widths
        }
        self._laplacian = laplacian(knn_graph(X, self.n_neighbors, self.sigma))
        self._factors = {
            key: cho_factor(self._precision(*key))
            for key in product(self.widths, self.graph_weights)
        }

    def _precision(self, width: float, graph_weight: float) -> Array:
        """The inverse of the kernel under which the plain machine minimises the objective."""
        inverse = self._inverses[width]
        return np.asarray((inverse + inverse.T) / 2 + graph_weight * self._laplacian)

    def _solve(self, supervision: Supervision) -> Array:
        constraints, labelled = supervision.constraints, supervision.labelled
        targets = signed_targets(supervision.given, supervision.n_classes)
        selector = (np.arange(constraints.n_items)[:, None] == labelled).astype(float)
        machine, every_pair = type(self)._machine, np.ones(len(constraints), bool)

        def validate(columns: Array, penalty: float, pairs: Mask) -> float:
            def score_rows(kept: Array) -> Array:
                return machine(
                    columns[labelled[kept]][:, kept], columns[:, kept], targets[kept], penalty
                )

            return validation_score(score_rows, supervision, pairs)

        def with_pairs(weight: float, pairs: Mask) -> Array:
            signed = [
                pair_matrix(constraints.pairs[pairs & (constraints.same == same)], len(selector))
                for same in (1, 0)
            ]
            mixed = laplacian(signed[0]) + laplacian(-signed[1])
            return np.asarray(
                cho_solve(cho_factor(self._precision(*key) + weight * mixed), selector)
            )

        plain = {key: cho_solve(factor, selector) for key, factor in self._factors.items()}
        key, penalty = max(
            product(plain, self.penalties), key=lambda c: validate(plain[c[0]], c[1], every_pair)
        )
        columns = plain[key]
        if len(constraints):
            held_out = held_out_pairs(supervision)
            tried = {weight: with_pairs(weight, ~held_out) for weight in self.pair_weights}
            weight, penalty = max(
                product(tried, self.penalties), key=lambda c: validate(tried[c[0]], c[1], held_out)
            )
            columns = with_pairs(weight, every_pair)
        self.scores_ = machine(columns[labelled], columns, targets, penalty)
        return scores_to_shares(self.scores_)


class MixedGraphRLS(_MixedGraphMachine):
    """With the squared loss and a free bias.

    The source stops at two classes. With more, this runs one class against the rest, where a
    cannot-link also pushes apart two members of "the rest": the weakness that the poster names.
    """

    _machine = staticmethod(least_squares)


class MixedGraphSVM(_MixedGraphMachine):
    """With the hinge loss. With more than two classes it is `SumToZeroSVM`, as in the source."""

    _machine = staticmethod(support_vectors)

    def _prepare(self, X: Matrix) -> None:
        """Only the labels say which of the two machines is needed."""
        self._rows, self._binary_ready = X, False
        self._multiclass: SumToZeroSVM | None = None

    def _solve(self, supervision: Supervision) -> Array:
        if supervision.n_classes <= 2:
            if not self._binary_ready:
                super()._prepare(self._rows)
                self._binary_ready = True
            return super()._solve(supervision)
        if self._multiclass is None:
            self._multiclass = SumToZeroSVM()
            self._multiclass._prepare(self._rows)
        shares = self._multiclass._solve(supervision)
        self.scores_ = self._multiclass.scores_
        return shares
