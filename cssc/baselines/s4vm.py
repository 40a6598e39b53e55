"""Safe semi-supervised support vector machines (Li and Zhou 2011), the sampling variant."""

import copy

import numpy as np
from scipy.optimize import linprog
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import linear_kernel
from sklearn.preprocessing import KernelCenterer

from cssc.baselines._batch_svm import BatchSVM
from cssc.baselines._graph import rbf_kernel, require_small
from cssc.baselines._machines import signed_targets, support_vectors
from cssc.solvers.base import Transducer, scores_to_shares
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import UNLABELLED, Array, Mask, Matrix

RISK_AVERSION = 3
BALANCE = 0.05
"""How far the share of positives may stray from that among the labels."""
_ALTERNATIONS = 6
_STEPS = 10


class S4VM(Transducer):
    """Find several diverse low-density separators, then the labelling that is safest under all.

    With more than two classes each is set against the rest, and the supervised SVM decides where
    no class or several claim a row. Pairs are ignored.

    Parameters
    ----------
    kernel : "rbf" (its width is the mean squared distance) or "linear"
    c_labelled, c_unlabelled : the costs C₁ and C₂ of the hinge loss
    n_samples : random labellings from which the local search starts
    n_separators : clusters of the results, each of which keeps its best
    """

    _uses_pairs = False

    def __init__(
        self,
        kernel: str = "rbf",
        c_labelled: float = 100.0,
        c_unlabelled: float = 0.1,
        n_samples: int = 100,
        n_separators: int = 10,
        random_state: int = 0,
    ) -> None:
        self.kernel = kernel
        self.c_labelled = c_labelled
        self.c_unlabelled = c_unlabelled
        self.n_samples = n_samples
        self.n_separators = n_separators
        self.random_state = random_state

    def _prepare(self, X: Matrix) -> None:
        if self.kernel not in ("rbf", "linear"):
            raise ValueError(f"kernel must be 'rbf' or 'linear', got {self.kernel!r}")
        require_small(X)
        kernel = rbf_kernel(X) if self.kernel == "rbf" else linear_kernel(X.astype(float))
        self._rows, self._kernel = X, KernelCenterer().fit_transform(kernel)

    def _solve(self, supervision: Supervision) -> Array:
        free, n_classes = supervision.labels == UNLABELLED, supervision.n_classes
        targets = signed_targets(supervision.given, n_classes)
        columns = self._kernel[:, ~free]
        supervised = support_vectors(columns[~free], columns, targets, 1 / (2 * self.c_labelled))
        claims = np.where(supervised > 0, 1.0, -1.0)
        if free.any() and n_classes > 1:
            svm = BatchSVM(self._kernel, np.where(free, self.c_unlabelled, self.c_labelled))
            for number in range(n_classes == 2, n_classes):
                separators = self._separators(copy.copy(svm), targets[:, number], free)
                claims[free, number] = safest_labelling(separators, claims[free, number])
            if n_classes == 2:
                claims[:, 0] = -claims[:, 1]
        return scores_to_shares(claims + 2 + np.tanh(supervised) / 2)

    def _separators(self, svm: BatchSVM, given: Array, free: Mask) -> Array:
        """Labellings of the free rows, shape (separators, rows)."""
        rng, share = np.random.default_rng(self.random_state), float(np.mean(given > 0))
        labellings = np.where(rng.random((len(free), self.n_samples)) < share, 1, -1).astype(
            np.float32
        )
        labellings[~free] = given[:, None]
        for _ in range(_ALTERNATIONS):
            labellings[free] = _balanced_signs(svm.fit(labellings, _STEPS)[0][free], share)
        objectives = svm.fit(labellings, _STEPS)[1]
        _, distinct = np.unique(np.packbits(labellings > 0, axis=0).T, axis=0, return_index=True)
        found, objectives = labellings[free][:, distinct].T, objectives[distinct]
        if len(found) <= self.n_separators:
            return found
        clusters = KMeans(self.n_separators, random_state=self.random_state).fit_predict(found)
        by_objective = np.argsort(objectives, kind="stable")
        return found[by_objective[np.unique(clusters[by_objective], return_index=True)[1]]]


def _balanced_signs(values: Array, share: float) -> Array:
    """Signs, with each column's threshold moved just enough to meet the balance constraint."""
    lowest, highest = np.quantile(
        values, np.clip([1 - share - BALANCE, 1 - share + BALANCE], 0, 1), axis=0
    )
    return np.where(values > np.clip(0, lowest, highest), 1, -1)


def safest_labelling(separators: Array, supervised: Array) -> Array:
    """Maximise the worst case over the separators of gain - 3 x loss against the supervised SVM.

    That is linear in the labelling, so its relaxation is a linear programme. If rounding makes
    the worst case negative, the supervised labelling stands.
    """
    slopes = ((1 + RISK_AVERSION) * separators + (RISK_AVERSION - 1) * supervised) / 4
    offsets = -slopes @ supervised
    n_rows = len(supervised)
    relaxed = linprog(
        np.append(np.zeros(n_rows), -1),
        A_ub=np.column_stack([-slopes, np.ones(len(slopes))]),
        b_ub=offsets,
        bounds=[(-1, 1)] * n_rows + [(None, None)],
    ).x[:-1]
    rounded = np.where(relaxed > 0, 1.0, -1.0)
    return rounded if np.min(slopes @ rounded + offsets) > 0 else supervised
