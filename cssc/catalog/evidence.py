"""All that anyone has said about the rows of a catalog, each with where it came from."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from cssc.arrays import UNLABELLED, Array, Indices
from cssc.catalog.names import is_other, joined, tags_in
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
    """A class or, joined, all the tags that the item is known to have."""
    origin: Origin
    lacks: frozenset[str] | None = None
    """The tags that it is known not to have. None stands for all the others, as with a class."""

    @property
    def tags(self) -> list[str]:
        return tags_in(self.name)

    def has(self, tag: str) -> bool | None:
        """None if that is not known."""
        if tag in self.tags:
            return True
        return False if self.lacks is None or tag in self.lacks else None

    def with_tick(self, tag: str, has: bool) -> "Label":
        name = joined([own for own in self.tags if own != tag] + [tag] * has)
        if self.lacks is None:
            return self._replace(name=name)
        return Label(name, self.origin, self.lacks - {tag} if has else self.lacks | {tag})

    def before(self, weaker: "Label") -> "Label":
        """With what the other says of the tags that this one leaves open."""
        if self.lacks is None:
            return self
        name = joined([*self.tags, *(own for own in weaker.tags if own not in self.lacks)])
        lacks = None if weaker.lacks is None else (self.lacks | weaker.lacks) - {*self.tags}
        return Label(name, self.origin, lacks)

    def spelt(self, spelling: Callable[[str], str]) -> "Label":
        lacks = self.lacks and frozenset(map(spelling, self.lacks))
        return Label(joined(map(spelling, self.tags)), self.origin, lacks)


class Tick(NamedTuple):
    """What was said of one tag of an item, and of no other."""

    path: str
    tag: str
    has: bool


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
        counts = Counter[str]()
        for name, count in Counter(label.name for label in self.labels.values()).items():
            counts.update(dict.fromkeys(tags_in(name), count))
        return dict(sorted(counts.items()))

    def labelled_files(self, catalog: Catalog) -> dict[str, str]:
        """The long clips that have a class as a whole."""
        said = ((row, own) for row, own in self.labels.items() if own.origin.is_of_file)
        return {catalog.columns["file"][row]: own.name for row, own in said}

    def sides(self, name: str) -> tuple[list[int], list[int]]:
        """The rows that are said to be of that class, and those that are said not to be.

        `other` says neither, since the class may have had no name when it was given.
        """
        said = {row: own.has(name) for row, own in self.labels.items()}
        members = {row for row, has in said.items() if has}
        others = {
            r for r, has in said.items() if has is False and not is_other(self.labels[r].name)
        }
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
        for row in self.labels.keys() & weaker.labels.keys():
            labels[row] = self.labels[row].before(weaker.labels[row])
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

    def encoded_tags(self, n_rows: int) -> tuple[list[str], Array]:
        """For a solver: the tags, and a column for each with 1, 0, or -1 where it is not known."""
        numbers = {name: number for number, name in enumerate(self.class_counts)}
        table = np.full((n_rows, len(numbers)), UNLABELLED, np.int8)
        table[self.strangers] = 0
        for row, own in self.labels.items():
            lacks = numbers if own.lacks is None else own.lacks & numbers.keys()
            table[row, [numbers[tag] for tag in lacks]] = 0
            table[row, [numbers[tag] for tag in own.tags]] = 1
        return list(numbers), table
