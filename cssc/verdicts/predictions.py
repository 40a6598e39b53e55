"""For each item a class, and how sure it is; and what looks wrong among the answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cssc.catalog.evidence import Remark
from cssc.catalog.names import is_other
from cssc.support.arrays import UNLABELLED

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("path", "label", "confidence", "source")
MAX_CONTRADICTIONS = 50
_BY_ROW = ("predicted", "confidence", "given", "unusualness", "presence", "group", "typicality")


class Said(NamedTuple):
    """A class or a tag that an item has."""

    number: int
    confidence: float
    is_given: bool


@dataclass(frozen=True, repr=False)
class Predictions:
    """Items and classes are referred to by their positions in `paths` and `classes`."""

    paths: list[str]
    classes: list[str]
    predicted: list[int]
    """-1 for an item of no named class, unless the user has the class `other`."""
    confidence: list[float]
    """The probability that this is right; 0 where a closed set has no class for the item."""
    given: list[bool]
    n_pairs: int = 0
    pair_error_rate: float = 0.0
    suspect_labels: list[int] = field(default_factory=list)
    suspect_pairs: list[tuple[int, int, bool]] = field(default_factory=list)
    """Two items, and whether they were said to be the same."""
    contradictions: list[list[int]] = field(default_factory=list)
    expected_error: float | None = None
    """The model's own estimate of the share of unlabelled items that it has wrong."""
    remarks: list[Remark] = field(default_factory=list)
    suspect_classes: list[int] = field(default_factory=list)
    """For each suspect label, the class that the model would give instead."""
    weights: list[float] = field(default_factory=list)
    """How far each descriptor was trusted. They sum to 1."""
    doubt_below: float = 0.7
    thresholds: dict[str, float] = field(default_factory=dict)
    """Of the classes whose threshold was moved."""
    suspect_scores: list[float] = field(default_factory=list)
    suspect_pair_scores: list[float] = field(default_factory=list)
    """For each suspect label and pair, the probability that it is wrong."""
    unusualness: list[float] = field(default_factory=list)
    """The distance from what was taught, where 1 is an example's usual. Only `finish` adds it."""
    background: str = ""
    """The class that means that nothing happens."""
    presence: list[float] = field(default_factory=list)
    """The probability of anything else. Only `finish` adds it."""
    group: list[int] = field(default_factory=list)
    typicality: list[float] = field(default_factory=list)
    """Items of no named class that look alike share a number, and the others have -1. Likewise."""
    tags: list[list[Said]] | None = None
    """If the classes are tags, those of each item. The likeliest is first, and is `predicted`."""

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Predictions":
        found = cls(**plain)
        tags = found.tags and [[Said(*fields) for fields in said] for said in found.tags]
        return replace(found, remarks=[Remark(*fields) for fields in found.remarks], tags=tags)

    def with_tags(self, tags: Iterable[Iterable[Said]]) -> "Predictions":
        """An item without any is given only if it was before."""
        ranked = list(map(list, tags))
        for several in (said for said in ranked if len(said) > 1):
            several.sort(key=lambda tag: (not tag.is_given, -tag.confidence))
        without = Said(UNLABELLED, 0.0, False), Said(UNLABELLED, 0.0, True)
        firsts = [
            said[0] if said else without[given]
            for said, given in zip(ranked, self.given, strict=True)
        ]
        predicted, confidence, given = (list(map(itemgetter(n), firsts)) for n in range(3))
        return replace(self, predicted=predicted, confidence=confidence, given=given, tags=ranked)

    def take(self, rows: Sequence[int], paths: list[str]) -> "Predictions":
        """Under these paths. The suspects must be moved by the caller."""
        columns = {name: getattr(self, name) for name in (*_BY_ROW, "tags")}
        taken: dict[str, Any] = {
            name: [column[row] for row in rows] for name, column in columns.items() if column
        }
        return replace(self, paths=paths, **taken)

    def said_of(self, row: int) -> list[Said]:
        """Its tags, or its class."""
        if self.tags is not None:
            return self.tags[row]
        said = Said(self.predicted[row], self.confidence[row], self.given[row])
        return [said] * (said.number != UNLABELLED)

    @property
    def has_classes(self) -> bool:
        return not all(map(is_other, self.classes))

    def is_sure(self, said: Said) -> bool:
        return said.confidence >= self.doubt_below

    def by_tag(self) -> Iterator["Predictions"]:
        """For each tag, as if it were the only class. Without tags, itself."""
        if self.tags is None:
            yield self
        for number in range(len(self.classes)) if self.tags else ():
            yield self.with_tags(
                [o for o in said if o.number == number] for said in self.tags or ()
            )

    def groups(self) -> list[list[int]]:
        """The largest first, and in each the most typical."""
        members = defaultdict(list)
        for row in np.argsort(np.negative(self.typicality), kind="stable").tolist():
            members[self.group[row]].append(row)
        members.pop(UNLABELLED, None)
        return sorted(members.values(), key=lambda rows: (-len(rows), min(rows)))

    def plain(self) -> dict[str, Any]:
        return {column.name: getattr(self, column.name) for column in fields(Predictions)}

    def __repr__(self) -> str:
        return f"<Predictions: {len(self.paths)} items in {len(self.classes)} classes>"

    @property
    def predictions(self) -> "pd.DataFrame":
        """The table of predictions.csv: path, label, confidence and source."""
        import pandas as pd  # Slow to import, and the commands never need it.

        return pd.DataFrame(self.rows(), columns=list(COLUMNS))

    def without_suspects(self, rows: Set[int]) -> "Predictions":
        stay = [row not in rows for row in self.suspect_labels]
        return replace(
            self,
            suspect_labels=list(compress(self.suspect_labels, stay)),
            suspect_classes=list(compress(self.suspect_classes, stay)),
            suspect_scores=list(compress(self.suspect_scores, stay)),
        )

    def suspects_moved(self, places: Sequence[int], labels: Sequence[int]) -> "Predictions":
        """To fewer rows, which have these labels. Each takes the worst of its own class."""
        worst: dict[int, int] = {}
        for row in self.suspect_labels:
            if labels[places[row]] == self.predicted[row]:
                worst.setdefault(places[row], row)
        return replace(
            self.without_suspects(set(self.suspect_labels) - set(worst.values())),
            suspect_labels=list(worst),
            suspect_pairs=[(places[a], places[b], same) for a, b, same in self.suspect_pairs],
            contradictions=[[places[row] for row in chain] for chain in self.contradictions],
        )

    def without_kept(self, kept: Set[tuple[str, str]]) -> "Predictions":
        """Without suspecting these paths, as long as they have these classes."""
        said = (
            (row, (self.paths[row], self.class_name(self.predicted[row])))
            for row in self.suspect_labels
        )
        return self.without_suspects({row for row, claim in said if claim in kept})

    def leaders(self, twins: Iterable[tuple[int, int]]) -> list[int]:
        """The row that each row follows: of twins the first, unless only the second has a label.

        An empty still does not lead, since a trail camera's clip may show what came after it.
        """
        leaders, empty = list(range(len(self.paths))), self.background
        for twin in twins:
            leader, follower = twin[::-1] if self.given[twin[1]] else twin
            if not self.given[follower] and (
                not empty or self.label_of(self.paths[leader]) != empty
            ):
                leaders[follower] = leader
        return leaders

    def with_twins(self, twins: Iterable[tuple[int, int]]) -> "Predictions":
        leaders = self.leaders(twins)
        return replace(
            self.take(leaders, self.paths), given=self.given, unusualness=self.unusualness
        )

    def rows(self) -> list[tuple[str, str, float, str]]:
        return [
            (path, self.classes[number], confidence, "given" if given else "predicted")
            if number != UNLABELLED
            else (path, "", float(given), "given" if given else "unreached")
            for path, number, confidence, given in zip(
                self.paths, self.predicted, self.confidence, self.given, strict=True
            )
        ]

    def most_unusual(self) -> list[int]:
        """The items that were not given, the least like what was taught first."""
        order = np.argsort(np.negative(self.unusualness), kind="stable").tolist()
        return [row for row in order if not self.given[row]]

    def labels(self) -> dict[str, str]:
        """By path; empty for an item that has none."""
        return dict(zip(self.paths, map(self.class_name, self.predicted), strict=True))

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {path: row for row, path in enumerate(self.paths)}

    def label_of(self, path: str) -> str | None:
        """Likewise for one, and None if it is not among the items."""
        return (
            None if (row := self.row_of.get(path)) is None else self.class_name(self.predicted[row])
        )

    def class_name(self, number: int) -> str:
        return "" if number == UNLABELLED else self.classes[number]

    @cached_property
    def doubtful(self) -> set[int]:
        """Of the items that have a class. With tags, one doubtful tag is enough."""
        if self.tags is not None:
            return {row for row, said in enumerate(self.tags) if not all(map(self.is_sure, said))}
        verdicts = enumerate(zip(self.predicted, self.confidence, strict=True))
        return {
            row
            for row, (number, value) in verdicts
            if number != UNLABELLED and value < self.doubt_below
        }
