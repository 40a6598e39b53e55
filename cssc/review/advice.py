"""What the solver makes of the answers so far: the result, and what to ask next."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cssc.catalog.evidence import Evidence
from cssc.review.feed import Stage
from cssc.run.classes import can_solve, class_counts
from cssc.run.classifier import Classifier, rows_for
from cssc.run.dataset import Dataset
from cssc.run.tagging import classifier_for
from cssc.solvers.geometry import Geometry
from cssc.solvers.search import Search
from cssc.support.arrays import UNLABELLED, Indices, Mask
from cssc.verdicts.predictions import Predictions
from cssc.verdicts.rows import Rows

GROUP_SIZE = 24
_N_GROUPS, _N_PAIRS = 8, 12
_BURST_REACH = 2


@dataclass(frozen=True)
class Group:
    label: str
    """Empty for items that look alike and match no class."""
    paths: tuple[str, ...]


class NamedGroup(NamedTuple):
    label: str
    ticked: Sequence[str]
    unticked: Sequence[str]


@dataclass(frozen=True)
class Advice:
    """It has several questions of each kind, since a person may be quicker than the solver."""

    stage: Stage
    rows: Rows
    asked: Predictions
    """The one behind the questions. While a closed set's classes are being named, it is open."""
    groups: list[Group]
    pairs: list[tuple[str, str]]
    classifier: Classifier
    """Only for what depends on no fit, since the solver's thread goes on with it."""
    search: Search
    geometry: Geometry
    """Its rows include those of a sorter and of the names."""

    @cached_property
    def look_alikes(self) -> list[list[int]]:
        """The groups of the items that have no class, with those that were called `other`."""
        return self.classifier.with_groups(self.asked, self.geometry, with_given=True).groups()

    @property
    def result(self) -> Predictions:
        """By the solver's rows."""
        return self.rows.windows.predictions


class Advisor:
    def __init__(self, dataset: Dataset, stage: Stage) -> None:
        self.stage, self._dataset = stage, dataset
        self._paths = stage.features.catalog.ids
        self._classifiers: dict[bool, Classifier] = {}

    def advise(
        self,
        evidence: Evidence,
        thresholds: Mapping[str, float],
        skipped: Set[str],
        on_screen: Set[str],
        explores: bool,
    ) -> Advice:
        """The result is the one that Finish writes.

        Only an open set proposes classes that have no name yet, so one asks if it `explores`.
        """
        dataset, features = self._dataset, self.stage.features
        given = {name: 1 for row, name in evidence.names.items() if name and row in features.places}
        is_closed = dataset.options.closed and can_solve(dataset, class_counts(dataset, given))
        asking, deciding = self._classifier(is_closed and not explores), self._classifier(is_closed)
        asked = asking.solve(evidence, thresholds)
        result = asked if deciding is asking else deciding.solve(evidence, thresholds)
        if features.catalog.is_by_file and features.catalog.has_windows:
            result = deciding.completed(result)
        questions = self._questions(asking, asked, skipped, on_screen)
        return Advice(
            self.stage,
            rows_for(features, result, evidence),
            asked,
            *questions,
            asking,
            asking.model.search(),
            asking.model.geometry,
        )

    def _classifier(self, closed: bool) -> Classifier:
        if closed not in self._classifiers:
            made = classifier_for(self._dataset, self.stage.features, self.stage.scores, not closed)
            self._classifiers[closed] = made
        return self._classifiers[closed]

    def _questions(
        self, classifier: Classifier, result: Predictions, skipped: Set[str], on_screen: Set[str]
    ) -> tuple[list[Group], list[tuple[str, str]]]:
        paths, groups, model = self._paths, list[Group](), classifier.fitted()
        askable = np.array([path not in skipped for path in paths])
        askable[classifier.followers(result)] = False
        # An example from the sorter or the names cannot be shown, so an item stands in for it.
        examples = {result.predicted[row]: row for row, given in enumerate(result.given) if given}
        asked = classifier.suggest_pairs(_N_PAIRS, askable)
        shown = (
            (a, b if b < len(paths) else examples.get(model.transduction_[b])) for a, b in asked
        )
        pairs = [(paths[a], paths[b]) for a, b in shown if b is not None]
        askable &= [path not in on_screen for path in paths]
        for _ in range(_N_GROUPS):
            number, rows = classifier.suggest_group(GROUP_SIZE, askable)
            if not len(rows):
                break
            label = "" if number == UNLABELLED else result.classes[number]
            if label and number not in examples and result.tags is None:
                # The solver hears "not this class" only beside an example, so those come first.
                if any(group.label == label for group in groups):
                    askable[rows] = False
                    continue
                members = np.flatnonzero(askable & (np.array(result.predicted) == number))
                surest = members[np.argsort(np.array(result.confidence)[members])[::-1]]
                rows = surest[: model.tuning.naming_size] if len(members) else rows
            rows = self._in_bursts(rows.tolist(), askable, result)
            groups.append(Group(label, tuple(paths[row] for row in rows)))
            askable[rows] = False
        return groups, pairs

    def _in_bursts(self, rows: list[int], askable: Mask, result: Predictions) -> Indices:
        """Each with the frames of its burst beside it, which are quick to check together.

        Only those with its class come, or the one frame with an animal would be ticked as empty.
        """
        together: dict[int, None] = {}
        for row in rows:
            burst = self.stage.bursts.get(row, [row])
            place = burst.index(row)
            near = burst[max(place - _BURST_REACH, 0) : place + _BURST_REACH + 1]
            mates = [
                mate
                for mate in near
                if mate in rows
                or (
                    askable[mate]
                    and not result.given[mate]
                    and result.predicted[mate] == result.predicted[row]
                )
            ]
            if len(together | dict.fromkeys(mates)) <= GROUP_SIZE:
                together |= dict.fromkeys(mates)
        return np.array(list(together))
