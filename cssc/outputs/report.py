"""report.html: one page that lists every item, and a short edition for Snakemake's report.

Both are sent on, so neither names any folder outside the data set.
"""

import base64
import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from cssc.catalog.spans import Span
from cssc.catalog.table import CLIP, Catalog
from cssc.features.cache import FeatureCache
from cssc.outputs.events import Event, subtitle_files
from cssc.outputs.findings import Copies, skipped_table
from cssc.outputs.given_labels import GivenLabels
from cssc.outputs.originals import ORIGINALS, save_way_to_originals
from cssc.outputs.pictures import PICTURES, embed_and_file, even_sample, pictures_of, shrunk
from cssc.outputs.private_paths import row_names, within, without_folders
from cssc.outputs.visits import Visits
from cssc.support.arrays import UNLABELLED
from cssc.verdicts.predictions import MAX_CONTRADICTIONS, Predictions
from cssc.verdicts.thresholds import EVEN

# Snakemake embeds a page as a data URL, and Chromium opens none above 2 MB.
_SHORT_ITEMS, _SHORT_LISTS, _SHORT_EVENTS, _SHORT_PICTURE_BYTES = 600, 50, 200, 850_000
_MOST_UNUSUAL, _MOST_HEAT_MAPS = 2000, 10_000


