"""What the solver makes of the answers so far."""

import warnings
from dataclasses import dataclass

import numpy as np

from cssc.arrays import UNLABELLED, Array, Indices
from cssc.constraints import ContradictionWarning
from cssc.datasets.answers import Answers
from cssc.datasets.encoding import encode
from cssc.solvers.belief import BeliefCSSC

QUEUE = 40


@dataclass(frozen=True)
class Outlook:
    classes: list[str]
    labels: Indices
    predicted: Indices
    confidence: Array
    n_pairs: int
    questions: list[list[int]]

    def progress(self, doubt_below: float) -> dict[str, float] | None:
        """The model's own estimates, over the unlabelled items."""
        confidence = self.confidence[self.labels == UNLABELLED]
        if len(self.classes) < 2 or not len(confidence):
            return None
        return {
            "wrong": float(1 - confidence.mean()),
            "doubtful": int(np.sum(confidence < doubt_below)),
        }

    def members(self, number: int) -> Indices:
        """A class's rows, the least sure first, so the given ones come last."""
        rows = np.flatnonzero(self.predicted == number)
        return rows[np.lexsort([self.confidence[rows], self.labels[rows] != UNLABELLED])]


class Forecaster:
    def __init__(self, features: Array, paths: list[str]) -> None:
        self._features, self._paths = features, paths
        self._model: BeliefCSSC | None = None
        warnings.filterwarnings("ignore", category=ContradictionWarning)  # The report lists them.

    def given_only(self, answers: Answers) -> Outlook:
        classes, labels, constraints = encode(answers, self._paths)
        return Outlook(
            classes, labels, labels, (labels != UNLABELLED).astype(float), len(constraints), []
        )

    def solve(self, answers: Answers, n_skipped: int) -> Outlook:
        classes, labels, constraints = encode(answers, self._paths)
        if len(classes) < 2:
            return self.given_only(answers)
        pairs = constraints.must_link, constraints.cannot_link
        model = (
            self._model.refit(labels, *pairs)
            if self._model
            else BeliefCSSC().fit(self._features, labels, *pairs)
        )
        self._model = model
        confidence = model.label_distributions_.max(axis=1) * (model.transduction_ != UNLABELLED)
        questions = model.suggest_pairs(QUEUE + n_skipped).tolist()
        return Outlook(
            classes, labels, model.transduction_, confidence, len(constraints), questions
        )
