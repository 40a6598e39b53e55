"""Visits: the frames in which one camera saw one class, with no long gap between them."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from cssc.catalog.cameras import BURST_SECONDS
from cssc.catalog.table import Catalog
from cssc.files import csv_text
from cssc.outputs.predictions import Predictions


class Visit(NamedTuple):
    camera: str
    start: datetime | None
    end: datetime | None
    """By the camera's clock. A file without a time is a visit of its own."""
    label: str
    confidence: float
    """That of its surest frame. Of the background, that of its least sure."""
    n_items: int
    first_path: str


class _Frame(NamedTuple):
    start: float
    end: float
    file: str
    confidence: float


@dataclass(frozen=True)
class Visits:
    rows: list[Visit]
    gap: float
    """In minutes."""
    background: str
    doubt_below: float

    @classmethod
    def of(cls, found: Predictions, catalog: Catalog, gap: float) -> "Visits | None":
        """None unless the scene is fixed and some file has a time."""
        if not any(catalog.columns["time"]):
            return None
        clocks: dict[tuple[str, int | str], dict[str, list[_Frame]]] = defaultdict(dict)
        for row, item in enumerate(catalog):
            start, end = ((item.time or 0) + own for own in item.span or (0, item.length))
            by_label = clocks[item.camera, item.clock if item.time else item.file]
            said = [(found.classes[own.number], own.confidence) for own in found.said_of(row)]
            for label, confidence in said or [("", 0.0)]:
                by_label.setdefault(label, []).append(_Frame(start, end, item.file, confidence))
        rows = [
            _visit(camera, label, frames, isinstance(clock, int), label == found.background != "")
            for (camera, clock), by_label in clocks.items()
            for label, own in _without_lulls(by_label, found.background).items()
            for frames in _runs(own, 60 * gap)
        ]
        rows.sort(key=lambda own: (own.camera, not own.start, str(own.start), own.first_path))
        return cls(rows, gap, found.background, found.doubt_below)

    def by_camera(self) -> dict[str, dict[str, tuple[int, int]]]:
        """For each class and camera, the sure visits and the doubtful ones."""
        counts = Counter((own.label, own.camera, self._is_doubtful(own)) for own in self.rows)
        return {
            label: {
                own: (counts[label, own, False], counts[label, own, True]) for own in self.cameras
            }
            for label in self._labels
        }

    def by_hour(self) -> dict[str, list[tuple[int, int]]]:
        """Likewise for each class but the background, by the hour in which they began."""
        counts = Counter(
            (v.label, v.start.hour, self._is_doubtful(v)) for v in self.rows if v.start
        )
        return {
            label: [(counts[label, hour, False], counts[label, hour, True]) for hour in range(24)]
            for label in self._labels
            if label != self.background or not label
        }

    @property
    def cameras(self) -> list[str]:
        return list(dict.fromkeys(own.camera for own in self.rows))

    @property
    def n_untimed(self) -> int:
        return len({own.first_path for own in self.rows if not own.start})

    @property
    def _labels(self) -> list[str]:
        names = {own.label for own in self.rows}
        return sorted(names, key=lambda own: (own in ("", self.background), not own, own))

    def _is_doubtful(self, visit: Visit) -> bool:
        return bool(visit.label) and visit.confidence < self.doubt_below


def sequences_csv(visits: Iterable[Visit]) -> str:
    return csv_text(Visit._fields, ((v.camera, *map(_text, v[1:3]), *v[3:]) for v in visits))


def _without_lulls(by_label: dict[str, list[_Frame]], background: str) -> dict[str, list[_Frame]]:
    """The empty frames of a visitor's own burst are no visit."""
    seen = sorted(frame for label, own in by_label.items() if label != background for frame in own)

    def is_apart(frame: _Frame) -> bool:
        place = bisect.bisect(seen, frame)
        gaps = (
            max(own.start - frame.end, frame.start - own.end)
            for own in seen[max(place - 1, 0) : place + 1]
        )
        return all(gap > BURST_SECONDS for gap in gaps)

    if not background or background not in by_label:
        return by_label
    return by_label | {background: list(filter(is_apart, by_label[background]))}


def _runs(frames: Iterable[_Frame], seconds: float) -> Iterator[list[_Frame]]:
    run: list[_Frame] = []
    for frame in sorted(frames):
        if run and frame.start - run[-1].end > seconds:
            yield run
            run = []
        run.append(frame)
    yield from filter(None, [run])


def _visit(
    camera: str, label: str, frames: Sequence[_Frame], has_time: bool, is_empty: bool
) -> Visit:
    ends = frames[0].start, max(own.end for own in frames)
    start, end = (datetime.fromtimestamp(own, UTC) if has_time else None for own in ends)
    confidence = (min if is_empty else max)(own.confidence for own in frames)
    return Visit(
        camera, start, end, label, confidence, len({own.file for own in frames}), frames[0].file
    )


def _text(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}" if time else ""