@dataclass(frozen=True)
class Report:
    title: str
    result: Predictions
    items: Catalog
    """What is shown for each row of the result."""
    listed: Catalog
    """All, with the skipped ones."""
    copies: Copies
    labels: GivenLabels
    facts: Mapping[str, str]
    measured: Mapping[str, str] | None
    by_class: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    proofs: Sequence[str] = ()
    stretches: Sequence[Event] = ()
    visits: Visits | None = None

    def whole(
        self,
        cache: FeatureCache,
        source: Path,
        results: Path,
        figures: Sequence[Path],
        tables: Sequence[Path] = (),
    ) -> str:
        """It needs no other file, but for the originals and the pictures of a large folder.

        It links to the subtitles and to the `tables`, which lie beside it.
        """
        embedded, filed = embed_and_file(self.result, self.items, cache, results)
        way = save_way_to_originals(self.items, source, results) if self._has_files else ""
        data = self._data(range(len(self.items)), embedded, filed, None) | {
            "filesAt": f"{PICTURES.as_posix()}/",
            "wayToOriginals": way,
            "subtitles": [
                (file, quote(os.fsencode(path.as_posix())))
                for file, path in subtitle_files(self.items, Path()).items()
            ],
        }
        curves = {figure.stem.replace("_", " "): _base64(figure.read_bytes()) for figure in figures}
        return self._render(data, figures=curves, tables=[table.name for table in tables])

    def short(self, cache: FeatureCache) -> str:
        rows = even_sample(self.result, _SHORT_ITEMS)
        pictures = dict(pictures_of(self.items.take(rows).close_ups(), cache))
        data = self._data(rows, shrunk(pictures, _SHORT_PICTURE_BYTES), {}, _SHORT_LISTS)
        return self._render(data, is_short=True)

    @property
    def _has_files(self) -> bool:
        """A feature table has none."""
        return bool(self.items[0].key)

    def _data(
        self,
        rows: Sequence[int],
        pictures: Mapping[str, bytes],
        filed: Mapping[str, str],
        limit: int | None,
    ) -> dict[str, Any]:
        """Items are referred to by their places in `rows`."""
        result, items = self.result, self.items.take(rows)
        items = items.close_ups() if limit else items  # The short edition has only those.
        places = {row: place for place, row in enumerate(rows)}

        def listed(groups: Iterable[tuple[str, Sequence[int]]]) -> dict[str, Any]:
            everything = list(groups)
            kept = [
                (text, [places[r] for r in members])
                for text, members in everything
                if all(r in places for r in members)
            ]
            return {"total": len(everything), "entries": kept[:limit]}

        def lines(entries: Sequence[Any]) -> dict[str, Any]:
            return {"total": len(entries), "entries": entries[:limit]}

        def shown(keys: Sequence[str]) -> dict[str, Any]:
            embedded = {p: _base64(pictures[k]) for p, k in enumerate(keys) if k in pictures}
            return {
                "embedded": embedded,
                "files": [filed.get(k, "") for k in keys] if filed else [],
            }

        boxes = {place: box for place, box in enumerate(items.columns["box"]) if box and not limit}
        close_ups = zip(items.close_ups().keys, items.columns["box"], strict=True) if boxes else ()
        paths, heats = [result.paths[row] for row in rows], items.columns["heat"]
        by_score = sorted(boxes, key=lambda place: -result.unusualness[rows[place]])
        return {
            "classes": result.classes,
            "doubtBelow": result.doubt_below,
            "hasFiles": self._has_files,
            "paths": paths if self._has_files else row_names(paths),
            "predicted": [result.predicted[row] for row in rows],
            "confidence": [result.confidence[row] for row in rows],
            "given": [int(result.given[row]) for row in rows],
            "tags": result.tags and [result.tags[row] for row in rows],
            "groups": [
                (len(members), [places[row] for row in members if row in places])
                for members in result.groups()
            ],
            "clips": [place for place, kind in enumerate(items.columns["kind"]) if kind == CLIP],
            "spans": {p: items[p].span for p, end in enumerate(items.columns["end"]) if end},
            "timelines": self._timelines(limit),
            "wholes": shown(items.keys),
            "closeUps": shown([key if box else "" for key, box in close_ups]),
            "boxes": boxes,
            "heats": {p: heats[p] for p in by_score[:_MOST_HEAT_MAPS] if heats[p]},
            "unusual": [places[r] for r in result.most_unusual() if r in places][:_MOST_UNUSUAL],
            "suspects": listed(self._suspects()),
            "duplicates": listed(self._duplicates()),
            "suspectWindows": lines(self._suspect_windows()),
            "skipped": lines(self._skipped()),
            "remarks": lines(self._remarks()),
        }

    def _timelines(self, limit: int | None) -> dict[str, Any]:
        """Each recording with its events: start, end, class and confidence."""
        numbers = {name: number for number, name in enumerate(self.result.classes)}
        recordings: dict[str, list[Any]] = {}
        for path, start, end, label, confidence in self.stretches:
            event = (
                start,
                end,
                numbers.get(label, UNLABELLED),
                math.floor(1e4 * confidence + 1e-6) / 1e4,
            )
            recordings.setdefault(path, []).append(event)
        short = (
            recording
            for recording in recordings.items()
            if not limit or len(recording[1]) <= _SHORT_EVENTS
        )
        return {"total": len(recordings), "entries": list(short)[:limit]}

    def _suspects(self) -> Iterable[tuple[str, Sequence[int]]]:
        result = self.result
        for row, instead in self.labels.suspect_rows.items():
            yield _against(*map(result.class_name, (result.predicted[row], instead))), [row]
        for a, b, same in result.suspect_pairs:
            said, thinks = ("the same", "different") if same else ("different", "the same")
            yield f"Said to be {said}; the model thinks {thinks}", [a, b]
        for chain in result.contradictions:
            yield "Each is the same as the next, yet the ends differ", chain

    def _suspect_windows(self) -> list[tuple[str, Span, str]]:
        suspects = self.labels.suspect_windows
        return [(file, span, _against(said, thinks)) for file, span, said, thinks in suspects]

    def _skipped(self) -> list[tuple[str, str]]:
        rows = skipped_table(self.listed).rows
        names = row_names([path for path, _ in rows])
        return [(name, without_folders(why)) for name, (_, why) in zip(names, rows, strict=True)]

    def _remarks(self) -> list[tuple[str, str, str]]:
        if not (remarks := self.result.remarks):
            return []
        typed = (path for remark in remarks for path in remark[:2])
        shown = within(typed, self.listed.ids)
        return [
            (" and ".join(shown[path] for path in (a, b) if path), said, without_folders(reason))
            for a, b, said, reason in remarks
        ]

    def _duplicates(self) -> Iterable[tuple[str, Sequence[int]]]:
        for text, groups in zip(("Identical", "Nearly identical"), self.copies, strict=True):
            for rows in groups:
                split = len({self.result.predicted[row] for row in rows}) > 1
                yield text + ", yet in different classes" * split, rows

    def _render(self, data: dict[str, Any], **more: Any) -> str:
        result = self.result
        sizes, given, doubtful = (Counter[int]() for _ in range(3))
        for said in (said for row in range(len(result.paths)) for said in result.said_of(row)):
            sizes[said.number] += 1
            given[said.number] += said.is_given
            doubtful[said.number] += not result.is_sure(said)
        table = [
            (n, name, sizes[n], given[n], doubtful[n]) for n, name in enumerate(result.classes)
        ]
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, "page"), autoescape=True
        )
        return pages.get_template("report.html").render(
            report=self,
            result=result,
            data=data,
            table=table,
            n_unnamed=result.predicted.count(UNLABELLED),
            max_contradictions=MAX_CONTRADICTIONS,
            even=EVEN,
            originals_file=ORIGINALS.as_posix(),
            **more,
        )


def _against(said: str, thinks: str) -> str:
    return f"Labelled “{said}”; the model thinks “{thinks}”"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
