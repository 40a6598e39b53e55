"""BORIS's times as seconds of one file.

Its clock is the observation's: it starts at the time offset, and runs on from file to file.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from cssc.catalog.listing import kind_of
from cssc.catalog.lookup import PathLookup
from cssc.catalog.spans import decimal, seconds_in
from cssc.catalog.table import CLIP, PHOTO, Catalog
from cssc.support.sheets import Record, Sheet

_OBSERVATION, _OFFSET, _SOURCE = "observation id", "time offset", "source"
_LENGTHS, _TOTAL = "media duration", "total length"
_FIRST_PLAYER = re.compile(r"player #1: ?([^|]*)", re.IGNORECASE)
_TOLERANCE = 0.5
"""Seconds. Two programs may differ by this much on where a file ends."""
_REMEDY = (
    "Export it from BORIS 8 or later, with all its columns, or give each file's own seconds "
    "under the headings path,start,end,label"
)


class ObservedEvent(NamedTuple):
    record: Record
    path: str
    start: str
    end: str


class _Part(NamedTuple):
    path: str
    start: float
    end: float


def is_from_boris(sheet: Sheet) -> bool:
    headings = set(map(_without_unit, sheet.headings)) | {row[0] for row in _title(sheet)}
    return {"behavior", _OBSERVATION} <= headings


def observation_of(sheet: Sheet, record: Record) -> str:
    """Empty for a row that was added to the table, whose times are those of its file."""
    return _stated(sheet, record, _OBSERVATION)


def on_file_clocks(
    sheet: Sheet,
    events: Sequence[ObservedEvent],
    files: Catalog,
    lookup: PathLookup,
    whole_path: Callable[[str], str],
) -> list[ObservedEvent]:
    """An event that runs on into the next file becomes one for each.

    `whole_path` turns a path of this table into one of the data set, as the events have them.
    """
    observations, mistakes = defaultdict(list), list[tuple[Record, Exception]]()
    for event in events:
        has_time = event.start and kind_of(event.path) != PHOTO
        observation = observation_of(sheet, event.record) if has_time else ""
        observations[observation].append(event)
        try:
            for time in filter(None, (event.start, event.end) if observation else ()):
                _signed(sheet, time)
        except ValueError as error:
            mistakes.append((event.record, error))
    sheet.refuse(mistakes)
    converted = observations.pop("", [])
    for its_events in observations.values():
        record = its_events[0].record
        try:
            listed = list(map(whole_path, _listed_files(sheet, record)))
            parts = _playlist(sheet, its_events, listed, files, lookup)
            for event in its_events:
                record = event.record
                converted += _pieces(sheet, event, parts)
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
    sheet.refuse(mistakes)
    return sorted(converted, key=lambda event: event.record.line)


def _playlist(
    sheet: Sheet,
    events: Sequence[ObservedEvent],
    listed: list[str],
    files: Catalog,
    lookup: PathLookup,
) -> list[_Part]:
    """The observation's files in their order, each with its stretch of the clock."""
    record, starts = events[0].record, defaultdict[str, list[float]](list)
    for start, path in sorted((_signed(sheet, event.start), event.path) for event in events):
        starts[path].append(start)
    offsets = {_signed(sheet, _stated(sheet, event.record, _OFFSET) or "0") for event in events}
    if len(offsets) > 1:
        raise ValueError("the rows of this observation differ in their time offset: give all one")
    offset = offsets.pop()
    named = [path for path in starts if kind_of(path) and not _FIRST_PLAYER.search(path)]
    # The column of names goes first, since it is the one that people correct.
    paths = named if len(named) == 1 and len(listed) < 2 else listed or list(starts)
    total = "" if listed else _stated(sheet, record, _TOTAL)
    if len(paths) == 1:
        if total:
            with suppress(LookupError):  # The reader of the rows follows a file that has moved.
                _require_total(sheet, total, [_length(paths[0], files, lookup)])
        return [_Part(paths[0], offset, math.inf)]
    stated = _stated(sheet, record, _LENGTHS).partition("|")[0].split(";")
    if listed and len(stated) == len(paths):
        lengths = [_signed(sheet, length) for length in stated]
    else:
        lengths = [_length(path, files, lookup) for path in paths]
    edges = pairwise(accumulate(lengths, initial=offset))
    parts = [_Part(path, *stretch) for path, stretch in zip(paths, edges, strict=True)]
    if not listed:
        _require_total(sheet, total, lengths)
        _require_whole(parts, starts, () if total else _others(paths, files, lookup))
    return parts


