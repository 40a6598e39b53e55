"""A table of labels as an annotation program exports it, as rows of file, class, start and end."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cssc.catalog.listing import kind_of
from cssc.catalog.spans import decimal, seconds_in
from cssc.support.errors import UserError
from cssc.support.sheets import ANSWER_COLUMNS, LOG_FILE, Record, Sheet, has_columns, read_sheet
from cssc.tables.boris import is_from_boris, observation_of
from cssc.tables.headings import (
    TimeColumn,
    folder_columns,
    gives_spans,
    guessed,
    time_columns,
    translated,
)
from cssc.tables.tag_tables import read_tag_columns

LABEL_COLUMNS, TIME_COLUMNS = ("path", "label"), ("start", "end")
_EDGE = re.compile(r"(?:state )?(start|stop|point)")
_ELAN_OFFSET = re.compile(r"#.* -- offset: -?[1-9]\d*")
_ELAN_FILE = re.compile(r"#.*\.eaf", re.IGNORECASE)
_RATE = re.compile(r"fps.*|frame[ _]?rate")


def read_labels(path: Path) -> Sheet:
    sheet = _with_folder_column(_with_our_headings(path))
    if tuple(sheet.headings) == ANSWER_COLUMNS:
        remedy = f"copy {LOG_FILE}, or put its rows that say yes under the headings path,label"
        raise UserError(
            f"{path} is the answers.csv of a run, and also says what items are not: {remedy}"
        )
    times = time_columns(sheet.header)
    if gives_spans(times):
        _require_one_elan_clock(sheet)
        is_plain = has_columns(sheet.header, ["path", *TIME_COLUMNS]) and not is_from_boris(sheet)
        if is_plain and not _is_from_via(sheet):
            return sheet
        edges = times["start"], times.get("end") or times["duration"]
        return _converted(sheet, _spans(sheet, *edges, is_duration="end" not in times), edges)
    if "time" in times and (status := _status_column(sheet)) is not None:
        _refuse_observer_clock(sheet, times["time"])
        return _converted(sheet, _paired_events(sheet, times["time"], status), [times["time"]])
    return sheet


def _with_our_headings(path: Path) -> Sheet:
    """The spans of one recording may come without its name."""
    try:
        return read_sheet(path, LABEL_COLUMNS, (translated, guessed))
    except UserError:
        with suppress(UserError):
            times = time_columns(
                (sheet := read_sheet(path, ["label"], (translated, guessed))).header
            )
            if gives_spans(times) or ("time" in times and _status_column(sheet) is not None):
                return sheet
        if with_tags := read_tag_columns(path):
            return with_tags
        raise


def _with_folder_column(sheet: Sheet) -> Sheet:
    """Beside a column of file names, `path` may hold only their folders."""
    header = list(sheet.header)
    if "path" not in header or "folder" in header or is_from_boris(sheet):
        return sheet
    header[column := header.index("path")] = "folder"
    if not has_columns(header := translated(header), ["path"]):
        return sheet
    other = replace(sheet, header=header)
    names = [kind_of(name) for _, (name,) in other.cells("path")]
    are_folders = not any(kind_of(record.cells[column].strip()) for record in sheet.records)
    return other if names and are_folders and all(names) else sheet


def _require_one_elan_clock(sheet: Sheet) -> None:
    """ELAN can write its files and their media as rows that start with #."""
    notes = [row[0] for row in (*sheet.title, *(record.cells for record in sheet.records)) if row]
    if shifted := next(filter(_ELAN_OFFSET.fullmatch, notes), None):
        raise UserError(
            f"{sheet.path} has the line {shifted!r}, and does not say whether ELAN has added that "
            "offset to the times. Export it with the master media's offset added, and without "
            "the lines of media information."
        )
    documents = {note for note in notes if _ELAN_FILE.fullmatch(note)}
    if len({re.split(r"[#/\\]", note)[-1] for note in documents}) > 1:
        raise UserError(
            f"{sheet.path} names ELAN's files in rows of their own. "
            "Export it with the file's name in a column."
        )


