"""Accuracy as a person measured it, on a uniform sample whose size was fixed beforehand."""

import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from cssc.catalog.names import is_other, joined, n_moved
from cssc.catalog.spans import file_of
from cssc.verdicts.rows import Rows

NO_CHECKS = "no checks"
TAIL = 0.025
KEY_LETTERS = 12


def checks_to_show(accuracy: float) -> int:
    """The fewest with which the interval starts there, if none is wrong."""
    return math.ceil(math.log(TAIL) / math.log(accuracy))


def interval(n_right: int, n_checked: int, n_items: int, tail: float = TAIL) -> tuple[float, float]:
    """Clopper and Pearson's, at 95%. When every item was checked, there is no doubt."""
    from scipy.special import betaincinv  # Slow to import.

    if n_checked == n_items:
        return n_right / n_items, n_right / n_items
    n_wrong = n_checked - n_right
    low = betaincinv(n_right, n_wrong + 1, tail) if n_right else 0
    return float(low), float(betaincinv(n_right + 1, n_wrong, 1 - tail) if n_wrong else 1)


def classes_by_content(rows: Rows) -> dict[str, str]:
    """By the start of each key, since a sample's step holds them all."""
    result = rows.predictions
    labels = (
        map(result.class_name, result.predicted)
        if result.tags is None
        else (joined(result.classes[tag.number] for tag in said) for said in result.tags)
    )
    return {
        key[:KEY_LETTERS] or path: "" if is_other(label) else label
        for key, path, label in zip(rows.catalog.keys, result.paths, labels, strict=True)
    }


def as_lines(classes: Mapping[str, str]) -> dict[str, str]:
    members = defaultdict(list)
    for key, name in classes.items():
        members[name].append(key)
    return {name: "\n".join(keys) for name, keys in members.items()}


def from_lines(members: Mapping[str, str]) -> dict[str, str]:
    return {key: name for name, keys in members.items() for key in keys.split("\n")}


@dataclass
class Measurement:
    classes: dict[str, str]
    """Every item's, by content, when the sample was drawn."""
    n_predicted: int
    sample: list[tuple[str, str]]
    """Paths, each with the class that is being checked."""
    date: str
    right: list[bool] = field(default_factory=list)
    """For those that are checked so far."""
    is_given_up: bool = False
    tag: str = ""
    """Empty if it is of classes."""
    n_tagged: int = 0
    """The predictions that have the tag."""
    id: str = ""
    is_ours: bool = True
    """Whether it was made with this results folder."""

    @classmethod
    def draw(cls, rows: Rows, size: int, rng: random.Random) -> "Measurement":
        """Like classes come together, which makes them quicker to check."""
        predicted = [row[:2] for row in rows.predictions.rows() if row[3] != "given"]
        sample = rng.sample(predicted, min(size, len(predicted)))
        sample.sort(key=lambda drawn: (not drawn[1], drawn[1]))
        return cls(classes_by_content(rows), len(predicted), sample, str(date.today()))

    def rename(self, old: str, new: str, is_merge: bool) -> None:
        """A merge changes the result, which `since` then says."""
        self.sample = [(path, new if name == old else name) for path, name in self.sample]
        if not is_merge:
            self.tag = new if self.tag == old else self.tag
            self.classes = {key: new if name == old else name for key, name in self.classes.items()}

    def rows_in(self, rows: Rows) -> Rows:
        """A sample that was drawn from windows stays one of windows."""
        return rows.windows if any(file_of(path) != path for path, _ in self.sample) else rows

    @property
    def is_finished(self) -> bool:
        return len(self.right) == len(self.sample)

    def bounds(self) -> tuple[float, float]:
        return interval(sum(self.right), len(self.sample), self.n_predicted)

    def headline(self) -> str:
        """Rounded outwards."""
        low, high = self.bounds()
        if low == high:
            return f"{math.floor(1000 * low) / 10:g}% are right"
        low, high = math.floor(1000 * low) / 10, math.ceil(1000 * high) / 10
        return f"Between {low:g}% and {high:g}% are right"

    def method(self) -> str:
        whole = len(self.sample) == self.n_predicted
        checked = "all" if whole else f"a random {len(self.sample):,} of the"
        return (
            f"Measured on {self.date}: {checked} {self.n_predicted:,} predictions were checked, "
            f"and {self.right.count(False)} found wrong."
            + ("" if whole else " The interval has 95% confidence.")
        )

    def present_classes(self, rows: Rows) -> Mapping[str, str]:
        return classes_by_content(self.rows_in(rows))

    def is_about(self, rows: Rows) -> bool:
        """Another results folder's is only about the very same result."""
        classes = self.present_classes(rows)
        if self.is_ours:
            return not self.classes.keys().isdisjoint(classes)
        return self.classes.keys() == classes.keys() and not n_moved(self.classes, classes)

    def since(self, rows: Rows) -> str:
        classes = self.present_classes(rows)
        n_changed, n_new = n_moved(self.classes, classes), len(classes.keys() - self.classes.keys())
        n_gone = len(self.classes.keys() - classes.keys())
        counts = {"in another class": n_changed, "new": n_new, "gone": n_gone}
        changes = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return (
            f"The result has changed since: {changes}."
            if changes
            else "The result has not changed since."
        )


def as_range(low: float, high: float) -> str:
    """Rounded outwards."""
    low, high = math.floor(100 * low + 1e-9), math.ceil(100 * high - 1e-9)
    return f"{low}%" if low == high else f"{low}% to {high}%"


def latest_of(measurements: Sequence[Measurement], rows: Rows) -> Measurement | None:
    """The last finished one, unless that was of another result."""
    finished = (earlier for earlier in reversed(measurements) if earlier.is_finished)
    return next((earlier for earlier in finished if earlier.is_about(rows)), None)


def describe_latest(measurements: Sequence[Measurement], rows: Rows) -> dict[str, str] | None:
    if not (latest := latest_of(measurements, rows)):
        return None
    return {"headline": latest.headline(), "method": latest.method(), "since": latest.since(rows)}
