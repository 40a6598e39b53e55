"""The last step of a fit: holding each row against the examples of its class."""

from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from cssc.solvers.distances import ExampleDistances
from cssc.solvers.faintness import Faintness
from cssc.solvers.geometry import Geometry
from cssc.solvers.novelty import find_novelty
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Matrix


class CloseUps(NamedTuple):
    """Of a fixed scene."""

    rows: Matrix
    """At unit length."""
    amounts: Array
    """The logarithms of the lengths that they had."""

    @classmethod
    def of(cls, block: Matrix) -> "CloseUps":
        return cls(normalize(block), np.log(row_norms(block) + 1e-6))


class ExampleChecks:
    def __init__(
        self,
        rows: Matrix,
        close_ups: CloseUps | None,
        beliefs: Array,
        supervision: Supervision,
        tuning: Tuning,
    ) -> None:
        self._supervision, self._faintness = supervision, None
        if close_ups and supervision.n_classes:
            self._faintness = Faintness.of(close_ups.amounts, supervision, tuning)
            beliefs = self._faintness.applied(beliefs, close_ups.amounts)
        views = rows, close_ups.rows if close_ups else None
        self._novelty = find_novelty(*views, beliefs, supervision, tuning)

    def amend(self, beliefs: Array, close_ups: CloseUps | None) -> None:
        """The fitted rows that have no answer, since an answer outweighs a distance."""
        if self._faintness or self._novelty:
            unasked = ~self._supervision.answered
            beliefs[unasked] = self._applied(beliefs, close_ups, None)[unasked]

    def of_new(self, beliefs: Array, rows: Matrix, close_ups: CloseUps | None) -> Array:
        compared = close_ups.rows if close_ups and self._supervision.n_classes > 1 else rows
        return self._applied(beliefs, close_ups, compared)

    def _applied(self, beliefs: Array, close_ups: CloseUps | None, new: Matrix | None) -> Array:
        if self._novelty and self._novelty.is_alone:
            beliefs = np.eye(2, dtype=beliefs.dtype)[[0] * len(beliefs)]
        if self._faintness and close_ups:
            beliefs = self._faintness.applied(beliefs, close_ups.amounts)
        return self._novelty.applied(beliefs, new) if self._novelty else beliefs


def unusualness(geometry: Geometry, beliefs: Array, supervision: Supervision) -> Array:
    """The distance from the examples of the likeliest class, where 1 is an example's usual.

    Without a class it is that from a row's neighbours.
    """
    if not supervision.n_classes:
        return np.sqrt(geometry.reaches / (np.median(geometry.reaches) or 1), dtype=float)
    likeliest = beliefs[:, : supervision.n_classes].argmax(axis=1)
    found = ExampleDistances(geometry.rows, supervision).of(likeliest)
    usual = found[supervision.checkable if len(supervision.checkable) else ~np.isnan(found)]
    return np.nan_to_num(np.exp((found - (np.median(usual) if len(usual) else 0)) / 2))
