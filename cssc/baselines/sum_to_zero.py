"""The multiclass SVM with cannot-links of Goldberg, Zhu and Wright (2007)."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy import sparse

from cssc.baselines._graph import rbf_kernel
from cssc.baselines._validation import held_out_pairs, validation_score
from cssc.solvers.base import Transducer, scores_to_shares
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Indices, Mask, Matrix, Sparse

_GAP, _MAX_STEPS = 1e-4, 3000
_MAX_SLACK, _RELAXATION = 15, 1.6


class SumToZeroSVM(Transducer):
    """The SVM of Lee, Lin and Wahba, whose k scores sum to zero, with a hinge on cannot-links.

    It minimises, with p = 1,

        1/l Σ_i Σ_{j≠y_i} (f_j(x_i) + 1/(k-1))₊  +  λ₁ Σ_j |f_j|²
        +  λ₂/|D| Σ_{(s,t)} Σ_j (f_j(x_s) + f_j(x_t) - (k-2)/(k-1))₊

    The bias is a constant in the kernel, and so is penalised. As in the source, there is no graph
    and must-links are not used. Each argument lists candidates for cross-validation.

    Parameters
    ----------
    widths : of the RBF kernel, in mean squared distances
    penalties : λ₁
    pair_weights : λ₂
    """

    def __init__(
        self,
        widths: Sequence[float] = (1.0, 0.5),
        penalties: Sequence[float] = (1e-4, 1e-3),
        pair_weights: Sequence[float] = (0.3, 0.1),
    ) -> None:
        self.widths = widths
        self.penalties = penalties
        self.pair_weights = pair_weights

    def _prepare(self, X: Matrix) -> None:
        self._rows = X
        self._kernels = {width: rbf_kernel(X, width=width) + 1 for width in self.widths}

    def _solve(self, supervision: Supervision) -> Array:
        constraints = supervision.constraints
        if supervision.n_classes == 1:
            return np.ones((constraints.n_items, 1))

        def fit(
            width: float, penalty: float, weight: float, pairs: Mask, kept: Indices | slice
        ) -> Array:
            one_hot = np.eye(supervision.n_classes)[supervision.given[kept]]
            cannot_link = constraints.pairs[pairs & ~constraints.same]
            return solve_dual(
                self._kernels[width],
                supervision.labelled[kept],
                one_hot,
                cannot_link,
                penalty,
                weight,
            )

        def validate(width: float, penalty: float, weight: float, held_out: Mask) -> float:
            return validation_score(
                lambda kept: fit(width, penalty, weight, ~held_out, kept), supervision, held_out
            )

        every_pair, weight = np.ones(len(constraints), bool), 0.0
        width, penalty = max(
            product(self.widths, self.penalties), key=lambda c: validate(c[0], c[1], 0, every_pair)
        )
        if not constraints.same.all():
            weight = max(
                self.pair_weights,
                key=lambda w: validate(width, penalty, w, held_out_pairs(supervision)),
            )
        self.scores_ = fit(width, penalty, weight, every_pair, slice(None))
        return scores_to_shares(self.scores_)


def solve_dual(
    kernel: Array,
    labelled: Indices,
    one_hot: Array,
    cannot_link: Indices,
    penalty: float,
    pair_weight: float,
) -> Array:
    """All rows' scores. The dual has one variable a hinge, and only bounds."""
    n_labels, n_classes = one_hot.shape
    n_pairs = len(cannot_link)
    rows, columns = np.unique(np.concatenate([labelled, cannot_link.ravel()]), return_inverse=True)
    hinges = np.concatenate([np.arange(n_labels), n_labels + np.arange(n_pairs).repeat(2)])
    incidence = sparse.csr_array((np.ones(len(hinges)), (hinges, columns)))
    offsets = np.repeat([1, 2 - n_classes], [n_labels, n_pairs])[:, None] / (n_classes - 1)
    limits = np.vstack(
        [(1 - one_hot) / n_labels, np.full((n_pairs, n_classes), pair_weight / max(n_pairs, 1))]
    )
    among = kernel[np.ix_(rows, rows)]
    return kernel[:, rows] @ _admm(among, incidence, offsets, limits / (2 * penalty))


def _admm(kernel: Array, incidence: Sparse, offsets: Array, limits: Array) -> Array:
    """The kernel's coefficients, once the duality gap shows that they are optimal.

    The kernel is so ill-conditioned that gradient methods need thousands of steps.
    """

    def coefficients(multipliers: Array) -> Array:
        pushes = incidence.T @ multipliers
        return pushes.mean(axis=1, keepdims=True) - pushes

    slack = np.minimum(2 * limits.max(axis=1, keepdims=True), _MAX_SLACK)
    coupling = incidence.T @ (incidence * slack)
    to_scores = np.linalg.solve(np.eye(len(kernel)) + kernel @ coupling, kernel)
    state = np.zeros_like(limits)
    for step in range(_MAX_STEPS):
        feasible = state.clip(0, limits)
        targets = slack * offsets + 2 * feasible - state
        scores = to_scores @ coefficients(targets)
        free = targets + slack * (incidence @ scores)
        state += _RELAXATION * (free - feasible)
        if step % 10 == 0:
            hinges = np.maximum(incidence @ scores + offsets, 0)
            primal = np.sum(coefficients(free) * scores) / 2 + np.sum(limits * hinges)
            bounded = coefficients(feasible)
            dual = np.sum(feasible * offsets) - np.sum(bounded * (kernel @ bounded)) / 2
            if primal - dual <= _GAP * primal:
                break
    return coefficients(free)
