"""Tags instead of classes, from the same rows, the same evidence and the same graph."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from cssc.catalog.evidence import Evidence
from cssc.features.matrix import Features
from cssc.features.names import NameScores
from cssc.run.classifier import Classifier
from cssc.run.dataset import Dataset
from cssc.run.fitting import fit_tags
from cssc.run.judge import Frozen, Judgement
from cssc.solvers.tags import Tagging
from cssc.support.arrays import Array, Indices, Mask
from cssc.verdicts.deciding import tags_of
from cssc.verdicts.predictions import Predictions


def classifier_for(
    dataset: Dataset, features: Features, scores: NameScores | None, is_open: bool = False
) -> Classifier:
    return (Tagger if dataset.has_tags else Classifier)(dataset, features, scores, is_open)


class Tagger(Classifier):
    def suggest_pairs(self, count: int, askable: Mask) -> list[list[int]]:
        return []

    def suggest_group(self, size: int, askable: Mask) -> tuple[int, Indices]:
        return self._tagging.suggest_group(
            size, np.pad(askable, (0, len(self._keys) - len(askable)))
        )

    def probabilities(self, found: Predictions) -> tuple[list[str], Array]:
        return found.classes, self._chances[found.leaders(self._twins)]

    def _fit(self, said: Evidence, thresholds: Mapping[str, float]) -> Judgement:
        names, answers = fit_tags(self._tagging, len(self._keys), said)
        paths, chances = [*self._features.catalog.ids], self._tagging.chances
        tables = chances[: len(paths)], answers[: len(paths)]
        return Judgement(tags_of(*tables, paths, names, thresholds), chances)

    def _frozen(self, kept: Indices) -> Frozen:
        return Frozen.of(self.model, self._tagging, kept)

    @cached_property
    def _tagging(self) -> Tagging:
        return Tagging(self.model, self._values, self._links)

    def _strangeness(self, probabilities: Array) -> Array:
        return np.asarray(np.prod(1 - probabilities, axis=1))

    def _all_evidence(self, evidence: Evidence) -> Evidence:
        return replace(super()._all_evidence(evidence), pairs=[])
