"""Class names as soft evidence: they label copies of some rows, and never the items themselves."""

import numpy as np

from cssc.catalog.evidence import Evidence
from cssc.catalog.labels import Label, Origin, Scope
from cssc.catalog.lookup import spelt_as
from cssc.features.matrix import Features
from cssc.features.names import NameScores
from cssc.solvers.hints import STRANGER, Hints


class NamedCopies:
    def __init__(self, scores: NameScores, features: Features, first_row: int) -> None:
        """The copies are to stand from `first_row` on."""
        row_of = {key: row for row, key in enumerate(features.catalog.keys)}
        present = [place for place, key in enumerate(scores.keys) if key in row_of]
        self.rows = [row_of[scores.keys[place]] for place in present]
        """Of the items that are copied."""
        self._names, self._values, self._first_row = scores.names, features.values, first_row
        self._hints = Hints(features.values[self.rows], np.array(scores.log_odds)[present])

    def evidence(self, said: Evidence, has_tags: bool) -> Evidence:
        """An item about which the person has said anything gives no hint."""
        scope: Scope = "some" if has_tags else "class"
        names = spelt_as(list(said.class_counts), self._names)
        classes = [*names, *(name for name in said.class_counts if name not in names)]
        given = {
            r: classes.index(label.tags[0])
            for r, label in said.labels.items()
            if r < len(self._values) and label.name
        }
        numbers = np.array(list(given.values()), int)
        found = self._hints.classes(self._values[list(given)], numbers, len(classes)).tolist()
        answered = {*said.labels, *(row for pair in said.pairs for row in pair[:2])}
        copies = enumerate(zip(self.rows, found, strict=True), self._first_row)
        hinted = {copy: number for copy, (row, number) in copies if row not in answered}
        labels = {
            r: Label.of(classes[n], Origin("name"), scope) for r, n in hinted.items() if n >= 0
        }
        return Evidence(labels, strangers=[row for row, n in hinted.items() if n == STRANGER])
