"""What to make of a row that is unlike the examples of its likeliest class.

A row is familiar with a probability that rises with that likeness, and the evidence about its class
then holds. Otherwise it is a stranger, or a member that the evidence misjudges. The answers say
where the rise lies and how many unfamiliar rows are strangers: each such hypothesis on a grid is
weighed, and arrays over them have the shape (stranger shares, thresholds, ...).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import expit, log_softmax, softmax

from cssc.solvers.probabilities import TINY
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices

_MAX_ASKED = 1000
_LEVELS = np.linspace(-0.2, 1.2, 71)
_THRESHOLDS = np.linspace(-0.4, 0.75, 24)


@dataclass(frozen=True)
class Familiarity:
    log_weights: Array
    """Of the hypotheses."""
    by_hypothesis: Array
    """That the evidence holds, that it misjudges a member, and that the row is a stranger."""

    @classmethod
    def of_labels(
        cls,
        shares: Array,
        likeness: Array,
        stands_for: Array,
        supervision: Supervision,
        instability: float,
        tuning: Tuning,
    ) -> "Familiarity":
        """No row's shares of the classes, nor its likeness, may have heard of its own label."""
        values, rows = np.vecdot(shares, likeness), supervision.checkable
        # A labelled row has one example fewer to be like, and each is another chance.
        counts = supervision.counts[supervision.labels[rows]]
        powers = (counts / (counts - 1)) ** tuning.left_out_lift
        values[rows] = 1 - np.maximum(1 - values[rows], 0) ** powers
        levels = _levels(values)
        log_weights = _log_prior(supervision, instability, tuning)
        log_weights += _label_fit(shares, levels, stands_for, supervision, tuning)
        if len(supervision.others):
            log_weights[1:] += _others_fit(levels, stands_for, supervision.others, tuning)
        return cls(log_weights, _outcomes(tuning))

    def given(self, shares: Array, likeness: Array, answers: Array, weight: float) -> "Familiarity":
        """With what pairs say of some rows: `answers` is its likelihood in each of their states."""
        sample = slice(None, None, len(shares) // _MAX_ASKED + 1)
        shares, likeness, answers = shares[sample], likeness[sample], answers[sample]
        named, if_strange = np.hsplit(answers, [shares.shape[1]])
        cases = np.stack([np.vecdot(shares, named), named.mean(axis=1), if_strange.sum(axis=1)])
        outcomes = self.by_hypothesis[..., _levels(np.vecdot(shares, likeness))]
        fit = np.log(np.einsum("osti,oi->sti", outcomes, cases) + TINY).sum(axis=2)
        return replace(self, log_weights=self.log_weights + weight * fit)

    def outcomes(self, shares: Array, likeness: Array) -> Array:
        """The probability of each of the three, shape (3, rows, 1)."""
        by_level = np.einsum("st,ostl->ol", softmax(self.log_weights), self.by_hypothesis)
        return by_level.astype(np.float32)[:, _levels(np.vecdot(shares, likeness)), None]


def _familiar(tuning: Tuning) -> Array:
    """Shape (thresholds, levels)."""
    rise = expit(tuning.familiar_slope * (_LEVELS - _THRESHOLDS[:, None]))
    return np.asarray(tuning.most_familiar * rise)


def _outcomes(tuning: Tuning) -> Array:
    """Shape (3, stranger shares, thresholds, levels). The first share is 0."""
    shares, unfamiliar = (
        np.array([0, *tuning.stranger_shares])[:, None, None],
        1 - _familiar(tuning),
    )
    strange = shares * unfamiliar
    misjudged = np.where(shares > 0, tuning.misjudged_among_strangers, 1) * (unfamiliar - strange)
    return np.stack([1 - misjudged - strange, misjudged, strange])


def _levels(values: Array) -> Indices:
    steps = (values - _LEVELS[0]) / (_LEVELS[1] - _LEVELS[0])
    return np.asarray(np.rint(steps).clip(0, len(_LEVELS) - 1), np.intp)


def _label_fit(
    shares: Array, levels: Indices, stands_for: Array, supervision: Supervision, tuning: Tuning
) -> Array:
    """A random label was drawn from its class, so it is weighed against all rows that may be.

    Thus strangers show as unlike rows that are commoner in the folder than among the labels.
    """
    rows, n_classes = np.setdiff1d(supervision.checkable, supervision.chosen), supervision.n_classes
    classes, (holds, misjudged, _) = supervision.labels[rows], _outcomes(tuning)
    by_level = sparse.csr_array(
        (stands_for, (levels, np.arange(len(levels)))),
        (len(_LEVELS), len(levels)),
    )
    members = holds @ (by_level @ shares) + misjudged @ by_level.sum(axis=1)[:, None] / n_classes
    drawn = holds[..., levels[rows]] * shares[rows, classes]
    drawn += misjudged[..., levels[rows]] / n_classes
    weights = np.minimum(1, tuning.random_labels_a_class / np.bincount(classes)[classes])
    weights /= max(weights.sum() / tuning.random_labels, 1)
    return np.asarray(np.log(drawn / members[..., classes]) @ weights)


def _others_fit(levels: Indices, stands_for: Array, others: Indices, tuning: Tuning) -> Array:
    """The same for the examples of strangers, by threshold."""
    unfamiliar = 1 - _familiar(tuning)
    n_unfamiliar = unfamiliar @ np.bincount(levels, stands_for, len(_LEVELS))
    drawn = unfamiliar[:, levels[others]] / n_unfamiliar[:, None]
    return np.asarray(np.log(drawn).mean(axis=1) * min(len(others), tuning.random_labels_a_class))


def _log_prior(supervision: Supervision, instability: float, tuning: Tuning) -> Array:
    n_classes = supervision.n_classes
    if not supervision.open_set:
        no_strangers = 1.0
    elif n_classes == 1 or len(supervision.others):
        no_strangers = 0.0  # Nobody sorts a folder into one class.
    else:
        no_strangers = tuning.no_strangers
    n_shares = len(tuning.stranger_shares)
    shares = np.array([no_strangers, *[(1 - no_strangers) / n_shares] * n_shares])
    closed_threshold = (
        tuning.closed_threshold + tuning.instability * instability * (2 / n_classes) ** 2
    )
    thresholds = np.array([closed_threshold, *[tuning.stranger_threshold] * n_shares])
    # In logarithms, since a prior that lies far beyond the grid is 0 on all of it.
    log_densities = -(((_THRESHOLDS - thresholds[:, None]) / tuning.threshold_spread) ** 2) / 2
    log_densities[1:, _highest_threshold(supervision, tuning) < _THRESHOLDS] = -np.inf
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(shares[:, None]) + log_softmax(log_densities, axis=1))


def _highest_threshold(supervision: Supervision, tuning: Tuning) -> float:
    """A group's labels are more alike than their class is, which would set members apart."""
    a_class = np.isin(supervision.labelled, supervision.chosen).sum() / supervision.n_classes
    room = (tuning.grouped_labels / max(a_class, tuning.grouped_labels)) ** 2
    return float(room * _THRESHOLDS[-1] + (1 - room) * tuning.grouped_threshold)
