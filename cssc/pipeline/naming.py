"""Class names as soft evidence: they label copies of some rows, and never the items themselves."""

from collections.abc import Sequence

import numpy as np

from cssc.arrays import Array
from cssc.datasets.answers import Answers
from cssc.datasets.items import Item
from cssc.datasets.lookup import spelt_as
from cssc.features.names import NameScores
from cssc.solvers.hints import STRANGER, Hints


class NamedCopies:
    def __init__(self, scores: NameScores, items: Sequence[Item], features: Array) -> None:
        row_of = {item.key: row for row, item in enumerate(items)}
        present = [place for place, key in enumerate(scores.keys) if key in row_of]
        self.rows = [row_of[scores.keys[place]] for place in present]
        """Of the items that are copied."""
        self._names, self._features = scores.names, features
        self._paths = {item.path: row for row, item in enumerate(items)}
        self._hints = Hints(features[self.rows], np.array(scores.log_odds)[present])

    def labels(self, answers: Answers) -> list[str | None]:
        """For each copy a class, "" for none, or None for a stranger.

        An item about which the person has said anything gives no hint.
        """
        names = spelt_as(list(answers.class_counts), self._names)
        classes = [*names, *(own for own in answers.class_counts if own not in names)]
        given = {
            self._paths[p]: classes.index(own)
            for p, own in answers.labels.items()
            if p in self._paths
        }
        found = self._hints.classes(
            self._features[list(given)], np.array(list(given.values()), int), len(classes)
        )
        answered = {*given, *(self._paths.get(path) for pair in answers.pairs for path in pair[:2])}
        return [
            "" if row in answered else None if number == STRANGER else [*classes, ""][number]
            for row, number in zip(self.rows, found.tolist(), strict=True)
        ]
