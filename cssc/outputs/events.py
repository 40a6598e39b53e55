"""Runs of windows with one label: events.csv, and a WebVTT file for each recording."""

import html
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.names import as_one_line, without_ending
from cssc.catalog.spans import Span, clock, decimal
from cssc.catalog.table import CLIP, Catalog, Item
from cssc.delivery import deliver, withdraw_others
from cssc.files import OWN_FOLDER, csv_text
from cssc.outputs.predictions import Predictions

SUBTITLES = "subtitles"


class Event(NamedTuple):
    path: str
    start: float
    end: float
    label: str
    """Empty where the windows are of no named class."""
    confidence: float
    """The mean over its time."""


def find_events(result: Predictions, items: Iterable[Item], whole_clips: bool) -> list[Event]:
    """A window that was skipped ends a run."""
    events: list[Event] = []
    for item, (_, label, confidence, _) in zip(items, result.rows(), strict=True):
        span = item.span or (Span(0, item.length) if whole_clips and item.kind == CLIP else None)
        if not span:
            continue
        start, end = span
        if events and (last := events[-1]).path == item.file and last[2:4] == (start, label):
            share = (end - start) / (end - last.start)
            mean = (1 - share) * last.confidence + share * confidence
            events[-1] = last._replace(end=end, confidence=mean)
        else:
            events.append(Event(item.file, start, end, label, confidence))
    return events


def events_csv(events: Iterable[Event]) -> str:
    rows = (
        (e.path, decimal(e.start), decimal(e.end), e.label, round(e.confidence, 4)) for e in events
    )
    return csv_text(Event._fields, rows)


def webvtt(events: Iterable[Event], doubt_below: float) -> str:
    cues = (f"{clock(e.start)} --> {clock(e.end)}\n{_caption(e, doubt_below)}\n" for e in events)
    return "\n".join(["WEBVTT\n", *cues])


def subtitle_files(catalog: Catalog, results: Path) -> dict[str, Path]:
    """By recording. A player loads match.vtt by itself when it lies beside match.mp4."""
    items = catalog if catalog.has_windows else ()
    stems = {item.file: without_ending(item.file) for item in items if item.span}
    uses = Counter(stem.casefold() for stem in stems.values())
    return {
        file: results / SUBTITLES / f"{stem if uses[stem.casefold()] == 1 else file}.vtt"
        for file, stem in stems.items()
    }


def deliver_subtitles(events: Iterable[Event], files: dict[str, Path], doubt_below: float) -> None:
    by_file: dict[str, list[Event]] = {file: [] for file in files}
    for event in events:
        by_file.get(event.path, []).append(event)
    for file, path in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        deliver(path, webvtt(by_file[file], doubt_below))


def withdraw_subtitles(results: Path, current: Iterable[Path]) -> None:
    """Those of recordings that have moved or gone, or are no longer cut."""
    kept = set(current)
    for record in (results / SUBTITLES).rglob(OWN_FOLDER):
        withdraw_others(record.parent, kept)


def _caption(event: Event, doubt_below: float) -> str:
    if not event.label:
        return "(no named class)"
    doubt, percent = "?" * (event.confidence < doubt_below), round(1e4 * event.confidence) // 100
    return f"{html.escape(as_one_line(event.label), quote=False)}{doubt} ({percent}%)"
