"""Accuracy as a person measured it, on a uniform sample whose size was fixed beforehand."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from cssc.catalog.names import is_other, joined
from cssc.catalog.table import Catalog
from cssc.tables.overruled import n_moved
from cssc.verdicts.predictions import Predictions

NO_CHECKS = "no checks"
TAIL = 0.025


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


def classes_by_content(result: Predictions, catalog: Catalog) -> dict[str, str]:
    labels = (
        map(result.class_name, result.predicted)
        if result.tags is None
        else (joined(result.classes[own.number] for own in said) for said in result.tags)
    )
    return {
        key or own: "" if is_other(label) else label
        for key, own, label in zip(catalog.keys, catalog.ids, labels, strict=True)
    }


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

    @classmethod
    def draw(
        cls, result: Predictions, catalog: Catalog, size: int, rng: random.Random
    ) -> "Measurement":
        """Like classes come together, which makes them quicker to check."""
        predicted = [(path, label) for path, label, _, source in result.rows() if source != "given"]
        sample = sorted(
            rng.sample(predicted, min(size, len(predicted))), key=lambda own: (not own[1], own[1])
        )
        return cls(classes_by_content(result, catalog), len(predicted), sample, str(date.today()))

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

    def since(self, classes: Mapping[str, str]) -> str:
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


def latest_of(
    measurements: Sequence[Measurement], classes: Mapping[str, str]
) -> Measurement | None:
    """The last finished one, unless that was of quite other items."""
    finished = (own for own in reversed(measurements) if own.is_finished)
    return next((own for own in finished if not own.classes.keys().isdisjoint(classes)), None)


def describe_latest(
    measurements: Sequence[Measurement], classes: Mapping[str, str]
) -> dict[str, str] | None:
    if not (own := latest_of(measurements, classes)):
        return None
    return {"headline": own.headline(), "method": own.method(), "since": own.since(classes)}
