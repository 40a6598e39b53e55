"""All that anyone has said about the rows of a catalog, and that in a solver's terms."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cssc.catalog.labels import Label, Origin
from cssc.catalog.names import is_other, tags_in
from cssc.constraints import Constraints
from cssc.support.arrays import UNLABELLED, Array, Indices

RELATIONS = ("same", "different")


class Pair(NamedTuple):
    a: int
    b: int
    relation: str
    origin: Origin
    is_of_file: bool = False
    """Whether an end stands for a long clip as a whole."""


class Remark(NamedTuple):
    """A label or a pair that was not simply taken as it stands."""

    a: str
    b: str
    """Empty for a label."""
    said: str
    reason: str

    def __str__(self) -> str:
        return f"{' and '.join(filter(None, self[:2]))}, {self.said!r}: {self.reason}"


@dataclass(frozen=True)
class Evidence:
    labels: dict[int, Label] = field(default_factory=dict)
    """Some may say only what an item is not."""
    pairs: list[Pair] = field(default_factory=list)
    """Only what a person said as a pair."""
    strangers: list[int] = field(default_factory=list)
    """The rows that class names take for examples of no named class."""
    remarks: list[Remark] = field(default_factory=list)
    overruled: list[Pair] = field(default_factory=list)
    """The pairs that are left out, since labels were changed against them."""
    asked: frozenset[int] = frozenset()
    """The rows that the model chose to ask about."""

    @cached_property
    def class_counts(self) -> dict[str, int]:
        counts = Counter[str]()
        for name, count in Counter(label.name for label in self.labels.values()).items():
            counts.update(dict.fromkeys(tags_in(name), count))
        return dict(sorted(counts.items()))

    @cached_property
    def names(self) -> dict[int, str]:
        """Of the rows that have a class or a tag, or are listed as having none."""
        labels = self.labels.items()
        return {row: label.name for row, label in labels if label.name or label.is_complete}

    def sides(self, name: str) -> tuple[list[int], list[int]]:
        """The rows that are said to be of that name, and those that are said not to be."""
        checked = sorted(row for row, label in self.labels.items() if label.is_checked(name))
        members = [row for row in checked if self.labels[row].has(name)]
        return members, sorted({*checked} - {*members})

    def renumbered(self, places: Mapping[int, int]) -> "Evidence":
        """For another catalog. What concerns a row that has no place there is left out."""

        def moved(pairs: list[Pair]) -> list[Pair]:
            kept = (pair for pair in pairs if pair.a in places and pair.b in places)
            return [pair._replace(a=places[pair.a], b=places[pair.b]) for pair in kept]

        return Evidence(
            {places[row]: label for row, label in self.labels.items() if row in places},
            moved(self.pairs),
            [places[row] for row in self.strangers if row in places],
            self.remarks,
            moved(self.overruled),
            frozenset(places[row] for row in self.asked if row in places),
        )

    def before(self, weaker: "Evidence") -> "Evidence":
        """Both together. Where they label one row, this one counts."""
        labels, strangers = weaker.labels | self.labels, self.strangers + weaker.strangers
        for row in self.labels.keys() & weaker.labels.keys():
            labels[row] = self.labels[row].before(weaker.labels[row])
        return replace(self, labels=labels, pairs=self.pairs + weaker.pairs, strangers=strangers)

    def denials(self, classes: Sequence[str]) -> Indices:
        """Each row without a class that is said not to be of one, with the number of that."""
        numbers = {name: number for number, name in enumerate(classes)}
        denials = [
            (row, numbers[name])
            for row in sorted(self.labels.keys() - self.names.keys())
            for name in self.labels[row].lacks
            if name in numbers
        ]
        return np.array(denials, np.intp).reshape(-1, 2)

    def encoded(
        self, n_rows: int, open_set: bool = False
    ) -> tuple[list[str], Indices, Constraints]:
        """For a solver: the class names, each row's class number or -1, and the pairs.

        A denial becomes a cannot-link to whichever row is an example of that class now. In an
        open set the class `other` comes last, and its rows are the constraints' `others`.
        """
        everything_else = [name for name in self.class_counts if open_set and is_other(name)]
        named = [name for name in self.class_counts if name not in everything_else]
        numbers, labels = {name: n for n, name in enumerate(named)}, np.full(n_rows, UNLABELLED)
        labels[list(self.names)] = [numbers.get(name, UNLABELLED) for name in self.names.values()]
        others = [row for row, name in self.names.items() if name not in numbers]
        others += self.strangers if open_set else []
        same, different = ([p[:2] for p in self.pairs if p.relation == said] for said in RELATIONS)
        examples = np.unique(labels, return_index=True)[1][-len(named) :].tolist()
        different += [(row, examples[number]) for row, number in self.denials(named).tolist()]
        constraints = Constraints.checked(n_rows, same, different, sorted(others))
        return named + everything_else[:1], labels, constraints

    def encoded_tags(self, n_rows: int) -> tuple[list[str], Array]:
        """For a solver: the tags, and a column for each with 1, 0, or -1 where it is not known."""
        numbers = {name: number for number, name in enumerate(self.class_counts)}
        table = np.full((n_rows, len(numbers)), UNLABELLED, np.int8)
        table[self.strangers] = 0
        table[[row for row, label in self.labels.items() if label.is_complete]] = 0
        for row, label in self.labels.items():
            for said in label.statements:
                if said.name in numbers:
                    table[row, numbers[said.name]] = bool(said.has)
        return list(numbers), table
