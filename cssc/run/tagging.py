"""Tags instead of classes, from the same rows, the same evidence and the same graph."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from cssc.catalog.evidence import Evidence
from cssc.catalog.names import is_other
from cssc.features.matrix import Features
from cssc.features.names import NameScores
from cssc.features.sorter import Sorter
from cssc.run.classifier import Classifier
from cssc.run.dataset import Dataset
from cssc.solvers.tags import Tagging
from cssc.support.arrays import Array, Indices, Mask
from cssc.verdicts.deciding import tags_of
from cssc.verdicts.predictions import Predictions


def classifier_for(
    dataset: Dataset, features: Features, scores: NameScores | None, is_open: bool = False
) -> Classifier:
    return (Tagger if dataset.has_tags else Classifier)(dataset, features, scores, is_open)


class Tagger(Classifier):
    def solve(self, evidence: Evidence, thresholds: Mapping[str, float]) -> Predictions:
        said = self._all_evidence(evidence)
        names, answers = said.encoded_tags(len(self._keys))
        asked = sorted(said.asked & said.labels.keys())
        chances = self._tagging.fit(answers, asked).chances
        paths = [*self._features.catalog.ids]
        tables = chances[: len(paths)], answers[: len(paths)]
        return self._for_items(tags_of(*tables, paths, names, self._moved(thresholds)), said)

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
        return replace(super()._all_evidence(own), pairs=[])

    def _add(self, sorter: Sorter) -> Evidence:
        """A sorter's classes say nothing against other tags."""
        said = super()._add(sorter)
        labels = said.labels.items()
        tags = {
            row: label._replace(scope="some") for row, label in labels if not is_other(label.name)
        }
        return said if sorter.has_tags else replace(said, labels=tags)