def _refuse_observer_clock(sheet: Sheet, times: TimeColumn) -> None:
    if sheet.header[times.number].startswith("time_relative"):
        raise UserError(
            f"{sheet.path}: {sheet.headings[times.number]!r} counts from the start of the "
            "observation, and the table does not say where in the recording that is. If both "
            "start together, rename the column to time. If not, add the difference to it first."
        )


def _converted(
    sheet: Sheet, spans: Iterator[tuple[Record, str, str]], used: Sequence[TimeColumn]
) -> Sheet:
    """With a start and an end in seconds, instead of the `used` columns."""
    numbers, paths = {column.number for column in used}, sheet.column("path")
    header = ["" if c in numbers or h in TIME_COLUMNS else h for c, h in enumerate(sheet.header)]
    records = []
    for record, start, end in spans:
        cells = record.cells[: len(header)]
        if paths is not None:
            cells[paths] = _only_file(cells[paths].strip())
        records.append(record._replace(cells=[*cells, start, end]))
    return replace(sheet, is_converted=True, header=[*header, *TIME_COLUMNS], records=records)


def _spans(
    sheet: Sheet, starts: TimeColumn, ends: TimeColumn, is_duration: bool
) -> Iterator[tuple[Record, str, str]]:
    for record in sheet.records:
        start, end = _time(sheet, record, starts), _time(sheet, record, ends)
        if is_duration and end:
            with suppress(ValueError):
                end = decimal(seconds_in(start or "0") + seconds_in(end))
        yield record, start, end


def _paired_events(
    sheet: Sheet, times: TimeColumn, status: int
) -> Iterator[tuple[Record, str, str]]:
    """A row that starts a behaviour, with the next that stops it for the same subject."""
    begun: dict[tuple[str, ...], tuple[Record, str]] = {}
    folders = folder_columns(sheet.header)
    by_observation = is_from_boris(sheet)  # It may stop in a later file.
    for record in sheet.records:
        place = [*sheet.values(record, "path").values(), *(record.cells[c] for c in folders)]
        where = [observation_of(sheet, record)] if by_observation else place
        what = (*where, *sheet.values(record, "label", "subject").values())
        edge, time = record.cells[status].lower().split()[-1], _time(sheet, record, times)
        if edge == "point":
            yield record, time, time
        elif edge == "start":
            begun.setdefault(what, (record, time))
        elif what in begun:
            yield *begun.pop(what), time
        else:
            raise sheet.error(record, "this stops what no earlier row has started")
    yield from ((record, time, "") for record, time in begun.values())


def _status_column(sheet: Sheet) -> int | None:
    columns = (
        column
        for column in range(len(sheet.header) if sheet.records else 0)
        if all(_EDGE.fullmatch(record.cells[column].strip().lower()) for record in sheet.records)
    )
    return next(columns, None)


def _time(sheet: Sheet, record: Record, column: TimeColumn) -> str:
    """In seconds. What is no time stays as it is, for the reader of the rows to name."""
    typed, unit = sheet.with_decimal_point(record.cells[column.number].strip()), column.unit
    if unit == 1 or not typed:
        return typed
    rates = [
        sheet.with_decimal_point(cell)
        for name, cell in zip(sheet.header, record.cells, strict=False)
        if _RATE.fullmatch(name)
    ]
    if unit is None and not rates:
        heading = sheet.header[column.number]
        raise sheet.error(record, f"{heading!r} counts frames: give seconds, or add a column fps")
    try:
        return decimal(seconds_in(typed) * (unit or 1 / seconds_in(rates[0].strip())))
    except (ValueError, ZeroDivisionError):
        return f"{typed} ({sheet.header[column.number]})"


def _is_from_via(sheet: Sheet) -> bool:
    return any(path != _only_file(path) for _, (path,) in sheet.cells("path"))


def _only_file(cell: str) -> str:
    """The VGG Image Annotator wraps a file in a JSON list."""
    with suppress(ValueError):
        if cell.startswith('["'):
            (file,) = json.loads(cell)
            return str(file)
    return cell
