"""What every method shares: checked input, class names, and the work kept between fits."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from cssc.graph.neighbours import nearest
from cssc.graph.weights import adaptive_weights
from cssc.solvers.supervision import Supervision, checked_labels, supervise
from cssc.support.arrays import UNLABELLED, Array, Matrix

_VOTERS = 10


class Transducer(ClassifierMixin, BaseEstimator, ABC):
    """A semi-supervised classifier in two steps: `_prepare` sees only X, `_solve` the rest."""

    _uses_pairs = True
    _rows: Matrix

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Classify every row of X.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_items, n_features)
        y : array of shape (n_items,)
            Classes, and the integer -1 for an unlabelled row. Strings need an object array.
        must_link, cannot_link : arrays of shape (n_pairs, 2), optional
            Row numbers of items that are in the same class, or in different ones.
        """
        X = self._checked_rows(X, reset=True)
        classes, supervision = supervise(X.shape[0], y, must_link, cannot_link)
        self._prepare(X)
        return self._conclude(classes, supervision)

    def refit(
        self, y: ArrayLike, must_link: ArrayLike | None = None, cannot_link: ArrayLike | None = None
    ) -> Self:
        """`fit` with other labels and pairs for the same X, reusing all that depends only on X."""
        check_is_fitted(self)
        return self._conclude(*supervise(len(self.transduction_), y, must_link, cannot_link))

    def predict_proba(self, X: Matrix) -> Array:
        """Class probabilities of new rows, shape (n_rows, n_classes), without refitting."""
        return to_distributions(self._new_shares(X))

    def predict(self, X: Matrix) -> Array:
        """Classes of new rows; -1 for a row whose neighbours no label reaches."""
        return self._name(self._new_shares(X))

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the labelled rows that `predict` gets right; rows with -1 do not count."""
        predicted = self.predict(X)
        names, known = checked_labels(len(predicted), y, needs_label=True)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        right = predicted[known].astype(object) == names[known].astype(object)
        return float(np.average(right, weights=weights))

    @abstractmethod
    def _prepare(self, X: Matrix) -> None:
        """Compute and keep whatever depends only on the features."""

    @abstractmethod
    def _solve(self, supervision: Supervision) -> Array:
        """Non-negative shares, shape (rows, classes); a zero row is one that no label reaches."""

    def _extend(self, X: Matrix) -> Array:
        """The same shares for new rows: by default, those of the nearest fitted rows."""
        neighbours = nearest(self._rows, _VOTERS, X)
        votes = neighbours.matrix(
            adaptive_weights(neighbours, 4) * self._reached[neighbours.indices]
        )
        return np.asarray(votes @ self.label_distributions_)

    def _conclude(self, classes: Array, supervision: Supervision) -> Self:
        self.classes_ = classes
        shares = self._solve(supervision)
        shares[supervision.labelled] = 0
        shares[supervision.labelled, supervision.given] = 1
        self._reached = np.asarray(shares.any(axis=1))
        self.transduction_ = self._name(shares)
        self.label_distributions_ = to_distributions(shares)
        return self

    def _new_shares(self, X: Matrix) -> Array:
        check_is_fitted(self)
        return self._extend(self._checked_rows(X, reset=False))

    def _name(self, shares: Array) -> Array:
        if not len(self.classes_):
            return np.full(len(shares), UNLABELLED)
        names, reached = self.classes_[shares.argmax(axis=1)], shares.any(axis=1)
        if not reached.all():
            names = names.astype({"i": int, "u": int, "f": float}.get(names.dtype.kind, object))
            names[~reached] = UNLABELLED
        return np.asarray(names)

    def _checked_rows(self, X: Matrix, reset: bool) -> Matrix:
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            order="C",
            ensure_all_finite=False,
            ensure_min_samples=2 if reset else 1,
        )
        if sparse.issparse(X):
            bad_rows = np.searchsorted(X.indptr, np.flatnonzero(~np.isfinite(X.data)), "right") - 1
        else:
            bad_rows = np.flatnonzero(~np.isfinite(X).all(axis=1))
        if len(bad_rows):
            raise ValueError(f"X has NaN or infinity in row {bad_rows[0]}")
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def to_distributions(shares: Array) -> Array:
    """Rows scaled to sum to 1; a zero row becomes uniform."""
    shares = np.where(shares.any(axis=1, keepdims=True), shares, 1).astype(float, copy=False)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def scores_to_shares(scores: Array) -> Array:
    """Signed scores as shares in the same order: the lowest class of a row gets nothing.

    A row stays zero if it has no score, or if all it says is what it is not.
    """
    if scores.shape[1] == 1:
        return np.asarray(scores != 0, float)
    second, first = np.sort(scores, axis=1)[:, -2:].T
    decided = (first > 0) | (first > second)
    return np.asarray(
        to_distributions(scores - scores.min(axis=1, keepdims=True)) * decided[:, None]
    )
