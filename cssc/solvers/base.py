"""What every method shares: checked input, class names, and the work kept between fits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from cssc.arrays import UNLABELLED, Array, Indices, Mask, Matrix
from cssc.constraints import Constraints
from cssc.graph.neighbours import nearest
from cssc.graph.weights import adaptive_weights

_VOTERS = 10


@dataclass(frozen=True)
class Supervision:
    """All that a method is told about the classes."""

    labels: Indices
    """A class number for each row, or -1."""
    n_classes: int
    constraints: Constraints

    @cached_property
    def labelled(self) -> Indices:
        return np.flatnonzero(self.labels != UNLABELLED)

    @property
    def given(self) -> Indices:
        return self.labels[self.labelled]

    @property
    def counts(self) -> Indices:
        return np.bincount(self.given, minlength=self.n_classes)

    def one_hot(self, dtype: type = np.float64) -> Array:
        """Y, shape (rows, classes): zero rows where there is no label."""
        return (self.labels[:, None] == np.arange(self.n_classes)).astype(dtype)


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
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        X = self._checked_rows(X, reset=True)
        classes, supervision = _supervise(X.shape[0], y, must_link, cannot_link)
        self._prepare(X)
        return self._conclude(classes, supervision)

    def refit(
        self, y: ArrayLike, must_link: ArrayLike | None = None, cannot_link: ArrayLike | None = None
    ) -> Self:
        """`fit` with other labels and pairs for the same X, reusing all that depends only on X."""
        check_is_fitted(self)
        return self._conclude(*_supervise(len(self.transduction_), y, must_link, cannot_link))

    def predict_proba(self, X: Matrix) -> Array:
        """Class probabilities of new rows, shape (n_rows, n_classes), without refitting."""
        return to_distributions(self._new_shares(X))

    def predict(self, X: Matrix) -> Array:
        """Classes of new rows; -1 for a row whose neighbours no label reaches."""
        return self._name(self._new_shares(X))

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the labelled rows that `predict` gets right; rows with -1 do not count."""
        predicted = self.predict(X)
        names, known = _checked_labels(len(predicted), y)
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


def _checked_labels(n_items: int, y: Any) -> tuple[Array, Mask]:
    """y as an array, and where it has a label."""
    if isinstance(y, list | tuple) and any(isinstance(name, str) for name in y):
        y = np.array(y, dtype=object)  # NumPy would turn the -1 among strings into "-1".
    y = column_or_1d(y, warn=True)
    if len(y) != n_items:
        raise ValueError(f"X has {n_items} rows but y has {len(y)}")
    if y.dtype.kind in "US" and (y.astype(str) == "-1").any():
        raise ValueError(
            'y is a string array with the class "-1". To mark unlabelled rows among strings, '
            "use an object array that holds the integer -1."
        )
    if (missing := (y != y) | np.equal(y.astype(object), np.array(None))).any():
        raise ValueError(
            f"y has NaN or None in row {missing.argmax()}; mark an unlabelled row with -1"
        )
    known = np.ones(n_items, bool) if y.dtype.kind in "US" else np.asarray(y != UNLABELLED)
    if not known.any():
        raise ValueError("y has no label: give at least one example of each class")
    return y, known


def _supervise(
    n_items: int, y: Any, must_link: ArrayLike | None, cannot_link: ArrayLike | None
) -> tuple[Array, Supervision]:
    y, known = _checked_labels(n_items, y)
    names = y[known]
    if names.dtype == object and all(isinstance(name, int | np.integer) for name in names):
        names = names.astype(int)
    assert_all_finite(names, input_name="y")
    classes, given = np.unique(names, return_inverse=True)
    check_classification_targets(classes[:20] if classes.dtype.kind != "f" else classes)
    labels = np.full(n_items, UNLABELLED)
    labels[known] = given
    constraints = Constraints.checked(n_items, must_link, cannot_link)
    constraints.warn_of_contradictions(labels)
    return classes, Supervision(labels, len(classes), constraints)
