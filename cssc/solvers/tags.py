"""Any number of tags a row. BeliefCSSC finds each row's main one, and regressions the others.

docs/belief.md describes the method.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve
from scipy.special import expit, logit

from cssc.graph.threads import threads_for
from cssc.solvers.belief import BeliefCSSC
from cssc.solvers.geometry import thinned
from cssc.solvers.groups import GroupChooser, Stakes
from cssc.solvers.tag_scores import TagScores
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask, Matrix

_FLOOR = 0.01
_MOST_FROZEN, _FROZEN_RIDGE = 10_000, 0.03


class Tagging:
    chances: Array
    """Shape (rows, tags)."""

    def __init__(self, model: BeliefCSSC, X: Matrix, soft_link: ArrayLike | None = None) -> None:
        """The model is an open one, which this fits."""
        self.model = model.fit(X, np.full(X.shape[0], UNLABELLED), soft_link=soft_link)
        self._scores = TagScores(model.geometry, model.tuning)
        self._chooser: GroupChooser | None = None

    def fit(self, answers: Array, chosen: ArrayLike = ()) -> Self:
        """`answers` has a column for each tag, with 1, 0, or -1 where nothing was said."""
        self._answers, self._chooser = answers, None
        self._labels, denials, self._others = _as_classes(answers)
        model = self.model.refit(self._labels, None, denials, self._others, chosen)
        log_odds = np.zeros(answers.shape)
        if len(model.classes_):
            with threads_for(len(answers)):
                log_odds = self._with_plain_regression(
                    self._log_odds(), np.asarray(chosen, np.intp)
                )
        self.chances = self._with_answers(expit(log_odds))
        return self

    def frozen_weights(self) -> Array:
        """Of a ridge regression that gives the log-odds from a `FrozenFit`'s descriptions."""
        geometry, rows = self.model.geometry, thinned(np.arange(len(self.chances)), _MOST_FROZEN)
        described = np.hstack(
            [geometry.components[rows], geometry.embedding.rows[rows]], dtype=float
        )
        targets = logit(self.chances[rows].clip(_FLOOR / 2, 1 - _FLOOR / 2))
        gram = described.T @ described + _FROZEN_RIDGE * np.eye(described.shape[1])
        return np.asarray(solve(gram, described.T @ targets, assume_a="pos"))

    def suggest_group(self, size: int, askable: Mask) -> tuple[int, Indices]:
        """A tag and the rows to check for it, or -1 and rows that look alike and have no tag."""
        if not self._chooser:
            is_open, chances = self._answers == UNLABELLED, self.chances
            gains = np.minimum(chances, 1 - chances) * is_open
            strange = self.model.other_probability_ * is_open.all(axis=1)
            known = np.asarray((self._answers == 1).any(axis=1))
            stakes = Stakes(gains, chances, strange, known, len(self._others))
            self._chooser = GroupChooser(
                self.model.geometry.embedding.rows, stakes, self.model.tuning
            )
        return self._chooser.choose(size, askable)

    def _log_odds(self) -> Array:
        """Among strangers a row must be near a tag's examples. Where nearly every row has a tag,
        its tags compete instead, and a common one is known by the broad directions.
        """
        model, near = self.model, self._scores.from_answers(self._answers)
        (slope, middle), strange = model.tuning.tag_vote, model.other_probability_[:, None]
        broad = self._scores.from_votes(self._with_answers(expit(slope * (near - middle))))
        guesses = self._with_answers(expit(2 * slope * (near - middle)))
        of_classes = np.array(
            [guesses[self._labels == number].mean(axis=0) for number in model.classes_]
        )
        by_class = ((1 - strange) * (model.label_distributions_ @ of_classes)).astype(np.float32)
        odds, shares = np.log((by_class + _FLOOR) / (1 - by_class + _FLOOR)), by_class.mean(axis=0)
        # With a few labels, either of the two alone may take many members for strangers.
        has_any = np.maximum(1 - strange[:, 0], guesses.max(axis=1))
        covered = float(has_any.mean()) ** model.tuning.tag_cover
        common = covered * shares**2 / (shares**2 + model.tuning.tag_common**2)
        cases: list[tuple[Any, Sequence[Any]]] = [
            (1 - covered, (1, near, odds)),
            (covered - common, (1, near, _behind(near), odds)),
            (common, (1, broad, _behind(broad), odds, np.log(shares + _FLOOR))),
        ]
        log_odds = np.zeros_like(near)
        for (share, terms), weights in zip(cases, model.tuning.tag_weights, strict=True):
            log_odds += share * sum(w * term for w, term in zip(weights, terms, strict=True))
        return log_odds

    def _with_plain_regression(self, log_odds: Array, chosen: Indices) -> Array:
        """A main tag says ever less as the examples have more tags, and a regression ever more.

        A row that was asked about one tag keeps its guesses of the others.
        """
        tuning, has = self.model.tuning, self._answers == 1
        n_further, n_members = (has.sum(axis=1) - 1).clip(0).sum(), has.sum(axis=0)
        if not n_further:
            return log_odds
        targets, rows = has.astype(np.float32), np.flatnonzero((self._answers >= 0).any(axis=1))
        targets[chosen] = self._with_answers(expit(log_odds))[chosen]
        plain = self._scores.log_odds_from(rows, targets[rows]) + tuning.tag_plain_lean
        further, members = tuning.tag_plain_halves
        share = n_further / (n_further + further) * (n_members - 1) / (n_members - 1 + members)
        share = share * expit(log_odds).max(axis=1, keepdims=True)  # It knows no strangers.
        return np.asarray(log_odds + share * (plain.clip(-8, 8) - log_odds))

    def _with_answers(self, chances: Array) -> Array:
        return np.where(self._answers == UNLABELLED, chances, self._answers).astype(np.float32)


def _as_classes(answers: Array) -> tuple[Indices, Indices, Indices]:
    """Labels, cannot-links and others. A row's class is its rarest tag, so that none drowns."""
    has, labels = answers == 1, np.full(len(answers), UNLABELLED)
    for tag in np.argsort(-has.sum(axis=0), kind="stable"):
        labels[has[:, tag]] = tag
    classes, examples = np.unique(labels, return_index=True)
    classes, examples = classes[classes != UNLABELLED], examples[classes != UNLABELLED]
    has_none = (answers == 0).all(axis=1) & bool(len(classes))
    rows, places = np.nonzero((answers[:, classes] == 0) & ((labels < 0) & ~has_none)[:, None])
    return labels, np.column_stack([rows, examples[places]]), np.flatnonzero(has_none)


def _behind(scores: Array) -> Array:
    """How far each is below the best of its row."""
    return np.asarray(scores - scores.max(axis=1, keepdims=True))
