"""Accuracy against questions, chosen or random, and groups, with the true classes answering."""

from collections.abc import Iterator, Sequence

import numpy as np

from cssc.research.experiments.accuracy import Score, score
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.person import Person
from cssc.research.experiments.splits import Trial
from cssc.support.arrays import Indices

BATCH = 5
"""Answers between two solves; about what the review page gets through on a large set."""


def chosen_scores(
    learner: Learner, trial: Trial, counts: Sequence[int], error_rate: float = 0.0
) -> Iterator[tuple[int, Score]]:
    """From one label a class. The learner must be BeliefCSSC."""
    labelled = trial.labelled_per_class(1)
    asked: Indices = np.empty((0, 2), np.intp)
    split = trial.split(labelled, asked)
    predicted, among = learner.classify(split), np.flatnonzero(trial.taught)
    for count in sorted(counts):
        while len(new := learner.estimator.suggest_pairs(min(BATCH, count - len(asked)), among)):
            asked = np.concatenate([asked, new])
            split = trial.split(labelled, asked, error_rate)
            predicted = learner.classify(split, chosen=asked[:, 0])
        yield count, score(predicted, trial.classes, split)


def group_scores(
    learner: Learner, trial: Trial, seconds: Sequence[float]
) -> Iterator[tuple[float, Score]]:
    """From one label a class. Like an item in a question, one in a group is still scored."""
    split = trial.split(trial.labelled_per_class(1), trial.pairs(0))
    learner.classify(split)
    person = Person(trial.classes, split.labels.copy())
    for spent, predicted in person.check_groups(
        learner.estimator, seconds, np.flatnonzero(trial.taught)
    ):
        yield spent, score(predicted, trial.classes, split)


def random_scores(
    learner: Learner, trial: Trial, counts: Sequence[int]
) -> Iterator[tuple[int, Score]]:
    for count in sorted(counts):
        split = trial.split(trial.labelled_per_class(1), trial.pairs(count))
        yield count, score(learner.classify(split), trial.classes, split)
