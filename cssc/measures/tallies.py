"""Counting right and wrong, for Measure, for `cssc score` and for the curves."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cssc.measures.measurement import NO_CHECKS, as_range, interval

NO_NAMED_CLASS = "other"


class Share(NamedTuple):
    n_right: int
    n_wrong: int
    n_unclear: int = 0
    """They lower the bottom of its interval."""

    @property
    def value(self) -> float | None:
        return self.n_right / (self.n_right + self.n_wrong) if self.n_right + self.n_wrong else None

    def bounds(self, is_whole: bool = False) -> tuple[float, float]:
        """If the checks are the `whole`, and no sample of more, chance leaves no doubt."""
        n_known = self.n_right + self.n_wrong
        most = n_known + self.n_unclear
        low = interval(self.n_right, most, most if is_whole else 0)[0]
        return low, interval(self.n_right, n_known, n_known if is_whole else 0)[1]

    def in_words(self, is_whole: bool = False) -> str:
        if self.value is None:
            return NO_CHECKS
        unclear = f", and {self.n_unclear} unclear" if self.n_unclear else ""
        counts = f"{self.n_right} of {self.n_right + self.n_wrong}{unclear}"
        return f"{as_range(*self.bounds(is_whole))} ({counts})"


@dataclass
class Tally:
    right: Counter[str] = field(default_factory=Counter)
    wrong: Counter[str] = field(default_factory=Counter)
    """Both by the predicted name."""
    missed: Counter[str] = field(default_factory=Counter)
    """By the true name."""
    unclear: Counter[str] = field(default_factory=Counter)
    """The wrong ones whose true class is not known, by the predicted name."""

    def add(self, truth: Set[str], predicted: Set[str]) -> None:
        """An item's class, or its tags."""
        self.right.update(truth & predicted)
        self.wrong.update(predicted - truth)
        self.missed.update(truth - predicted)

    def add_unclear(self, predicted: str) -> None:
        self.wrong[predicted] += 1
        self.unclear[predicted] += 1

    def precision(self, name: str) -> Share:
        return Share(self.right[name], self.wrong[name])

    def recall(self, name: str) -> Share:
        return Share(self.right[name], self.missed[name], self.unclear.total() - self.unclear[name])


class Confusion(Counter[tuple[str, str]]):
    """By the true name and the predicted one."""

    def add(self, truth: Set[str], predicted: Set[str]) -> None:
        """A tag that was missed counts under each that came instead."""
        wrong, missed = predicted - truth, truth - predicted
        self.update((name, name) for name in truth & predicted)
        if wrong or missed or not truth:
            rows, columns = missed or {NO_NAMED_CLASS}, wrong or {NO_NAMED_CLASS}
            self.update((row, column) for row in rows for column in columns)

    def names(self, classes: Iterable[str]) -> tuple[list[str], list[str]]:
        """The true ones and the predicted ones. The classes come first, in both."""
        named = [name for name in classes if name != NO_NAMED_CLASS]
        rest = (sorted({key[axis] for key in self} - {*named}, key=_other_last) for axis in (0, 1))
        rows, columns = ([*named, *more] for more in rest)
        return rows, columns

    def rows(self, true_names: Sequence[str], predicted_names: Sequence[str]) -> list[list[Any]]:
        return [[row, *(self[row, column] for column in predicted_names)] for row in true_names]


def _other_last(name: str) -> tuple[bool, str]:
    return name == NO_NAMED_CLASS, name
