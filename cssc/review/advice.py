"""What the solver makes of the answers so far: the result, and what to ask next."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cssc.arrays import UNLABELLED
from cssc.datasets.answers import Answers
from cssc.pipeline.classifier import Classifier
from cssc.pipeline.dataset import Dataset
from cssc.reports.measurement import classes_by_content
from cssc.reports.result import Result
from cssc.review.feed import Stage
from cssc.solvers.groups import NAMING_SIZE

GROUP_SIZE = 24
_N_GROUPS, _N_PAIRS = 8, 12


@dataclass(frozen=True)
class Group:
    label: str
    """Empty for items that look alike and match no class."""
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Advice:
    """It has several questions of each kind, since a person may be quicker than the solver."""

    stage: Stage
    result: Result
    groups: list[Group]
    pairs: list[tuple[str, str]]
    n_doubtful: int

    @cached_property
    def rows(self) -> dict[str, int]:
        return {path: row for row, path in enumerate(self.result.paths)}

    @cached_property
    def classes(self) -> dict[str, str]:
        return classes_by_content(self.result, self.stage.ready)


class Advisor:
    def __init__(self, dataset: Dataset, stage: Stage, closed: bool) -> None:
        self.stage, self.closed, self._doubt_below = stage, closed, dataset.doubt_below
        self._classifier = Classifier(
            stage.ready, stage.features, stage.blocks, dataset.taught, closed, stage.scores
        )
        self._paths = [item.path for item in stage.ready]

    def advise(self, answers: Answers, skipped: Set[str], on_screen: Set[str]) -> Advice:
        result, paths = self._classifier.solve(answers.among(self._paths)), self._paths
        model, groups = self._classifier.model, list[Group]()
        askable = np.array([path not in skipped for path in paths])
        # An example from the sorter or the names cannot be shown, so an item stands in for it.
        examples = {result.predicted[row]: row for row, given in enumerate(result.given) if given}
        asked = model.suggest_pairs(_N_PAIRS, np.flatnonzero(askable)).tolist()
        shown = (
            (a, b if b < len(paths) else examples.get(model.transduction_[b])) for a, b in asked
        )
        pairs = [(paths[a], paths[b]) for a, b in shown if b is not None]
        askable &= [path not in on_screen for path in paths]
        for _ in range(_N_GROUPS):
            number, rows = model.suggest_group(GROUP_SIZE, np.flatnonzero(askable))
            if not len(rows):
                break
            label = "" if number == UNLABELLED else result.classes[number]
            if label and number not in examples:
                # "Not this class" can only be said against an example, so those come first.
                if any(group.label == label for group in groups):
                    askable[rows] = False
                    continue
                members = np.flatnonzero(askable & (np.array(result.predicted) == number))
                surest = members[np.argsort(np.array(result.confidence)[members])[::-1]]
                rows = surest[:NAMING_SIZE] if len(members) else rows
            groups.append(Group(label, tuple(paths[row] for row in rows)))
            askable[rows] = False
        return Advice(self.stage, result, groups, pairs, len(result.doubtful(self._doubt_below)))
