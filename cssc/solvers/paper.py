"""CSSC as published by Gong, Fu, Wu, Tu and Yang (2014)."""

from numbers import Integral, Real

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from cssc.graph.neighbours import nearest
from cssc.graph.paths import fill_outward
from cssc.graph.weights import normalise, rbf_graph
from cssc.solvers.base import Transducer, scores_to_shares
from cssc.solvers.propagation import DensePropagator, SparsePropagator
from cssc.solvers.signed_graph import initial_constraints, prune
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Matrix, Sparse

DENSE_LIMIT = 3000
_TOLERANCE = 1e-11
_MAX_STEPS = 20_000


class CSSC(Transducer):
    """The Constrained Semi-supervised Classifier, Neurocomputing 139 (2014).

    docs/cssc.md lists how the unclear points of the paper are read. Above 3000 rows the signed
    graph is built in sparse form.

    Parameters
    ----------
    n_neighbors : int
        K of the K-NN graph.
    sigma : float
        The width σ of the edge weights exp(-d² / 2σ²), in the units of X.
    alpha : float in (0, 1)
        How far constraints propagate.
    beta : float
        The weight of the fit to the labels, against smoothness.
    epsilon : float
        Propagated weights below this magnitude are dropped.
    balanced : bool
        Weigh cannot-links by the balancing γ of equation 1. If False, γ = 1, as in Fig. 1.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    transduction_ : array of shape (n_items,)
        A class for each row of X; -1 where no label reaches the row.
    scores_ : array of shape (n_items, n_classes)
        F of equation 12.
    signed_graph_ : sparse array of shape (n_items, n_items)
        The normalised signed graph of section 2.
    label_distributions_ : array of shape (n_items, n_classes)
        Each row's scores above its lowest, scaled to sum to 1. They are not calibrated.

    Examples
    --------
    >>> from cssc import CSSC
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> CSSC(n_neighbors=2).fit(X, [0, -1, -1, 1, -1, -1]).transduction_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        n_neighbors: int = 10,
        sigma: float = 1.0,
        alpha: float = 0.9,
        beta: float = 100.0,
        epsilon: float = 1e-3,
        balanced: bool = True,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.alpha = alpha
        self.beta = beta
        self.epsilon = epsilon
        self.balanced = balanced

    def _prepare(self, X: Matrix) -> None:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        check_scalar(self.sigma, "sigma", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.alpha, "alpha", Real, min_val=0, max_val=1, include_boundaries="neither")
        check_scalar(self.beta, "beta", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.epsilon, "epsilon", Real, min_val=0)
        self._rows = X
        graph = normalise(rbf_graph(nearest(X, self.n_neighbors), self.sigma)).tocsr()
        self._propagator: DensePropagator | SparsePropagator = (
            DensePropagator(graph, self.alpha)
            if X.shape[0] <= DENSE_LIMIT
            else SparsePropagator(graph, self.alpha, self.epsilon)
        )

    def _solve(self, supervision: Supervision) -> Array:
        propagated = self._propagator(initial_constraints(supervision, self.balanced))
        self.signed_graph_ = weights = normalise(prune(propagated, self.epsilon)).tocsr()
        from_labels, shift = closed_form(weights, supervision.one_hot(), self.beta)
        self.scores_ = from_labels + shift
        # Far from the labels, adding the shift rounds away the differences between the classes.
        return scores_to_shares(fill_outward(weights, from_labels))


def closed_form(weights: Sparse, one_hot: Array, beta: float) -> tuple[Array, Array]:
    """Equation 12, F = (2L + βI)^-1 (βY - vE), as its term in Y and the column that v adds.

    Jacobi's iteration converges since the matrix is diagonally dominant and, unlike conjugate
    gradients, it gets the tiny scores of distant rows right too.
    """
    degrees, loops = abs(weights).sum(axis=1), weights.diagonal()
    minus_v = degrees - weights.sum(axis=1)
    diagonal = (2 * (degrees - loops) + beta)[:, None]
    edges = weights - sparse.diags_array(loops)
    direct = np.column_stack([beta * one_hot, minus_v]) / diagonal
    scores, term = direct.copy(), direct
    for _ in range(_MAX_STEPS):
        term = 2 * (edges @ term) / diagonal
        scores += term
        size, change = (np.abs(part[:, :-1]).max(axis=1) for part in (scores, term))
        if (change <= _TOLERANCE * size).all() and np.abs(term[:, -1]).max() < _TOLERANCE:
            break
    return scores[:, :-1], scores[:, -1:]
