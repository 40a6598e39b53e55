"""Visits: the frames in which one camera saw one class, with no long gap between them."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from cssc.catalog.cameras import BURST_SECONDS, UNKNOWN_CAMERA
from cssc.catalog.table import Catalog, Item
from cssc.support.files import csv_text
from cssc.verdicts.predictions import Predictions

_COLUMNS = ("camera", "start", "end", "label", "confidence", "n_items", "first_path", "sure")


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
    sure: bool
    is_utc: bool = False


class _Sighting(NamedTuple):
    start: float
    end: float
    file: str
    confidence: float
    label: str
    is_sure: bool


class _Clock(NamedTuple):
    camera: str
    number: int | str
    """Or the file, if that has no time."""
    is_utc: bool


@dataclass(frozen=True)
class Visits:
    rows: list[Visit]
    gap: float
    """In minutes."""
    background: str

    @classmethod
    def of(cls, found: Predictions, catalog: Catalog, gap: float) -> "Visits | None":
        """None unless the scene is fixed and some file has a time."""
        if not any(catalog.columns["time"]):
            return None
        clocks: dict[_Clock, list[_Sighting]] = defaultdict(list)
        for row, item in enumerate(catalog):
            clock = _Clock(item.camera, item.clock if item.time else item.file, item.is_utc)
            clocks[clock] += _frames_of(item, row, found)
        rows = [
            _visit(clock, run, found)
            for clock, frames in clocks.items()
            for of_class in _by_class(frames, found.background)
            for run in _runs(of_class, lambda pause: pause >= 60 * gap)
        ]
        rows.sort(
            key=lambda visit: (visit.camera, not visit.start, str(visit.start), visit.first_path)
        )
        return cls(rows, gap, found.background)

    def by_camera(self) -> dict[str, dict[str, tuple[int, int]]]:
        """For each class and camera, the sure visits and the doubtful ones."""
        counts = Counter((visit.label, visit.camera, not visit.sure) for visit in self.rows)
        return {
            label: {
                camera: (counts[label, camera, False], counts[label, camera, True])
                for camera in self.cameras
            }
            for label in self._labels
        }

    def by_hour(self, in_utc: bool = False) -> dict[str, list[tuple[int, int]]]:
        """Likewise for each class but the background, by the hour in which they began."""
        counts = Counter(
            (v.label, v.start.hour, not v.sure) for v in self.rows if v.start and v.is_utc == in_utc
        )
        return {
            label: [(counts[label, hour, False], counts[label, hour, True]) for hour in range(24)]
            for label in self._labels
            if label != self.background or not label
        }

    @property
    def cameras(self) -> list[str]:
        names = dict.fromkeys(visit.camera for visit in self.rows)
        return sorted(names, key=lambda name: name == UNKNOWN_CAMERA)

    @property
    def n_untimed(self) -> int:
        return len({visit.first_path for visit in self.rows if not visit.start})

    @property
    def _labels(self) -> list[str]:
        names = {visit.label for visit in self.rows}
        return sorted(names, key=lambda name: (name in ("", self.background), not name, name))


def sequences_csv(visits: Iterable[Visit]) -> str:
    rows = (
        (v.camera, *(_text(time, v.is_utc) for time in v[1:3]), *v[3:7], "yes" if v.sure else "no")
        for v in visits
    )
    return csv_text(_COLUMNS, rows)


def _frames_of(item: Item, row: int, found: Predictions) -> list[_Sighting]:
    """One for its class or for each tag. It may also be sure that it has none."""
    start, end = ((item.time or 0) + second for second in item.span or (0, item.length))
    frames = [
        _Sighting(start, end, item.file, s.confidence, found.classes[s.number], found.is_sure(s))
        for s in found.said_of(row)
    ]
    is_sure = found.tags is not None or found.confidence[row] >= found.doubt_below
    return frames or [_Sighting(start, end, item.file, 0.0, "", is_sure)]


def _by_class(frames: Sequence[_Sighting], background: str) -> Iterable[list[_Sighting]]:
    """The empty frames of a visitor's own burst are no visit."""
    empty = [frame for frame in frames if frame.label == background != ""]
    seen = sorted(frame for frame in frames if not frame.label == background != "")

    def is_apart(frame: _Sighting) -> bool:
        place = bisect.bisect(seen, frame)
        gaps = (
            max(other.start - frame.end, frame.start - other.end)
            for other in seen[max(place - 1, 0) : place + 1]
        )
        return all(gap > BURST_SECONDS for gap in gaps)

    by_class = defaultdict(list)
    for burst in _runs(seen, lambda pause: pause > BURST_SECONDS):
        for frame in _agreed(burst):
            by_class[frame.label].append(frame)
    return [*by_class.values(), list(filter(is_apart, empty))]


def _agreed(burst: Sequence[_Sighting]) -> Iterator[_Sighting]:
    """Doubt alone brings no second class into a burst.

    Such a frame joins the nearest sure one or, with none, the class that has the most confidence.
    """
    sure = [frame for frame in burst if frame.is_sure and frame.label]
    votes: dict[str, float] = defaultdict(float)
    for frame in burst:
        votes[frame.label] += frame.confidence
    classes = {frame.label for frame in sure} or {max(votes, key=votes.__getitem__)}
    leaders = sure or [frame for frame in burst if frame.label in classes]
    for frame in burst:
        if frame.is_sure or frame.label in classes:
            yield frame
        else:
            place = bisect.bisect(leaders, frame)
            near = leaders[max(place - 1, 0) : place + 1]
            _, label = min((abs(other.start - frame.start), other.label) for other in near)
            yield frame._replace(label=label, confidence=0.0)


def _runs(
    frames: Iterable[_Sighting], is_break: Callable[[float], bool]
) -> Iterator[list[_Sighting]]:
    """`is_break` gets the seconds between two frames."""
    run: list[_Sighting] = []
    for frame in sorted(frames):
        if run and is_break(frame.start - run[-1].end):
            yield run
            run = []
        run.append(frame)
    yield from filter(None, [run])


def _visit(clock: _Clock, frames: Sequence[_Sighting], found: Predictions) -> Visit:
    label, ends = frames[0].label, (frames[0].start, max(frame.end for frame in frames))
    has_time = isinstance(clock.number, int)
    start, end = (datetime.fromtimestamp(time, UTC) if has_time else None for time in ends)
    confidence = (min if label == found.background else max)(frame.confidence for frame in frames)
    files = len({frame.file for frame in frames}), frames[0].file
    is_sure = bool(label) and confidence >= found.doubt_below
    return Visit(clock.camera, start, end, label, confidence, *files, is_sure, clock.is_utc)


def _text(time: datetime | None, is_utc: bool) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}{'Z' * is_utc}" if time else ""
