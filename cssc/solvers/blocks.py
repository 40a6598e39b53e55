"""How far to trust each block of columns: the weights under which the answers are likeliest."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.utils.extmath import row_norms

from cssc.graph.kernel import squared_distances
from cssc.solvers.likeness import fair_sample
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Mask, Matrix

_N_SAMPLE, _MAX_LABELS, _MAX_PAIRS = 1000, 300, 1000


class Blocks:
    def __init__(self, X: Matrix, widths: Sequence[int]) -> None:
        if sum(widths) != X.shape[1] or min(widths) < 1:
            raise ValueError(f"blocks must be widths that sum to X's {X.shape[1]} columns")
        self.X, self.widths = X, list(widths)
        self.columns = [slice(*ends) for ends in pairwise([0, *np.cumsum(widths)])]
        sample = _dense(X[np.random.default_rng(0).permutation(X.shape[0])[:_N_SAMPLE]])
        self._has_block = np.column_stack([_is_present(X[:, columns]) for columns in self.columns])
        self._centre = sample.mean(axis=0)
        self._projections = [
            _projection((sample - self._centre)[:, columns]) for columns in self.columns
        ]

    def weights(self, supervision: Supervision, tuning: Tuning) -> tuple[float, ...]:
        """Powers of two, the largest 1, so that a further answer seldom changes them."""
        both = self._labels(supervision, tuning), self._pairs(supervision)
        terms = [checks for checks in both if checks]
        n_blocks = len(self.widths)
        # The logarithms of the weights, of the labels' noise and of the pairs' scale; their bias.
        shares = np.maximum(self._taught_shares(supervision) ** 2, 0.5**tuning.block_halvings)
        prior = np.array([*np.log(shares / shares.sum()), np.log(tuning.block_noise), 0, 0])
        spreads = np.array(
            [
                *[tuning.block_spread] * n_blocks,
                tuning.block_noise_spread,
                *tuning.block_pair_spreads,
            ]
        )

        def loss(parameters: Array) -> tuple[float, Array]:
            z = (parameters - prior) / spreads
            losses = [(z @ z / 2, z / spreads), *(term.loss(parameters) for term in terms)]
            return sum(value for value, _ in losses), np.sum(
                [gradient for _, gradient in losses], axis=0
            )

        bounds, options = [(-12, 8)] * len(prior), {"maxiter": 30, "ftol": 1e-6}
        best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        logs = best[:n_blocks]
        halvings = np.rint((logs.max() - logs) / np.log(2))
        return tuple((0.5 ** np.minimum(halvings, tuning.block_halvings)).tolist())

    def _taught_shares(self, supervision: Supervision) -> Array:
        """For each block, the share of the classes that have an example with it.

        Motion would only make strangers of the clips of a class that was taught by photos.
        """
        if not supervision.n_classes:
            return np.asarray(self._has_block.mean(axis=0))
        is_taught = np.zeros((supervision.n_classes, len(self.widths)), bool)
        np.logical_or.at(is_taught, supervision.given, self._has_block[supervision.labelled])
        return np.asarray(is_taught.mean(axis=0))

    def _labels(self, supervision: Supervision, tuning: Tuning) -> "_Labels | None":
        """A run of linked rows is one label, or whatever sees its one scene would seem the best."""
        known = np.flatnonzero(supervision.known)
        _, firsts, runs = np.unique(supervision.runs[known], return_index=True, return_inverse=True)
        kept = fair_sample(supervision.states[known[firsts]])[:_MAX_LABELS]
        states = supervision.states[known[firsts[kept]]]
        targets = (states[:, None] == np.arange(supervision.n_classes)).astype(float)
        n_outputs = len(np.unique(states)) - 1
        if n_outputs < 1 or targets.sum(axis=0).max() < 2:
            return None
        entries = 1 / np.bincount(runs)[runs], (runs, known)
        means = sparse.csr_array(entries, (len(firsts), self.X.shape[0]))[kept].astype(self.X.dtype)
        kernels = []
        for rows in self._projected(means @ self.X):
            kernel = np.exp(-squared_distances(rows, rows) / tuning.block_kernel_width)
            kernel += kernel.mean() - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None]
            kernels.append(kernel / max(kernel.diagonal().mean(), 1e-6))
        targets -= targets.mean(axis=0)
        targets *= np.sqrt(n_outputs / np.vecdot(targets, targets).mean())
        return _Labels(np.stack([*kernels, np.eye(len(kept))]), targets, n_outputs)

    def _pairs(self, supervision: Supervision) -> "_Pairs | None":
        constraints = supervision.constraints
        kept = slice(None, None, len(constraints) // _MAX_PAIRS + 1)
        if len(np.unique(same := constraints.same[kept])) < 2:
            return None
        ends = (self._projected(self.X[rows]) for rows in constraints.pairs[kept].T)
        likeness = np.array([np.vecdot(a, b) for a, b in zip(*ends, strict=True)])
        return _Pairs(likeness, same)

    def _projected(self, rows: Matrix) -> list[Array]:
        centred = _dense(rows) - self._centre
        return [
            centred[:, columns] @ p
            for columns, p in zip(self.columns, self._projections, strict=True)
        ]


class _Labels:
    """A Gaussian process whose kernel is the blocks' weighted sum, and noise."""

    def __init__(self, kernels: Array, targets: Array, n_outputs: int) -> None:
        self._kernels, self._targets, self._n_outputs = kernels, targets, n_outputs

    def loss(self, parameters: Array) -> tuple[float, Array]:
        weights, n_rows = np.exp(parameters[:-2]), len(self._targets)
        factor = cho_factor(np.tensordot(weights, self._kernels, 1) + 1 / n_rows)
        inverse = cho_solve(factor, np.eye(n_rows))
        fitted = inverse @ self._targets
        value = np.vdot(fitted, self._targets) / 2
        value += self._n_outputs * np.log(factor[0].diagonal()).sum()
        slopes = np.tensordot(self._kernels, self._n_outputs * inverse - fitted @ fitted.T, 2) / 2
        return float(value), np.array([*weights * slopes, 0, 0])


class _Pairs:
    """A logistic regression of "same" on the blocks' likeness. It has a scale and a bias."""

    def __init__(self, likeness: Array, same: Array) -> None:
        self._likeness, self._same = likeness, same

    def loss(self, parameters: Array) -> tuple[float, Array]:
        parts = np.exp(parameters[:-3] + parameters[-2])[:, None] * self._likeness
        odds = parts.sum(axis=0) + parameters[-1]
        residual = expit(odds) - self._same
        slopes = parts @ residual
        value = np.logaddexp(0, np.where(self._same, -odds, odds)).sum()
        return float(value), np.array([*slopes, 0, slopes.sum(), residual.sum()])


def _is_present(block: Matrix) -> Mask:
    """Zeros stand for a missing value where they lie amid the others, as in centred rows."""
    squares = row_norms(block, squared=True)
    total = np.asarray(block.sum(axis=0)).ravel()
    is_centred = 2 * total @ total < np.count_nonzero(squares) * squares.sum()
    return np.asarray((squares > 0) | (not is_centred and squares.any()))


def _projection(sample: Array) -> Array:
    """It stretches the strong directions, along which the unlabelled rows will carry a label."""
    _, strengths, directions = np.linalg.svd(sample, full_matrices=False)
    projection = directions.T * strengths
    return np.asarray(projection / (np.linalg.norm(sample @ projection) / len(sample) ** 0.5 or 1))


def _dense(rows: Matrix) -> Array:
    return np.asarray(rows.toarray() if sparse.issparse(rows) else rows, float)
