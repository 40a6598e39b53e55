"""Tags instead of classes, from the same rows, the same evidence and the same graph."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from cssc.arrays import Array, Indices, Mask
from cssc.catalog.evidence import Evidence, Label
from cssc.catalog.names import is_other
from cssc.features.matrix import Features
from cssc.features.names import NameScores
from cssc.features.sorter import Sorter
from cssc.run.classifier import Classifier
from cssc.run.dataset import Dataset
from cssc.solvers.tags import Tagging
from cssc.verdicts.deciding import tags_of
from cssc.verdicts.predictions import Predictions


def classifier_for(
    dataset: Dataset, features: Features, scores: NameScores | None, is_open: bool = False
) -> Classifier:
    return (Tagger if dataset.has_tags else Classifier)(dataset, features, scores, is_open)


class Tagger(Classifier):
    def solve(self, evidence: Evidence) -> Predictions:
        said = self._all_evidence(evidence)
        names, answers = said.encoded_tags(len(self._keys))
        asked = [row for row, own in said.labels.items() if own.origin.kind == "question"]
        chances = self._tagging.fit(answers, asked).chances
        paths, thresholds = [*self._features.catalog.ids], self._dataset.thresholds()
        tables = chances[: len(paths)], answers[: len(paths)]
        return self._for_items(tags_of(*tables, paths, names, thresholds), evidence)

    def suggest_pairs(self, count: int, askable: Mask) -> list[list[int]]:
        return []

    def suggest_group(self, size: int, askable: Mask) -> tuple[int, Indices]:
        return self._tagging.suggest_group(
            size, np.pad(askable, (0, len(self._keys) - len(askable)))
        )

    def probabilities(self, found: Predictions) -> tuple[list[str], Array]:
        return found.classes, self._tagging.chances[found.leaders(self._twins)]

    @cached_property
    def _tagging(self) -> Tagging:
        return Tagging(self.model, self._values, self._links)

    def _strangeness(self, probabilities: Array) -> Array:
        return np.asarray(np.prod(1 - probabilities, axis=1))

    def _all_evidence(self, own: Evidence) -> Evidence:
        said = super()._all_evidence(own)
        return replace(said, labels=said.labels | _as_tags(said, "name"), pairs=[])

    def _add(self, sorter: Sorter) -> Evidence:
        said = super()._add(sorter)
        return said if sorter.has_tags else replace(said, labels=_as_tags(said, "sorter"))


def _as_tags(said: Evidence, origin: str) -> dict[int, Label]:
    """The classes that come from there. They say nothing against other tags."""
    labels = ((row, own) for row, own in said.labels.items() if own.origin.kind == origin)
    return {row: own._replace(lacks=frozenset()) for row, own in labels if not is_other(own.name)}
