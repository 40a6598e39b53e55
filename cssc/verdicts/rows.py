"""From the items to the files: a long clip's windows give one row, and a shot one for each file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cssc.arrays import Array
from cssc.boxes import Box
from cssc.catalog.companions import stills_of_companions
from cssc.catalog.names import is_other
from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.verdicts.predictions import Predictions, Said


class _Verdict(NamedTuple):
    rows: list[int]
    """The first window has its class, and the others speak against that."""
    confidence: float
    is_given: bool


@dataclass(frozen=True)
class Listed:
    """The rows of predictions.csv. They are the items themselves, unless clips were cut unasked."""

    predictions: Predictions
    items: Catalog
    """For a long clip, the window that shows its class best."""
    grounds: Sequence[Sequence[int]] = ()
    """Then also, for each row, the items that its verdict rests on."""

    @classmethod
    def of(cls, found: Predictions, catalog: Catalog, labelled: Mapping[str, str]) -> "Listed":
        """`labelled` has the classes that were given to long clips as a whole."""
        if not (catalog.is_by_file and catalog.has_windows):
            return cls(found, catalog)
        files, ranges = catalog.columns["file"], catalog.rows_by_file()
        verdicts = [_verdict(found, own, labelled.get(files[own[0]], "")) for own in ranges]
        rows = [own.rows[0] for own in verdicts]
        places = [place for place, own in enumerate(ranges) for _ in own]
        hidden = [1 - own.confidence for own in verdicts if not own.is_given]
        moved = found.suspects_moved(places, [found.predicted[row] for row in rows])
        by_file = replace(
            moved.take(rows, [files[row] for row in rows]),
            confidence=[own.confidence for own in verdicts],
            given=[own.is_given for own in verdicts],
            expected_error=float(np.mean(hidden)) if hidden else None,
            unusualness=[max(found.unusualness[own.start : own.stop]) for own in ranges],
            presence=[max(found.presence[own.start : own.stop]) for own in ranges],
        )
        if found.tags is None:
            return cls(by_file, catalog.take(rows), [own.rows for own in verdicts])
        tagged = by_file.with_tags(_tags_of(found, own) for own in ranges)
        return cls(replace(tagged, expected_error=None), catalog.take(rows), ranges)

    def with_companions(self, listed: Catalog) -> "Listed":
        """Each RAW file comes after its still, with the same results."""
        companions = defaultdict(list)
        for row, still in stills_of_companions(listed).items():
            companions[listed.ids[still]].append(
                listed[row]._replace(kind=PHOTO, box=listed[still].box)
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
        return Listed(
            moved.take(rows, paths), replace(self.items, columns=Catalog.of(items).columns), grounds
        )

    @property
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
        return np.array([combined(of_items[list(own)], axis=0) for own in self.grounds])


def _tags_of(found: Predictions, rows: range) -> list[Said]:
    """Each as sure as in the window that shows it best."""
    rising = sorted((own for row in rows for own in found.said_of(row)), key=lambda own: own[1:])
    return list({own.number: own for own in rising}.values())


def _verdict(found: Predictions, rows: range, label: str) -> _Verdict:
    """A class that surely appears is the file's. Several make it doubtful, whichever is longest."""
    if len(rows) == 1:
        return _Verdict([rows[0]], found.confidence[rows[0]], found.given[rows[0]])
    windows = defaultdict(list)
    for row in sorted(rows, key=lambda own: (-found.confidence[own], -found.unusualness[own])):
        windows[found.class_name(found.predicted[row])].append(row)
    taught = {found.class_name(found.predicted[row]) for row in rows if found.given[row]}
    if taught == {label}:
        return _Verdict([next(row for row in windows[label] if found.given[row])], 1.0, True)
    is_given = all(found.given[rows.start : rows.stop])
    events = [name for name in windows if name not in ("", found.background) and not is_other(name)]
    if not events:
        strange = [own for name, own in windows.items() if name != found.background]
        row = strange[0][0] if strange else windows[found.background][-1]
        return _Verdict([row], found.confidence[row], is_given)
    events.sort(key=lambda name: -len(windows[name]))
    sure = [name for name in events if windows[name][0] not in found.doubtful]
    best = [windows[name][0] for name in dict.fromkeys([*sure, events[0]])]
    return _Verdict(
        best, round(found.confidence[best[0]] / len(best), 4), is_given and len(best) == 1
    )


def _as_file(item: Item) -> Item:
    if not item.span:
        return item
    box = Box.parse(item.box)
    moment = (item.span.start + box.moment * item.span.seconds) / item.length
    return item._replace(start=None, end=None, box=box._replace(moment=min(moment, 1)).text)
