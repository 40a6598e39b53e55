"""BeliefCSSC, the default solver."""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from cssc.arrays import Array, Indices, Matrix
from cssc.solvers.base import Supervision, Transducer
from cssc.solvers.geometry import Geometry
from cssc.solvers.inference import infer
from cssc.solvers.questions import choose_questions

_SUSPECT_ODDS = 20


class BeliefCSSC(Transducer):
    """Classify from a few labels and pairs, with nothing to tune.

    Each pair is evidence about two discrete classes. Message passing combines it with what a
    neighbour graph and a kernel regression say, each trusted as far as it predicts the answers.
    Time and memory are linear in items, pairs and classes. docs/belief.md derives the method.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    transduction_ : array of shape (n_items,)
        A class for each row of X; -1 where no label reaches the row. Given labels stand.
    label_distributions_ : array of shape (n_items, n_classes)
        Class probabilities; uniform where no label reaches the row.
    pair_error_rate_ : float
        The estimated share of wrong pairs.
    suspect_pairs_ : array of shape (n_suspects, 2)
        The pairs that are more likely wrong than right, the worst first, smaller row first.
    suspect_labels_ : array of shape (n_suspects,)
        The labelled rows that the other labels and the pairs put in another class, worst first.

    Examples
    --------
    >>> from cssc import BeliefCSSC
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> model = BeliefCSSC().fit(X, [0, -1, -1, 1, -1, -1], cannot_link=[(1, 4)])
    >>> model.transduction_.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def suggest_pairs(self, n_pairs: int = 10) -> Indices:
        """The most useful pairs to ask about, shape (n_pairs, 2), the best first.

        Each joins a doubtful row to a labelled one. No answer is known or implied, and no two
        are about the same doubtful row, so there are fewer when few rows are still open.
        """
        check_is_fitted(self)
        if n_pairs < 0:
            raise ValueError(f"n_pairs must not be negative, got {n_pairs}")
        return choose_questions(
            self._geometry, self._supervision, self.label_distributions_, n_pairs
        )

    def _prepare(self, X: Matrix) -> None:
        self._geometry = Geometry(X)

    def _solve(self, supervision: Supervision) -> Array:
        self._supervision = supervision
        reached = self._geometry.reached(supervision)[:, None]
        if supervision.n_classes == 1:
            self.pair_error_rate_ = 0.0
            self.suspect_pairs_, self.suspect_labels_ = (
                supervision.constraints.cannot_link,
                supervision.labelled[:0],
            )
            return reached.astype(float)
        self._posterior = posterior = infer(self._geometry, supervision)
        self.pair_error_rate_ = posterior.error_rate
        self.suspect_pairs_ = supervision.constraints.pairs[_above(posterior.wrong_pairs, 0.5)]
        others = posterior.without_own_label
        odds = others.max(axis=1) / others[np.arange(len(others)), supervision.given]
        checkable = supervision.counts[supervision.given] > 1
        self.suspect_labels_ = supervision.labelled[_above(odds * checkable, _SUSPECT_ODDS)]
        return np.asarray(posterior.beliefs * reached)

    def _extend(self, X: Matrix) -> Array:
        scaled = self._geometry.scaling.apply(X)
        edges = self._geometry.edges_from(scaled)
        reached = (edges @ self._reached > 0)[:, None]
        if len(self.classes_) == 1:
            return np.asarray(reached, float)
        components = self._geometry.kernel_map.apply(scaled.astype(float))
        return np.asarray(
            self._posterior.extend(edges @ self._posterior.densities, components) * reached
        )


def _above(values: Array, threshold: float) -> Indices:
    """The positions of the values above the threshold, the largest first."""
    return np.argsort(-values, kind="stable")[: np.count_nonzero(values > threshold)]
