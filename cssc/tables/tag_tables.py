"""The shapes in which tables give several tags for an item, as the one that joins them."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from textwrap import shorten

from cssc.catalog.names import TAG_SEPARATOR, tags_in
from cssc.support.errors import UserError
from cssc.support.sheets import Record, Sheet, read_sheet
from cssc.tables.headings import gives_spans, looks_like_a_folder, time_columns, translated

NO_TAGS = TAG_SEPARATOR
"""Unlike an empty cell, it never waits to be filled in."""
_MARKS = dict.fromkeys(("true", "yes", "y", "x"), True) | dict.fromkeys(
    ("false", "no", "n", ""), False
)
_NUMBERS = {1.0: True, 0.0: False, -1.0: False}
_BOOKKEEPING = (
    *("id", "annotator", "annotation_id", "was_cancelled"),  # Label Studio
    *("region_count", "region_id"),  # The VGG Image Annotator
    "deleteflag",  # Timelapse
)
OTHER_SEPARATORS = re.compile(r" *[,|] *")


def read_tag_columns(path: Path) -> Sheet | None:
    """A table with a column of 0 and 1 for each tag, if it is one."""
    try:
        sheet = read_sheet(path, ["path"], (translated,))
    except UserError:
        return None
    columns = [
        column
        for column, heading in enumerate(sheet.header)
        if heading not in ("", *_BOOKKEEPING) and column != sheet.column("path")
        if not _says_where(sheet, column) and _is_of_marks(sheet, column)
    ]
    if not columns:
        return None
    records, mistakes = [], list[tuple[Record, Exception]]()
    for record in sheet.records:
        marks = {sheet.headings[column]: _mark(record.cells[column]) for column in columns}
        if unclear := [tag for tag, mark in marks.items() if mark is None]:
            mistakes.append((record, ValueError(f"{unclear[0]!r} must be 1 or 0")))
        tags = _cell([*filter(marks.get, marks)])
        records.append(record._replace(cells=[*record.cells[: len(sheet.header)], tags]))
    sheet.refuse(mistakes)
    others = ["" if c in columns or h == "label" else h for c, h in enumerate(sheet.header)]
    return replace(sheet, is_converted=True, header=[*others, "label"], records=records)


def unwrapped(cell: str) -> str:
    """The classes in a list as pandas writes it, or in JSON. A ValueError if it holds more.

    Label Studio has {"choices": [...]}, and the VGG Image Annotator {"attribute": "class"}.
    """
    value = _parsed(cell)
    if not isinstance(value, list | dict):
        return cell
    if isinstance(value, dict) and len(value) < 2:
        if isinstance(value := next(iter(value.values()), ""), str):
            return value.strip()
        value = value if isinstance(value, list | dict) else [value]
    if isinstance(value, dict) or any(isinstance(part, list | dict) for part in value):
        raise ValueError(
            f"{shorten(cell, 50, placeholder=' ...')!r} holds regions or several attributes, and "
            "not a class: put the class alone in its place"
        )
    return _cell(list(map(str, value))) if all(isinstance(v, str | int) for v in value) else cell


def tag_cells(cells: Sequence[str], lists_all: bool) -> list[str]:
    """An empty cell means no tags, unless the table is a list of files that is being filled in.

    Commas and bars separate tags if one of the parts is also a tag by itself.
    """
    is_template = lists_all or 2 * cells.count("") > len(cells)
    tags = {tag for cell in set(cells) for tag in tags_in(cell)}
    parts = {tag: OTHER_SEPARATORS.split(tag) for tag in tags}
    if not any(len(pieces) > 1 and tags.intersection(pieces) for pieces in parts.values()):
        parts = {tag: [tag] for tag in tags}
    return [
        _cell([piece for tag in tags_in(cell) for piece in parts[tag]])
        if cell or not is_template
        else ""
        for cell in cells
    ]


def _parsed(cell: str) -> object:
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                return parse(cell)
    return cell


def _says_where(sheet: Sheet, column: int) -> bool:
    """A span's times and a folder can be 0 and 1 too, but a lone `stop` is a tag."""
    times = time_columns(sheet.header)
    is_edge = gives_spans(times) and any(time.number == column for time in times.values())
    return is_edge or looks_like_a_folder(sheet.header[column])


def _is_of_marks(sheet: Sheet, column: int) -> bool:
    """Mostly, so that one slip is named and does not cost the whole tag."""
    marks = [
        _mark(record.cells[column]) for record in sheet.records if record.cells[column].strip()
    ]
    return True in marks and 2 * marks.count(None) <= len(marks)


def _mark(cell: str) -> bool | None:
    try:
        return _NUMBERS.get(float(cell.replace(",", ".")))
    except ValueError:
        return _MARKS.get(cell.strip().lower())


def _cell(tags: Sequence[str]) -> str:
    return TAG_SEPARATOR.join(tags) or NO_TAGS
