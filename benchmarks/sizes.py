"""Accuracy as the data grows, on either side of the size at which the neighbour search changes."""

from pathlib import Path

import numpy as np

from benchmarks.data import fashion_features
from cssc import BeliefCSSC
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.splits import Trial
from cssc.research.tables import markdown_table
from cssc.support.arrays import Array, Indices

SIZES = (2000, 5000, 10_000, 10_001, 20_000, 70_000)
N_TRIALS = 10


def scores(X: Array, classes: Indices) -> list[str]:
    """The same rows are labelled and scored at every size: those of the smallest."""
    learner, cells = Learner(BeliefCSSC(), X), []
    for per_class in (5, 25):
        results = []
        for number in range(N_TRIALS):
            labelled = Trial(classes[: SIZES[0]], 0, number).labelled_per_class(per_class)
            split = Trial(classes, 0, number).split(labelled, np.empty((0, 2), np.intp))
            right = (learner.classify(split) == classes)[split.labels < 0]
            results.append(
                (right[: SIZES[0] - len(labelled)].mean(), 1 - learner.estimator.expected_error_)
            )
        cells.append("{:.3f} / {:.3f}".format(*np.mean(results, axis=0)))
    return cells


def run(_data: Path) -> str:
    X, classes = fashion_features()
    rows = [[f"{size:,}", *scores(X[:size], classes[:size])] for size in SIZES]
    return markdown_table(
        ["Rows", "5 labels a class: accuracy / expected", "25 labels a class"], rows
    )
