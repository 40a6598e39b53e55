"""All that a method is told about the classes, checked once."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtrc
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from cssc.constraints import Constraints, checked_rows, pair_matrix
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask

_CHANCE = 1e-3
_FIRST_EXAMPLES = 2


@dataclass(frozen=True)
class Supervision:
    labels: Indices
    """A class number for each row, or -1."""
    n_classes: int
    constraints: Constraints
    open_set: bool = False
    """Whether a row may be of no named class. That is one more state, after the classes."""
    soft_links: Indices = field(default_factory=lambda: np.empty((0, 2), np.intp))
    chosen: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows that the model's own questions or groups asked about."""

    @cached_property
    def labelled(self) -> Indices:
        return np.flatnonzero(self.labels != UNLABELLED)

    @property
    def given(self) -> Indices:
        return self.labels[self.labelled]

    @property
    def counts(self) -> Indices:
        return np.bincount(self.given, minlength=self.n_classes)

    @property
    def checkable(self) -> Indices:
        """The labelled rows that other labels of their class could predict."""
        return self.labelled[self.counts[self.given] > 1]

    @property
    def others(self) -> Indices:
        return self.constraints.others

    @property
    def n_states(self) -> int:
        return self.n_classes + self.open_set

    @cached_property
    def states(self) -> Indices:
        """The labels, and the last state for the others."""
        states = self.labels.copy()
        states[self.others] = self.n_classes
        return states

    @cached_property
    def known(self) -> Mask:
        return np.asarray(self.states != UNLABELLED)

    @cached_property
    def with_example(self) -> Mask:
        """The pairs that have a known row, and so tell of the other row's class directly."""
        return np.asarray(self.known[self.constraints.pairs].any(axis=1))

    @cached_property
    def chosen_pairs(self) -> Mask:
        """The answers to the model's own questions, each of which set a row against an example."""
        return self.with_example & np.isin(self.constraints.pairs, self.chosen).any(axis=1)

    @property
    def answered(self) -> Mask:
        """The rows that are known or in a pair."""
        answered = self.known.copy()
        answered[self.constraints.pairs] = True
        return answered

    def among(self, rows: Indices) -> "Supervision":
        """Renumbered for these sorted rows, which include all that are answered."""
        pairs, others, soft_links, chosen = (
            np.searchsorted(rows, numbers)
            for numbers in (
                self.constraints.pairs,
                self.others,
                self.soft_links[self.known[self.soft_links].all(axis=1)],
                self.chosen[self.answered[self.chosen]],
            )
        )
        constraints = Constraints(len(rows), pairs, self.constraints.same, others)
        return Supervision(
            self.labels[rows], self.n_classes, constraints, self.open_set, soft_links, chosen
        )

    @cached_property
    def links_in_runs(self) -> Indices:
        first, second = self.states[self.soft_links].T
        return np.asarray(self.soft_links[(first == second) & (first != UNLABELLED)])

    @cached_property
    def runs(self) -> Indices:
        """A number for each row, which softly linked rows of one known state share."""
        links = pair_matrix(self.links_in_runs, len(self.labels))
        return np.asarray(connected_components(links, directed=False)[1])

    def with_soft_links(self, soft_links: Indices) -> "Supervision":
        return replace(self, soft_links=soft_links)

    def one_a_run(self) -> "Supervision":
        """Without the labels of all but the middle row of each run. Itself if there is no run."""
        if not len(self.links_in_runs):
            return self
        sizes = np.bincount(self.runs)
        kept = np.argsort(self.runs, kind="stable")[np.cumsum(sizes) - sizes // 2 - 1]
        labels = np.full_like(self.labels, UNLABELLED)
        labels[kept] = self.labels[kept]
        constraints = replace(self.constraints, others=np.intersect1d(self.others, kept))
        return replace(self, labels=labels, constraints=constraints)

    def one_hot(self, dtype: type = np.float64) -> Array:
        """Y, shape (rows, classes): zero rows where there is no label."""
        return (self.labels[:, None] == np.arange(self.n_classes)).astype(dtype)


def likely_chosen(labels: ArrayLike, pairs: ArrayLike) -> Indices:
    """A guess at the rows that the model asked about, for answers that come without that record.

    `labels` has -1 for an unlabelled row, and `pairs` holds must-links and cannot-links alike. A
    question joins a row to a labelled one, which few random pairs do. If most pairs do so, or far
    more than chance explains, their unlabelled rows were chosen. So were then the labels, which
    groups bring, beyond the first two of each class.
    """
    labels, pairs = np.asarray(labels), np.asarray(pairs, np.intp).reshape(-1, 2)
    known = labels != UNLABELLED
    asked = pairs[known[pairs].any(axis=1)]
    by_chance = bdtrc(len(asked) - 1, len(pairs), 1 - (1 - known.mean()) ** 2)
    if 2 * len(asked) <= len(pairs) and by_chance > _CHANCE:
        return np.empty(0, np.intp)
    later = (np.flatnonzero(labels == name)[_FIRST_EXAMPLES:] for name in np.unique(labels[known]))
    return np.unique(np.concatenate([asked[~known[asked]], *later]))


def supervise(
    n_items: int,
    y: Any,
    must_link: ArrayLike | None,
    cannot_link: ArrayLike | None,
    others: ArrayLike | None = None,
    open_set: bool = False,
    chosen: ArrayLike | None = (),
) -> tuple[Array, Supervision]:
    """The names of the classes, and the supervision in their numbers. None guesses `chosen`."""
    y, known = checked_labels(n_items, y, needs_label=not open_set)
    names = y[known]
    if names.dtype == object and all(isinstance(name, int | np.integer) for name in names):
        names = names.astype(int)
    assert_all_finite(names, input_name="y")
    classes, given = np.unique(names, return_inverse=True)
    check_classification_targets(classes[:20] if classes.dtype.kind != "f" else classes)
    labels = np.full(n_items, UNLABELLED)
    labels[known] = given
    constraints = Constraints.checked(n_items, must_link, cannot_link, others)
    if len(constraints.others) and not open_set:
        raise ValueError("others lists rows of no named class, which needs open_set=True")
    if len(both := constraints.others[known[constraints.others]]):
        raise ValueError(f"row {both[0]} is in others, but y gives it the class {y[both[0]]}")
    constraints.warn_of_contradictions(labels)
    supervision = Supervision(labels, len(classes), constraints, open_set)
    if chosen is None:
        chosen = likely_chosen(supervision.states, constraints.pairs)
    return classes, replace(supervision, chosen=checked_rows(chosen, n_items, "chosen"))


def checked_labels(n_items: int, y: Any, needs_label: bool) -> tuple[Array, Mask]:
    """y as an array, and where it has a label."""
    if y is None:
        raise ValueError("the estimator requires y to be passed, but the target y is None")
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
    if (missing := (y != y) | (y.dtype == object and np.equal(y, np.array(None)))).any():
        raise ValueError(
            f"y has NaN or None in row {missing.argmax()}; mark an unlabelled row with -1"
        )
    known = np.ones(n_items, bool) if y.dtype.kind in "US" else np.asarray(y != UNLABELLED)
    if needs_label and not known.any():
        raise ValueError("y has no label: give at least one example of each class")
    return y, known
