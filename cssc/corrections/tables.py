"""Reading predictions.csv and predictions.xlsx as a spreadsheet has saved them."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from cssc.support.sheets import has_columns, parse_sheet, read_text
from cssc.tables.annotations import LABEL_COLUMNS
from cssc.verdicts.predictions import COLUMNS


class Line(NamedTuple):
    """A column that the person has deleted is empty."""

    path: str
    label: str
    confidence: str = ""
    source: str = ""


def read_lines(path: Path) -> list[Line]:
    """None if the file is no such table."""
    if path.suffix == ".xlsx":
        return list(_workbook_lines(path)) if zipfile.is_zipfile(path) else []
    sheet = parse_sheet(path, read_text(path), lambda row: has_columns(row, LABEL_COLUMNS))
    return [Line(**sheet.values(record, *COLUMNS)) for record in sheet.records] if sheet else []


def _workbook_lines(path: Path) -> Iterator[Line]:
    import openpyxl  # Slow to import, and only needed once the workbook is edited.

    # It warns of the styles that it would not keep on saving.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        for sheet in book.worksheets:
            columns: dict[str, int] = {}
            for values in sheet.iter_rows(values_only=True):
                cells = ["" if value is None else str(value).strip() for value in values]
                if columns:
                    yield Line(**{name: "".join(cells[c : c + 1]) for name, c in columns.items()})
                # The sheets of duplicates have paths and labels too, after their group.
                elif {*LABEL_COLUMNS} <= {*(row := [c.lower() for c in cells])} and row[
                    0
                ] != "group":
                    columns = {name: row.index(name) for name in COLUMNS if name in row}