def _listed_files(sheet: Sheet, record: Record) -> list[str]:
    """Those of the first player, whose clock it is. BORIS 7 has them above the header."""
    if match := _FIRST_PLAYER.match(_stated(sheet, record, _SOURCE)):
        return [path.strip() for path in match[1].split(";") if path.strip()]
    return [row[1] for row in _title(sheet) if row[0] == "player 1"]


def _require_total(sheet: Sheet, total: str, lengths: Sequence[float]) -> None:
    if total not in ("", "NA") and _signed(sheet, total) > sum(lengths) + _TOLERANCE * len(lengths):
        raise ValueError(
            f"the observation lasts {total} s, and the files that its rows name only "
            f"{decimal(sum(lengths))} s, so its times cannot be placed. {_REMEDY}"
        )


def _require_whole(
    parts: Sequence[_Part], starts: Mapping[str, Sequence[float]], other_lengths: Sequence[float]
) -> None:
    """No row names a file without events, and yet it would delay all the later ones."""
    for part in parts:
        first, last = min(starts[part.path]), max(starts[part.path])
        if first < part.start - _TOLERANCE or last > part.end + _TOLERANCE:
            raise ValueError(
                f"BORIS's clock runs on from file to file, and so {part.path!r} should last from "
                f"{decimal(part.start)} to {decimal(part.end)} s, "
                f"but its events do not fit that. {_REMEDY}"
            )
    room = min(starts[parts[-1].path]) - parts[-1].start
    if any(length <= room + _TOLERANCE for length in other_lengths):
        raise ValueError(
            "BORIS's clock runs on from file to file, and the table does not say whether a file "
            f"without events came before {parts[-1].path!r}. {_REMEDY}"
        )


def _pieces(sheet: Sheet, event: ObservedEvent, parts: Sequence[_Part]) -> Iterator[ObservedEvent]:
    start = _signed(sheet, event.start)
    end = _signed(sheet, event.end) if event.end else math.inf
    if start < (offset := parts[0].start):
        raise ValueError(f"{event.start} s is before the time offset of {decimal(offset)} s")
    reached = [part for part in parts if part.end > start] or parts[-1:]
    for part in reached:
        # The last file takes all the rest, so that an end past it is refused like any other.
        piece = max(start, part.start), end if part is parts[-1] else min(end, part.end)
        is_whole = piece == (start, end)
        is_brief_event = end - start < 2 * _TOLERANCE and part is reached[0]
        if is_whole or is_brief_event or piece[1] - piece[0] >= _TOLERANCE:
            texts = (decimal(time - part.start) if time < math.inf else "" for time in piece)
            yield ObservedEvent(event.record, part.path, *texts)


def _length(path: str, files: Catalog, lookup: PathLookup) -> float:
    if not (length := files[lookup.find(path)].length):
        raise LookupError(f"the length of {path!r} is unknown, and later times depend on it")
    return length


def _others(paths: Sequence[str], files: Catalog, lookup: PathLookup) -> list[float]:
    """The lengths of all other clips."""
    rows = set(map(lookup.find, paths))
    return [item.length for row, item in enumerate(files) if item.kind == CLIP and row not in rows]


def _stated(sheet: Sheet, record: Record, heading: str) -> str:
    """In its column or, as BORIS 7 has it, above the header."""
    in_columns = zip(map(_without_unit, sheet.headings), record.cells, strict=False)
    cells = (cell.strip() for name, cell in (*in_columns, *_title(sheet)) if name == heading)
    return next(cells, "")


@cache
def _without_unit(heading: str) -> str:
    """R and spreadsheets respell the brackets and the spaces."""
    return " ".join(re.findall(r"[^\W_]+", heading.lower())).removesuffix(" s")


def _title(sheet: Sheet) -> list[tuple[str, str]]:
    return [(_without_unit(row[0]), row[1].strip()) for row in sheet.title if len(row) > 1]


def _signed(sheet: Sheet, typed: str) -> float:
    typed = sheet.with_decimal_point(typed.strip())
    return -seconds_in(typed[1:]) if typed.startswith("-") else seconds_in(typed)
