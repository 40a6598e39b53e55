"""The shapes in which tables give several tags for an item, as the one that joins them."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cssc.answers.headings import translated
from cssc.catalog.names import TAG_SEPARATOR, tags_in
from cssc.errors import UserError
from cssc.sheets import Record, Sheet, read_sheet

NO_TAGS = TAG_SEPARATOR
"""Unlike an empty cell, it never waits to be filled in."""
_MARKS = dict.fromkeys(("true", "yes", "y", "x"), True) | dict.fromkeys(
    ("false", "no", "n", ""), False
)
_NUMBERS = {1.0: True, 0.0: False, -1.0: False}
_OTHER_SEPARATORS = re.compile(r" *[,|] *")


def read_tag_columns(path: Path) -> Sheet | None:
    """A table with a column of 0 and 1 for each tag, if it is one. It cannot be edited."""
    try:
        sheet = read_sheet(path, ["path"], (translated,))
    except UserError:
        return None
    kept = [name for name in ("path", "folder", "start", "end") if sheet.has_column(name)]
    free = {*range(len(sheet.header))} - {*map(sheet.column, kept)}
    columns = [own for own in sorted(free) if sheet.headings[own] and _is_of_marks(sheet, own)]
    if not columns:
        return None
    records, mistakes = [], list[tuple[Record, Exception]]()
    for record, said in sheet.cells(*kept):
        marks = {sheet.headings[own]: _mark(record.cells[own]) for own in columns}
        if unclear := [tag for tag, own in marks.items() if own is None]:
            mistakes.append((record, ValueError(f"{unclear[0]!r} must be 1 or 0")))
        records.append(record._replace(cells=[*said, _cell([*filter(marks.get, marks)])]))
    sheet.refuse(mistakes)
    return Sheet(path, [], sheet.delimiter, [*kept, "label"], records)


def without_brackets(cell: str) -> str:
    """pandas writes a list as Python does, which covers JSON."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError):
            if all(isinstance(own, str | int) for own in ast.literal_eval(cell)):
                return _cell([str(own) for own in ast.literal_eval(cell)])
    return cell


def tag_cells(cells: Sequence[str], lists_all: bool) -> list[str]:
    """An empty cell means no tags, unless the table is a list of files that is being filled in.

    Commas and bars separate tags if one of the parts is also a tag by itself.
    """
    is_template = lists_all or 2 * cells.count("") > len(cells)
    tags = {tag for cell in set(cells) for tag in tags_in(cell)}
    parts = {tag: _OTHER_SEPARATORS.split(tag) for tag in tags}
    if not any(len(own) > 1 and tags.intersection(own) for own in parts.values()):
        parts = {tag: [tag] for tag in tags}
    return [
        _cell([own for tag in tags_in(cell) for own in parts[tag]])
        if cell or not is_template
        else ""
        for cell in cells
    ]


def _is_of_marks(sheet: Sheet, column: int) -> bool:
    """Mostly, so that one slip is named and does not cost the whole tag."""
    marks = [_mark(own.cells[column]) for own in sheet.records if own.cells[column].strip()]
    return True in marks and 2 * marks.count(None) <= len(marks)


def _mark(cell: str) -> bool | None:
    try:
        return _NUMBERS.get(float(cell.replace(",", ".")))
    except ValueError:
        return _MARKS.get(cell.strip().lower())


def _cell(tags: Sequence[str]) -> str:
    return TAG_SEPARATOR.join(tags) or NO_TAGS
