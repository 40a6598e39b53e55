"""Accuracy over grids of labels and pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cssc.research.experiments.learner import Learner
from cssc.research.experiments.splits import Split, Trial
from cssc.support.arrays import Indices, Mask

COLUMNS = ("method", "labels", "pairs", "trial", "accuracy", "accuracy_unpaired")


class Score(NamedTuple):
    """Accuracies among the rows that are scored; None where there is no such row."""

    overall: float | None
    unpaired: float | None
    paired: float | None
    n_unpaired: int
    confusion: Indices
    """Counts by true and by predicted class. The last column is for no class."""


@dataclass(frozen=True)
class Grid:
    labels: list[int]
    pairs: list[int]
    pairs_at: int = 0
    """The number of labels at which the pairs are varied; 0 stands for the smallest."""

    @property
    def labels_with_pairs(self) -> int:
        return self.pairs_at or self.labels[0]

    @classmethod
    def suited_to(
        cls,
        classes: Indices,
        labels: Sequence[int] = (),
        pairs: Sequence[int] = (),
        pairs_at: int = 0,
    ) -> "Grid":
        """The given values that the data can meet, or a grid of its own."""
        n_items, n_classes = len(classes), len(np.unique(classes))
        own_labels = [
            k * n_classes for k in (1, 2, 5, 10, 20) if k == 1 or k * n_classes <= 0.6 * n_items
        ]
        step = int(float(f"{n_items / 2:.1g}"))
        labels = [count for count in labels if n_classes <= count < n_items] or own_labels
        pairs = [
            count
            for count in pairs or (step, 2 * step, 4 * step)
            if count <= n_items * (n_items - 1) // 2
        ]
        if n_classes <= pairs_at < n_items:
            return cls(sorted({*labels, pairs_at}), sorted({0, *pairs}), pairs_at)
        return cls(sorted(set(labels)), sorted({0, *pairs}))


def score(
    predicted: Indices, classes: Indices, split: Split, unpaired: Mask | None = None
) -> Score:
    paired = np.isin(np.arange(len(classes)), split.pairs)
    hidden, right = split.scored, predicted == classes
    subsets = hidden, hidden & (~paired if unpaired is None else unpaired), hidden & paired
    overall, without_pairs, with_pairs = (
        round(float(right[rows].mean()), 6) if rows.any() else None for rows in subsets
    )
    confusion = np.zeros((classes.max() + 1, classes.max() + 2), int)
    np.add.at(confusion, (classes[hidden], predicted[hidden].astype(int)), 1)
    return Score(overall, without_pairs, with_pairs, int(subsets[1].sum()), confusion)


def curve_scores(learner: Learner, trial: Trial, grid: Grid) -> Iterator[tuple[int, int, Score]]:
    """The numbers of labels and of pairs, and the score, for each point of the two curves."""
    for n_labels in grid.labels:
        for n_pairs in grid.pairs if n_labels == grid.labels_with_pairs else [0]:
            split = trial.split(trial.labelled(n_labels), trial.pairs(n_pairs))
            if n_pairs == 0 or learner.uses_pairs:
                predicted = learner.classify(split)
            yield n_labels, n_pairs, score(predicted, trial.classes, split)


def kept_out_scores(learner: Learner, trial: Trial, grid: Grid) -> Iterator[tuple[int, int, Score]]:
    """The curve over pairs, with `unpaired` the same fifth of the rows at every point."""
    kept_out = trial.kept_out()
    for n_pairs in grid.pairs:
        split = trial.split(
            trial.labelled(grid.labels_with_pairs), trial.pairs(n_pairs, among=~kept_out)
        )
        yield (
            grid.labels_with_pairs,
            n_pairs,
            score(learner.classify(split), trial.classes, split, kept_out),
        )
