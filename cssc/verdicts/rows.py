"""The rows that people see: on the page, in Measure and a proof, in the files and the exports.

The solver has a row for each window of a long clip, and none for a RAW file beside its still.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cssc.catalog.companions import stills_of_companions
from cssc.catalog.evidence import Evidence
from cssc.catalog.labels import Label, label_of_clip
from cssc.catalog.names import is_other
from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.support.arrays import Array
from cssc.support.boxes import Box
from cssc.verdicts.predictions import Predictions, Said


class _OfClip(NamedTuple):
    rows: list[int]
    """The first window has its class, and the others speak against that."""
    confidence: float
    is_given: bool


class Unit(NamedTuple):
    """What one row of the results stands for."""

    path: str
    key: str
    rows: Sequence[int]


class Shown(NamedTuple):
    """A class or a tag of a row. They sort with the least sure first, and the given last."""

    given: bool
    confidence: float
    label: str


def units_of(catalog: Catalog, of_windows: bool = False) -> list[Unit]:
    """Each usable item or, where clips were cut unasked, each file."""
    if of_windows or not (catalog.is_by_file and catalog.has_windows):
        return [Unit(catalog.ids[row], catalog.keys[row], [row]) for row in catalog.usable_rows]
    files, contents = catalog.columns["file"], catalog.columns["content"]
    runs = (list(rows) for _, rows in groupby(catalog.usable_rows, files.__getitem__))
    return [Unit(files[rows[0]], contents[rows[0]], rows) for rows in runs]


def with_answers(found: Predictions | None, path: str, label: Label) -> list[Shown]:
    """What is said counts at once, before any solve. With no class or tag, the name is empty."""
    shown = [Shown(True, 1.0, name) for name in label.tags]
    if label.is_complete or not found or (row := found.row_of.get(path)) is None:
        return shown or [Shown(label.is_complete, float(label.is_complete), "")]
    for said in found.said_of(row):
        if label.has(name := found.classes[said.number]) is None:
            shown.append(Shown(said.is_given, said.confidence, name))
    return shown or [Shown(False, 0.0 if found.said_of(row) else found.confidence[row], "")]


@dataclass(frozen=True)
class Rows:
    """The rows of predictions.csv. They are the items themselves, unless clips were cut unasked."""

    predictions: Predictions
    items: Catalog
    """For a long clip, the window that shows its class best."""
    grounds: Sequence[Sequence[int]] = ()
    """Then also, for each row, the items that its verdict rests on."""
    solved: "Rows | None" = None
    """And the windows themselves."""

    @classmethod
    def of(cls, found: Predictions, catalog: Catalog, said: Evidence) -> "Rows":
        """All three are by the same rows."""
        solved = cls(found, catalog)
        if not (catalog.is_by_file and catalog.has_windows):
            return solved
        files, ranges = catalog.columns["file"], catalog.rows_by_file()
        labels = (label_of_clip([*map(said.labels.get, r)], found.background) for r in ranges)
        verdicts = [_verdict(found, r, label.name) for r, label in zip(ranges, labels, strict=True)]
        rows = [verdict.rows[0] for verdict in verdicts]
        places = [place for place, windows in enumerate(ranges) for _ in windows]
        hidden = [1 - verdict.confidence for verdict in verdicts if not verdict.is_given]
        moved = found.suspects_moved(places, [found.predicted[row] for row in rows])
        by_file = replace(
            moved.take(rows, [files[row] for row in rows]),
            confidence=[verdict.confidence for verdict in verdicts],
            given=[verdict.is_given for verdict in verdicts],
            expected_error=float(np.mean(hidden)) if hidden else None,
            unusualness=[
                max(found.unusualness[windows.start : windows.stop]) for windows in ranges
            ],
            presence=[max(found.presence[windows.start : windows.stop]) for windows in ranges],
        )
        if found.tags is None:
            return cls(by_file, catalog.take(rows), [verdict.rows for verdict in verdicts], solved)
        tagged = by_file.with_tags(_tags_of(found, windows) for windows in ranges)
        return cls(replace(tagged, expected_error=None), catalog.take(rows), ranges, solved)

    @property
    def windows(self) -> "Rows":
        return self.solved or self

    def item_of(self, path: str) -> str:
        """For a long clip, the id of the window that shows it best."""
        row = self.predictions.row_of.get(path) if self.solved else None
        return path if row is None else self.items.ids[row]

    def with_companions(self, listed: Catalog) -> "Rows":
        """Each RAW file comes after its still, with the same results."""
        companions = defaultdict(list)
        for row, still in stills_of_companions(listed).items():
            companions[listed.ids[still]].append(
                listed[row]._replace(kind=PHOTO, box=listed[still].box, heat=listed[still].heat)
            )
        if not companions:
            return self
        found, rows, items, places = self.predictions, list[int](), list[Item](), []
        for row, item in enumerate(self.items):
            places.append(len(rows))
            items += [item, *companions[item.id]]
            rows += [row] * (len(items) - len(rows))
        paths = [
            item.file if item.follows else found.paths[row]
            for row, item in zip(rows, items, strict=True)
        ]
        moved = found.suspects_moved(places, [found.predicted[row] for row in rows])
        grounds = [self.grounds[row] if self.grounds else [row] for row in rows]
        return Rows(
            moved.take(rows, paths), replace(self.items, columns=Catalog.of(items).columns), grounds
        )

    @cached_property
    def catalog(self) -> Catalog:
        """With the paths of the predictions. A long clip's box says when its class shows best."""
        return (
            Catalog.of(map(_as_file, self.items))
            if self.items.is_by_file and self.grounds
            else self.items
        )

    def probabilities(self, of_items: Array) -> Array:
        if not self.grounds:
            return of_items
        combined = np.mean if self.predictions.tags is None else np.max
        return np.array([combined(of_items[list(rows)], axis=0) for rows in self.grounds])


