"""What follows from the steps besides labels and pairs. All that has a name follows a rename."""

from collections import defaultdict
from typing import Any

from cssc.answers.locating import Locator
from cssc.answers.steps import Step

_NO_ANSWERS = frozenset(
    ("skip", "skip group", "look", "named", "threshold", "measure", "give up", "start proof")
)
_OF_MEASURES = frozenset(("measure", "check", "give up", "start proof", "prove", "rename", "merge"))


class Journal:
    def __init__(self, locator: Locator, reviewer: str) -> None:
        self._locator, self._reviewer = locator, reviewer
        self.undoable: list[Step] = []
        """Those of this results folder. Another review may be going on beside it."""
        self.n_answers = 0
        self.skipped: set[str] = set()
        self.looked_at: set[str] = set()
        self.asked: set[int] = set()
        """The rows that the model chose to ask about, and that were answered for."""
        self.kept: set[tuple[str, str]] = set()
        """The suspect labels that the person stands by: each path, and its class."""
        self.searches: dict[str, list[list[str]]] = defaultdict(list)
        """By class, the paths of each page."""
        self._thresholds: tuple[dict[str, float], ...] = {}, {}
        """Those of other results folders, and this one's."""
        self.of_measures: list[Step] = []
        """Those from which the measurements and the proofs follow."""
        self.is_naming = False
        """Whether it began with too few classes, and has not been told that all are named."""

    @property
    def thresholds(self) -> dict[str, float]:
        return self._thresholds[0] | self._thresholds[1]

    def is_ours(self, step: Step) -> bool:
        return step.by == self._reviewer != ""

    def advance(self, step: Step) -> None:
        kind, find = step.kind, self._locator.find
        if self.is_ours(step) and not step.is_imported:
            self.undoable.append(step)
            self.n_answers += kind not in _NO_ANSWERS
        self.is_naming = kind != "named" and (self.is_naming or step.is_naming)
        if kind == "label":
            return
        if step.aside:
            self.skipped.update(find(step.items[number]).path for number in step.aside)
        if kind in _OF_MEASURES:
            self.of_measures.append(step)
        if kind in ("group", "find", "prove", "pair"):
            for item in step.items[:1] if kind == "pair" else step.items:
                self.asked.update(find(item).rows)
        elif kind == "overview":
            # Those that were named there are a fair sample of their class.
            self.asked.update(row for n in step.unticked for row in find(step.items[n]).rows)
        if kind in ("find", "prove") and step.items:
            self.searches[step.name].append(self.paths_of(step))
        elif kind == "look":
            self.looked_at.update(self.paths_of(step))
        elif kind == "keep":
            self.kept.update((path, step.name) for path in self.paths_of(step))
        elif kind == "threshold":
            self._thresholds[self.is_ours(step)][step.name] = step.threshold
        elif kind in ("rename", "merge"):
            self._rename(step.name, step.new_name, kind == "merge")

    def paths_of(self, step: Step) -> list[str]:
        """The present ones of the items that it showed."""
        return [self._locator.find(item).path for item in step.shown]

    def _rename(self, old: str, new: str, is_merge: bool) -> None:
        """A class that takes another in keeps its threshold, and the other's search ends."""
        self.kept = {(path, new if name == old else name) for path, name in self.kept}
        self._hand_on(self.searches, old, new, is_merge)
        for thresholds in self._thresholds:
            self._hand_on(thresholds, old, new, is_merge)

    @staticmethod
    def _hand_on(by_name: dict[str, Any], old: str, new: str, is_merge: bool) -> None:
        kept = by_name.pop(old, None)
        if not is_merge:
            by_name.pop(new, None)
            by_name.update({new: kept} if kept else {})
