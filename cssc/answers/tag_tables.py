"""The shapes in which tables give several tags for an item, as the one that joins them."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cssc.answers.headings import translated
from cssc.catalog.names import TAG_SEPARATOR, tags_in
from cssc.errors import UserError
from cssc.sheets import Sheet, read_sheet

NO_TAGS = TAG_SEPARATOR
"""Unlike an empty cell, it never waits to be filled in."""
_YES = frozenset(("1", "1.0", "1,0", "true", "yes", "y", "x"))
_NO = frozenset(("0", "0.0", "0,0", "-1", "false", "no", "n", ""))
_OTHER_SEPARATORS = re.compile(r" *[,|] *")


def read_tag_columns(path: Path) -> Sheet | None:
    """A table with a column of 0 and 1 for each tag, if it is one. It cannot be edited."""
    try:
        sheet = read_sheet(path, ["path"], (translated,))
    except UserError:
        return None
    cells = [[own.strip().lower() for own in record.cells] for record in sheet.records]
    columns = [
        column
        for column, heading in enumerate(sheet.headings)
        if heading
        and column != sheet.column("path")
        and all(row[column] in _YES or row[column] in _NO for row in cells)
    ]
    if not any(row[column] in _YES for row in cells for column in columns):
        return None
    kept = [name for name in ("path", "folder", "start", "end") if sheet.has_column(name)]
    columns = [own for own in columns if sheet.header[own] not in kept]
    records = [
        record._replace(
            cells=[*said, _cell([sheet.headings[own] for own in columns if row[own] in _YES])]
        )
        for (record, said), row in zip(sheet.cells(*kept), cells, strict=True)
    ]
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


def _cell(tags: Sequence[str]) -> str:
    return TAG_SEPARATOR.join(tags) or NO_TAGS
