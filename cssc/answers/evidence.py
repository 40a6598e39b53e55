"""All that anyone has said about the rows of a catalog, each with where it came from."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from cssc.arrays import UNLABELLED, Indices
from cssc.catalog.names import is_other
from cssc.catalog.table import Catalog
from cssc.constraints import Constraints

RELATIONS = ("same", "different")


class Origin(NamedTuple):
    kind: Literal["place", "table", "question", "sorter", "name"]
    """A subfolder or the like; a row that the person wrote; one that answers the model's
    question; an earlier run's teaching; or the fit of a class name."""
    file: str = ""
    line: int = 0
    is_of_file: bool = False
    """Said of a long clip as a whole, and so true of some of its windows."""

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.file else f"its {self.kind}"


class Label(NamedTuple):
    name: str
    origin: Origin


class Pair(NamedTuple):
    a: int
    b: int
    relation: str
    origin: Origin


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
    pairs: list[Pair] = field(default_factory=list)
    strangers: list[int] = field(default_factory=list)
    """The rows that class names take for examples of no named class."""
    remarks: list[Remark] = field(default_factory=list)
    overruled: list[Pair] = field(default_factory=list)
    """The pairs that are left out, since labels were changed against them."""

    @cached_property
    def class_counts(self) -> dict[str, int]:
        return dict(sorted(Counter(label.name for label in self.labels.values()).items()))

    def labelled_files(self, catalog: Catalog) -> dict[str, str]:
        """The long clips that have a class as a whole."""
        said = ((row, own) for row, own in self.labels.items() if own.origin.is_of_file)
        return {catalog.columns["file"][row]: own.name for row, own in said}

    def sides(self, name: str) -> tuple[list[int], list[int]]:
        """The rows that are said to be of that class, and those that are said not to be.

        `other` says neither, since the class may have had no name when it was given.
        """
        members = {row for row, own in self.labels.items() if own.name == name}
        named = {own for own in self.class_counts if own != name and not is_other(own)}
        others = {row for row, own in self.labels.items() if own.name in named}
        for a, b, relation, _ in self.pairs:
            if relation == "different" and (a in members) != (b in members):
                others.add(b if a in members else a)
        return sorted(members), sorted(others)

    def renumbered(self, places: Mapping[int, int]) -> "Evidence":
        """For another catalog. What concerns a row that has no place there is left out."""

        def moved(pairs: list[Pair]) -> list[Pair]:
            kept = (own for own in pairs if own.a in places and own.b in places)
            return [own._replace(a=places[own.a], b=places[own.b]) for own in kept]

        labels = {places[row]: own for row, own in self.labels.items() if row in places}
        strangers = [places[row] for row in self.strangers if row in places]
        return Evidence(labels, moved(self.pairs), strangers, self.remarks, moved(self.overruled))

    def before(self, weaker: "Evidence") -> "Evidence":
        """Both together. Where they label one row, this one counts."""
        labels, strangers = weaker.labels | self.labels, self.strangers + weaker.strangers
        return replace(self, labels=labels, pairs=self.pairs + weaker.pairs, strangers=strangers)

    def encoded(
        self, n_rows: int, open_set: bool = False
    ) -> tuple[list[str], Indices, Constraints]:
        """For a solver: the class names, each row's class number or -1, and the pairs.

        In an open set the class `other` comes last, and its rows are the constraints' `others`.
        """
        everything_else = [name for name in self.class_counts if open_set and is_other(name)]
        named = [name for name in self.class_counts if name not in everything_else]
        numbers, labels = {name: n for n, name in enumerate(named)}, np.full(n_rows, UNLABELLED)
        labels[list(self.labels)] = [
            numbers.get(own.name, UNLABELLED) for own in self.labels.values()
        ]
        others = [row for row, own in self.labels.items() if own.name not in numbers]
        links = ([own[:2] for own in self.pairs if own.relation == said] for said in RELATIONS)
        others += self.strangers if open_set else []
        constraints = Constraints.checked(n_rows, next(links), next(links), sorted(others))
        return named + everything_else[:1], labels, constraints
