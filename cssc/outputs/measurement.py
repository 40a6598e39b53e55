"""Accuracy as a person measured it, on a uniform sample whose size was fixed beforehand."""

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from cssc.answers.overruled import n_moved
from cssc.catalog.names import is_other, joined, tags_in
from cssc.catalog.table import Catalog
from cssc.files import OWN_FOLDER, read_json, write_json
from cssc.outputs.predictions import Predictions

MEASUREMENTS = Path(OWN_FOLDER, "measurements.json")
NO_CHECKS = "no checks"
_TAIL = 0.025


def checks_to_show(accuracy: float) -> int:
    """The fewest with which the interval starts there, if none is wrong."""
    return math.ceil(math.log(_TAIL) / math.log(accuracy))


def interval(
    n_right: int, n_checked: int, n_items: int, tail: float = _TAIL
) -> tuple[float, float]:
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


@dataclass
class TagMeasurement(Measurement):
    """Half of its sample has the tag and half has not, so that a rare tag is checked too."""

    n_tagged: int = 0
    """Among the predictions."""

    @classmethod
    def draw_for(
        cls,
        tag: str,
        result: Predictions,
        catalog: Catalog,
        rows: Iterable[int],
        size: int,
        rng: random.Random,
    ) -> "TagMeasurement":
        """From the rows for which nobody has said whether they have it."""
        number, parts = result.classes.index(tag), {tag: list[str](), "": list[str]()}
        for row in rows:
            has = any(own.number == number for own in result.said_of(row))
            parts[tag * has].append(result.paths[row])
        tagged, rest = parts.values()
        n_tagged = min(max(size // 2, size - len(rest)), len(tagged))
        sample = [(path, tag) for path in rng.sample(tagged, n_tagged)]
        sample += [(path, "") for path in rng.sample(rest, min(size - n_tagged, len(rest)))]
        classes = _only(tag, classes_by_content(result, catalog))
        return cls(
            classes,
            len(tagged) + len(rest),
            sample,
            str(date.today()),
            tag=tag,
            n_tagged=len(tagged),
        )

    def scores(self) -> dict[str, str]:
        """In words. The recall rests on both halves, so each gets half of the 5% of doubt."""
        (n_right, n_yes), (n_clear, n_no) = (self._counts(own) for own in (self.tag, ""))
        n_rest = self.n_predicted - self.n_tagged
        found = (
            [self.n_tagged * own for own in interval(n_right, n_yes, self.n_tagged, _TAIL / 2)]
            if n_yes
            else [0, 0]
        )
        missed = (
            [n_rest * own for own in interval(n_no - n_clear, n_no, n_rest, _TAIL / 2)]
            if n_no
            else [0, 0]
        )
        low, high = (found[end] / (found[end] + missed[1 - end] or 1) for end in (0, 1))
        precision = (
            f"{as_range(*interval(n_right, n_yes, self.n_tagged))} ({n_right} of {n_yes})"
            if n_yes
            else NO_CHECKS
        )
        recall = f"{as_range(low, high)} ({n_no - n_clear} missed among {n_no})"
        return {
            "precision": precision,
            "recall": recall if n_right or n_no > n_clear else NO_CHECKS,
        }

    def headline(self) -> str:
        scores = {name: own.partition(" (")[0] for name, own in self.scores().items()}
        return f"“{self.tag}”: precision {scores['precision']}, recall {scores['recall']}"

    def since(self, classes: Mapping[str, str]) -> str:
        return super().since(_only(self.tag, classes))

    def _counts(self, label: str) -> tuple[int, int]:
        """Right, and checked."""
        checks = [
            right for (_, own), right in zip(self.sample, self.right, strict=True) if own == label
        ]
        return sum(checks), len(checks)


def as_range(low: float, high: float) -> str:
    """Rounded outwards."""
    low, high = math.floor(100 * low + 1e-9), math.ceil(100 * high - 1e-9)
    return f"{low}%" if low == high else f"{low}% to {high}%"


def _only(tag: str, classes: Mapping[str, str]) -> dict[str, str]:
    return {key: tag * (tag in tags_in(own)) for key, own in classes.items()}


def load_measurements(folder: Path, of_tags: bool = False) -> list[Measurement]:
    """The last finished one, or that of each tag, and a later one."""
    stored = (
        own
        for own in read_json(folder / MEASUREMENTS, default=[])
        if bool(own.get("tag")) == of_tags
    )
    return [(TagMeasurement if of_tags else Measurement)(**own) for own in stored]


def save_measurements(folder: Path, measurements: Sequence[Measurement]) -> None:
    """Those of the other kind, classes or tags, stay."""
    others = load_measurements(folder, of_tags=not measurements[0].tag)
    write_json(folder / MEASUREMENTS, [vars(own) for own in (*others, *measurements)])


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
