"""What to make of a row that is unlike the examples of its likeliest class.

A row is familiar with a probability that rises with that likeness, and the evidence about its class
then holds. Otherwise it is a stranger, or a member that the evidence misjudges. The answers say
where the rise lies and how many unfamiliar rows are strangers: each such hypothesis on a grid is
weighed, and arrays over them have the shape (stranger shares, thresholds, ...).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from cssc.arrays import Array, Indices
from cssc.solvers.probabilities import TINY
from cssc.solvers.supervision import Supervision

NO_STRANGERS = 0.5
"""The prior probability of that, in an open set."""
STRANGER_THRESHOLD, THRESHOLD_SPREAD = 0.4, 0.15
LABELS_A_CLASS, LABELS_IN_ALL = 10, 35
"""The labels count as a random sample of at most these sizes: no sample is quite random."""
RANDOM_AMONG_CHOSEN = 2
"""Once questions are chosen, only so many labels of a class count as drawn at random."""
CHOSEN_LABEL_WEIGHT, PAIR_WEIGHT = 0.3, 0.2
"""Chosen answers come in clusters and repeat each other, so each counts for little."""
_MAX_ASKED = 1000

_LEVELS = np.linspace(-0.2, 1.2, 71)
_THRESHOLDS = np.linspace(-0.4, 0.75, 24)
_FAMILIAR = 0.998 * expit(10 * (_LEVELS - _THRESHOLDS[:, None]))
_STRANGER_SHARES = np.array([0, 0.8, 0.9, 0.97, 0.99])[:, None, None]
_STRANGE = _STRANGER_SHARES * (1 - _FAMILIAR)
# With strangers to explain the unlike rows, the evidence mostly holds for the members among them.
_MISJUDGED = np.where(_STRANGER_SHARES > 0, 0.3, 1) * (1 - _FAMILIAR - _STRANGE)
_OUTCOMES = np.stack([1 - _MISJUDGED - _STRANGE, _MISJUDGED, _STRANGE])
"""That the evidence holds, that it misjudges a member, and that the row is a stranger."""


@dataclass(frozen=True)
class Familiarity:
    log_weights: Array
    """Of the hypotheses."""
    boosts: Array
    """For each class, the power that lifts its likeness to what three examples would give."""

    @classmethod
    def of_labels(
        cls, shares: Array, likeness: Array, supervision: Supervision, instability: float
    ) -> "Familiarity":
        """No row's shares of the classes, nor its likeness, may have heard of its own label."""
        boosts = (np.maximum(3 / supervision.counts, 1) ** 0.8).astype(np.float32)
        values, rows = np.vecdot(shares, _lifted(likeness, boosts)), supervision.checkable
        # A labelled row has one example fewer to be like.
        counts = supervision.counts[supervision.labels[rows]]
        values[rows] = _lifted(values[rows], (counts / (counts - 1)) ** 0.55)
        levels = _levels(values)
        log_weights = _log_prior(supervision, instability)
        if len(rows):
            log_weights += _label_fit(shares, levels, supervision)
        if len(supervision.others):
            log_weights[1:] += _others_fit(levels, supervision.others)
        return cls(log_weights, boosts)

    def given(self, shares: Array, likeness: Array, answers: Array) -> "Familiarity":
        """With what pairs say of some rows: `answers` is its likelihood in each of their states."""
        sample = slice(None, None, len(shares) // _MAX_ASKED + 1)
        shares, likeness, answers = shares[sample], likeness[sample], answers[sample]
        named, if_strange = np.hsplit(answers, [shares.shape[1]])
        cases = np.stack([np.vecdot(shares, named), named.mean(axis=1), if_strange.sum(axis=1)])
        outcomes = _OUTCOMES[..., self._levels_of(shares, likeness)]
        fit = np.log(np.einsum("osti,oi->sti", outcomes, cases) + TINY).sum(axis=2)
        return Familiarity(self.log_weights + PAIR_WEIGHT * fit, self.boosts)

    def outcomes(self, shares: Array, likeness: Array) -> Array:
        """The probability of each of `_OUTCOMES`, shape (3, rows, 1)."""
        by_level = np.einsum("st,ostl->ol", softmax(self.log_weights), _OUTCOMES)
        return by_level.astype(np.float32)[:, self._levels_of(shares, likeness), None]

    def _levels_of(self, shares: Array, likeness: Array) -> Indices:
        return _levels(np.vecdot(shares, _lifted(likeness, self.boosts)))


def _lifted(likeness: Array, powers: Array) -> Array:
    """As if each further example were another chance to be like the class."""
    return likeness if (powers == 1).all() else 1 - np.maximum(1 - likeness, 0) ** powers


def _levels(values: Array) -> Indices:
    steps = (values - _LEVELS[0]) / (_LEVELS[1] - _LEVELS[0])
    return np.asarray(np.rint(steps).clip(0, len(_LEVELS) - 1), np.intp)


def _label_fit(shares: Array, levels: Indices, supervision: Supervision) -> Array:
    """A label was drawn from its class, so it is weighed against all rows that may be in it.

    Thus strangers show as unlike rows that are commoner in the folder than among the labels.
    """
    rows, n_classes = supervision.checkable, supervision.n_classes
    classes, (holds, misjudged, _) = supervision.labels[rows], _OUTCOMES
    by_level = sparse.csr_array(
        (np.ones(len(levels), np.float32), (levels, np.arange(len(levels)))),
        (len(_LEVELS), len(levels)),
    )
    members = holds @ (by_level @ shares) + misjudged @ by_level.sum(axis=1)[:, None] / n_classes
    drawn = holds[..., levels[rows]] * shares[rows, classes]
    drawn += misjudged[..., levels[rows]] / n_classes
    n_random = RANDOM_AMONG_CHOSEN if supervision.n_chosen else LABELS_A_CLASS
    weights = np.minimum(1, n_random / supervision.counts[classes])
    fit = np.log(drawn / members[..., classes]) @ weights * min(1, LABELS_IN_ALL / weights.sum())
    if supervision.n_chosen:  # The rest are the "yes" to set against the "no" of the pairs.
        fit += CHOSEN_LABEL_WEIGHT * np.log(drawn) @ (1 - weights)
    # Strangers can be told only where members are mostly familiar.
    fit[1:] += 3 * np.log(_FAMILIAR[:, levels[rows]].mean(axis=1))
    return np.asarray(fit)


def _others_fit(levels: Indices, others: Indices) -> Array:
    """The same for the examples of strangers, by threshold."""
    n_unfamiliar = (1 - _FAMILIAR) @ np.bincount(levels, minlength=len(_LEVELS))
    drawn = (1 - _FAMILIAR[:, levels[others]]) / n_unfamiliar[:, None]
    return np.asarray(np.log(drawn).mean(axis=1) * min(len(others), LABELS_A_CLASS))


def _log_prior(supervision: Supervision, instability: float) -> Array:
    counts, n_classes = supervision.counts, supervision.n_classes
    if not supervision.open_set:
        no_strangers = 1.0
    elif n_classes == 1 or len(supervision.others):
        no_strangers = 0.0  # Nobody sorts a folder into one class.
    else:
        no_strangers = NO_STRANGERS
    n_shares = len(_STRANGER_SHARES) - 1
    shares = np.array([no_strangers, *[(1 - no_strangers) / n_shares] * n_shares])
    # Among few classes even evidence that knows nothing looks sure; only instability shows it.
    closed_threshold = 6.5 * instability * (2 / n_classes) ** 2 - 0.25
    thresholds = np.array([closed_threshold, *[STRANGER_THRESHOLD] * n_shares])
    densities = np.exp(-(((_THRESHOLDS - thresholds[:, None]) / THRESHOLD_SPREAD) ** 2) / 2)
    # Or weak features would pass for a folder full of strangers.
    densities[0, closed_threshold < _THRESHOLDS] += 0.025
    # Many labels mostly come in groups, more like each other than the rest of their class is.
    highest = 0.42 + 0.35 * min(1, 5 / counts.mean()) ** 2
    densities[1:, highest < _THRESHOLDS] = 0
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(shares[:, None] * densities / densities.sum(axis=1)[:, None]))