def _tags_of(found: Predictions, rows: range) -> list[Said]:
    """Each as sure as in the window that shows it best."""
    rising = sorted(
        (said for row in rows for said in found.said_of(row)), key=lambda said: said[1:]
    )
    return list({said.number: said for said in rising}.values())


def _verdict(found: Predictions, rows: range, label: str) -> _OfClip:
    """A class that surely appears is the file's. Several make it doubtful, whichever is longest."""
    if len(rows) == 1:
        return _OfClip([rows[0]], found.confidence[rows[0]], found.given[rows[0]])
    windows = defaultdict(list)
    for row in sorted(rows, key=lambda row: (-found.confidence[row], -found.unusualness[row])):
        windows[found.class_name(found.predicted[row])].append(row)
    if witnesses := [row for row in windows.get(label, ()) if label and found.given[row]]:
        return _OfClip(witnesses[:1], 1.0, True)
    is_given = all(found.given[rows.start : rows.stop])
    events = [name for name in windows if name not in ("", found.background) and not is_other(name)]
    if not events:
        strange = [members for name, members in windows.items() if name != found.background]
        row = strange[0][0] if strange else windows[found.background][-1]
        return _OfClip([row], found.confidence[row], is_given)
    events.sort(key=lambda name: -len(windows[name]))
    sure = [name for name in events if windows[name][0] not in found.doubtful]
    best = [windows[name][0] for name in dict.fromkeys([*sure, events[0]])]
    return _OfClip(
        best, round(found.confidence[best[0]] / len(best), 4), is_given and len(best) == 1
    )


def _as_file(item: Item) -> Item:
    if not item.span:
        return item
    box = Box.parse(item.box)
    moment = (item.span.start + box.moment * item.span.seconds) / item.length
    return item._replace(start=None, end=None, box=box._replace(moment=min(moment, 1)).text)
