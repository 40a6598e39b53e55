"""One tag's precision and recall, as a person measured them."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from cssc.catalog.names import tags_in
from cssc.measures.measurement import (
    NO_CHECKS,
    TAIL,
    Measurement,
    as_range,
    classes_by_content,
    interval,
)
from cssc.verdicts.rows import Rows


@dataclass
class TagMeasurement(Measurement):
    """Half of its sample has the tag and half has not, so that a rare tag is checked too."""

    @classmethod
    def draw_for(
        cls,
        tag: str,
        rows: Rows,
        undecided: Iterable[int],
        size: int,
        rng: random.Random,
    ) -> "TagMeasurement":
        """From the rows for which nobody has said whether they have it."""
        result = rows.predictions
        number, parts = result.classes.index(tag), {tag: list[str](), "": list[str]()}
        for row in undecided:
            has = any(said.number == number for said in result.said_of(row))
            parts[tag * has].append(result.paths[row])
        tagged, rest = parts.values()
        n_tagged = min(max(size // 2, size - len(rest)), len(tagged))
        sample = [(path, tag) for path in rng.sample(tagged, n_tagged)]
        sample += [(path, "") for path in rng.sample(rest, min(size - n_tagged, len(rest)))]
        classes = _only(tag, classes_by_content(rows))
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
        (n_right, n_yes), (n_clear, n_no) = (self._counts(label) for label in (self.tag, ""))
        n_rest = self.n_predicted - self.n_tagged
        found = (
            [self.n_tagged * share for share in interval(n_right, n_yes, self.n_tagged, TAIL / 2)]
            if n_yes
            else [0, 0]
        )
        missed = (
            [n_rest * share for share in interval(n_no - n_clear, n_no, n_rest, TAIL / 2)]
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
        scores = {name: text.partition(" (")[0] for name, text in self.scores().items()}
        return f"“{self.tag}”: precision {scores['precision']}, recall {scores['recall']}"

    def present_classes(self, rows: Rows) -> Mapping[str, str]:
        return _only(self.tag, super().present_classes(rows))

    def _counts(self, label: str) -> tuple[int, int]:
        """Right, and checked."""
        checks = [
            right
            for (_, checked), right in zip(self.sample, self.right, strict=True)
            if checked == label
        ]
        return sum(checks), len(checks)


def _only(tag: str, classes: Mapping[str, str]) -> dict[str, str]:
    return {key: tag * (tag in tags_in(label)) for key, label in classes.items()}
