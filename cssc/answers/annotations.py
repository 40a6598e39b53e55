"""A table of labels as an annotation program exports it, as rows of file, class, start and end."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cssc.answers.headings import TimeColumn, guessed, time_columns, translated
from cssc.answers.tag_tables import read_tag_columns
from cssc.catalog.listing import kind_of
from cssc.catalog.spans import decimal, seconds_in
from cssc.errors import UserError
from cssc.sheets import Record, Sheet, has_columns, read_sheet

LABEL_COLUMNS, TIME_COLUMNS = ("path", "label"), ("start", "end")
_EDGE = re.compile(r"(?:state )?(start|stop|point)")
_RATE = re.compile(r"fps.*|frame[ _]?rate")


def read_labels(path: Path) -> Sheet:
    """One that needs more than other headings comes without its lines, and cannot be edited."""
    sheet = _with_folder_column(_with_our_headings(path))
    times = time_columns(sheet.header)
    if "start" in times and times.keys() & {"end", "duration"}:
        is_plain = has_columns(sheet.header, ["path", *TIME_COLUMNS]) and not _is_from_via(sheet)
        return sheet if is_plain else _converted(sheet, _spans(sheet, times))
    if "time" in times and (status := _status_column(sheet)) is not None:
        return _converted(sheet, _paired_events(sheet, times["time"], status))
    return sheet


def can_be_edited(path: Path) -> bool:
    try:
        return bool(read_labels(path).lines)
    except UserError:  # Reading it for its labels will name the cause.
        return True


def _with_our_headings(path: Path) -> Sheet:
    """The spans of one recording may come without its name."""
    try:
        return read_sheet(path, LABEL_COLUMNS, (translated, guessed))
    except UserError:
        with suppress(UserError):
            times = time_columns(
                (sheet := read_sheet(path, ["label"], (translated, guessed))).header
            )
            has_spans = "start" in times and times.keys() & {"end", "duration"}
            if has_spans or ("time" in times and _status_column(sheet) is not None):
                return sheet
        if with_tags := read_tag_columns(path):
            return with_tags
        raise


def _with_folder_column(sheet: Sheet) -> Sheet:
    """Beside a column of file names, `path` may hold only their folders."""
    header = list(sheet.header)
    if "path" not in header or "folder" in header:
        return sheet
    header[column := header.index("path")] = "folder"
    if not has_columns(header := translated(header), ["path"]):
        return sheet
    other = replace(sheet, header=header)
    names = [kind_of(name) for _, (name,) in other.cells("path")]
    are_folders = not any(kind_of(own.cells[column].strip()) for own in sheet.records)
    return other if names and are_folders and all(names) else sheet


def _converted(sheet: Sheet, spans: Iterator[tuple[Record, str, str]]) -> Sheet:
    names, records = ["path", "folder", "label"], []
    for record, start, end in spans:
        said = sheet.values(record, *names)
        cells = [_only_value(said.get(name, "")) for name in names]
        records.append(record._replace(cells=[*cells, start, end]))
    return Sheet(sheet.path, [], sheet.delimiter, [*names, *TIME_COLUMNS], records)


def _spans(sheet: Sheet, times: Mapping[str, TimeColumn]) -> Iterator[tuple[Record, str, str]]:
    for record in sheet.records:
        start, end = (
            _time(sheet, record, own)
            for own in (times["start"], times.get("end") or times["duration"])
        )
        if "end" not in times and end:
            with suppress(ValueError):
                end = decimal(seconds_in(start or "0") + seconds_in(end))
        yield record, start, end


def _paired_events(
    sheet: Sheet, times: TimeColumn, status: int
) -> Iterator[tuple[Record, str, str]]:
    """A row that starts a behaviour, with the next that stops it for the same subject."""
    begun: dict[tuple[str, ...], tuple[Record, str]] = {}
    for record in sheet.records:
        what = tuple(sheet.values(record, *LABEL_COLUMNS, "folder", "subject").values())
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
        if all(_EDGE.fullmatch(own.cells[column].strip().lower()) for own in sheet.records)
    )
    return next(columns, None)


def _time(sheet: Sheet, record: Record, column: TimeColumn) -> str:
    """In seconds. What is no time stays as it is, for the reader of the rows to name."""
    typed, unit = sheet.with_decimal_point(record.cells[column.number].strip()), column.unit
    if unit == 1 or not typed:
        return typed
    rates = [
        sheet.with_decimal_point(own)
        for name, own in zip(sheet.header, record.cells, strict=False)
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
    return any(path != _only_value(path) for _, (path,) in sheet.cells("path"))


def _only_value(cell: str) -> str:
    """The VGG Image Annotator wraps a file in a JSON list, and a class in an object."""
    with suppress(ValueError):
        if cell.startswith(('["', "{")):
            wrapped = json.loads(cell)
            (value,) = (wrapped.values() if isinstance(wrapped, dict) else wrapped) or [""]
            return str(value)
    return cell
