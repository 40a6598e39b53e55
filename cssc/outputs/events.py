"""Runs of windows with one label: events.csv, and a WebVTT file for each recording."""

import html
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.names import as_one_line, without_ending
from cssc.catalog.spans import Span, clock, decimal
from cssc.catalog.table import CLIP, Catalog, Item
from cssc.support.delivery import deliver, withdraw_others
from cssc.support.files import OWN_FOLDER, csv_text
from cssc.verdicts.predictions import Predictions

SUBTITLES = "subtitles"


class Event(NamedTuple):
    path: str
    start: float
    end: float
    label: str
    """Empty where the windows are of no named class."""
    confidence: float
    """The mean over its time."""


def find_events(result: Predictions, items: Catalog) -> list[Event]:
    """A window that was skipped ends a run. A clip that stayed whole is one event."""
    spans = [i.span or (Span(0, i.length) if i.kind == CLIP else None) for i in items]
    events = [event for part in result.by_tag() for event in _runs(part, items, spans, 0)]
    return events if result.tags is None else sorted(event for event in events if event.label)


def find_stretches(result: Predictions, items: Catalog) -> list[Event]:
    """The recordings' events, parted wherever doubt begins or ends, which a mean would hide."""
    if not items.has_windows:
        return []
    return _runs(result, items, (item.span for item in items), result.doubt_below)


def _runs(
    result: Predictions, items: Iterable[Item], spans: Iterable[Span | None], doubt_below: float
) -> list[Event]:
    events: list[Event] = []
    for item, span, (_, label, confidence, _) in zip(items, spans, result.rows(), strict=True):
        if not span:
            continue
        last = events[-1] if events and events[-1][::3] == (item.file, label) else None
        if (
            last
            and last.end == span.start
            and (last.confidence < doubt_below) == (confidence < doubt_below)
        ):
            mean = last.confidence + span.seconds / (span.end - last.start) * (
                confidence - last.confidence
            )
            events[-1] = last._replace(end=span.end, confidence=mean)
        else:
            events.append(Event(item.file, *span, label, confidence))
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
