"""A user's own features as a data set: a .npy matrix, or a CSV file with a header."""

import os
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cssc.support.arrays import Array
from cssc.support.errors import UserError
from cssc.support.sheets import (
    LABELS_FILE,
    PAIRS_FILE,
    TICKS_FILE,
    Record,
    Sheet,
    open_text,
    stream_sheet,
)

ENDINGS = (".npy", ".csv")
_NAME_HEADINGS = ("path", "id", "name", "file", "filename")
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class FeatureTable:
    names: list[str]
    labels: list[str]
    values: Array
    columns: list[str]
    """Their headings or, in a .npy file, their numbers."""
    warnings: list[str] = field(default_factory=list)


def find_table(source: Path, has_media: bool) -> Path | None:
    """The source itself, its features.npy or features.csv or, without media, its only table."""
    if source.is_file():
        return source
    tables = [
        source / name
        for name in sorted(os.listdir(source))
        if name.lower().endswith(ENDINGS)
        and name.lower() not in (LABELS_FILE, PAIRS_FILE, TICKS_FILE)
        and name[0] != "."
    ]
    named = [table for table in tables if table.stem.lower() == "features"]
    tables = named or ([] if has_media else tables)
    if len(tables) > 1:
        raise UserError(
            f"{source} holds both {tables[0].name} and {tables[1].name}: keep one feature table"
        )
    return tables[0] if tables else None


def read_table(path: Path) -> FeatureTable:
    if path.suffix.lower() not in ENDINGS:
        raise UserError(f"{path} is neither a folder nor a feature table (.npy or .csv)")
    table = _read_npy(path) if path.suffix.lower() == ".npy" else _read_csv(path)
    if len(bad := np.flatnonzero(~np.isfinite(table.values).all(axis=1))):
        raise UserError(f"{path}: item {table.names[bad[0]]} has a value that is NaN or infinite")
    return table


def _read_npy(path: Path) -> FeatureTable:
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError, EOFError) as error:
        raise UserError(f"{path} is not a .npy file of numbers: {error}") from error
    if values.ndim != 2 or values.dtype.kind not in "fiub" or not values.size:
        raise UserError(
            f"{path} must hold numbers, a row an item; it is {values.dtype} {values.shape}"
        )
    names, columns = (list(map(str, range(size))) for size in values.shape)
    return FeatureTable(names, [""] * len(values), values, columns)


def _read_csv(path: Path) -> FeatureTable:
    """Row by row, so that the text is never in memory."""

    def is_header(row: list[str]) -> bool:
        return sum(map(bool, row)) > 1 and (
            not row[0] or not any(map(_is_number, row)) or row[0] in _NAME_HEADINGS
        )

    with open_text(path) as file:
        found = stream_sheet(path, file, is_header)
        if not found or not (table := _read_rows(*found)).names:
            raise UserError(
                f"{path}, line 1: a feature table needs a header, such as id,label,x1,x2, and rows"
            )
    return table


def _read_rows(sheet: Sheet, records: Iterator[Record]) -> FeatureTable:
    name_column = next((c for c in map(sheet.column, _NAME_HEADINGS) if c is not None), None)
    if name_column is None and not sheet.header[0]:  # The index that pandas and R write.
        name_column = 0
    label_column = sheet.column("label")
    numbers = _Numbers(sheet, {name_column, label_column})
    labels: dict[str, str] = {}
    warnings = []
    for record in records:
        name = str(len(labels)) if name_column is None else record.cells[name_column].strip()
        if _TOTAL.fullmatch(first := record.cells[name_column or 0].strip()):
            warnings.append(f"line {record.line} is left out, since {first!r} is no item")
            continue
        if not name or name in labels:
            raise sheet.error(record, f"each row needs a name of its own, but this one is {name!r}")
        labels[name] = "" if label_column is None else record.cells[label_column].strip()
        numbers.add(record)
    # -1 is scikit-learn's mark for no label, but beside +1 alone it is a class.
    if {label.removesuffix(".0").lstrip("+") for label in labels.values()} - {""} == {"-1", "1"}:
        warnings.append("-1 and 1 are taken for two classes; leave the label empty for none")
        given = list(labels.values())
    else:
        given = ["" if label in ("-1", "-1.0") else label for label in labels.values()]
    return FeatureTable(list(labels), given, numbers.matrix(), numbers.headings, warnings)


class _Numbers:
    """The columns of numbers, with decimal points or, where nothing else can be meant, commas."""

    def __init__(self, sheet: Sheet, other_columns: set[int | None]) -> None:
        self._sheet, self._values = sheet, array("d")
        self._columns = [
            c for c, name in enumerate(sheet.header) if name and c not in other_columns
        ]
        if not self._columns:
            raise UserError(f"{sheet.path} has no column of numbers, so it is not a feature table")
        self.headings = [sheet.header[column] for column in self._columns]
        self._first_comma: tuple[Record, str] | None = None
        self._has_points, self._commas_are_decimal = False, sheet.delimiter == ";"

    def add(self, record: Record) -> None:
        cells = [record.cells[column] for column in self._columns]
        joined = "".join(cells)
        self._has_points |= "." in joined
        if "," in joined:
            with_comma = [cell.strip() for cell in cells if "," in cell]
            self._first_comma = self._first_comma or (record, with_comma[0])
            self._commas_are_decimal |= not all(map(_THOUSANDS.fullmatch, with_comma))
            cells = [cell.replace(",", ".") for cell in cells]
        try:
            self._values.extend(map(float, cells))
        except ValueError:
            column = next(c for c in self._columns if not _is_number(record.cells[c]))
            cell, heading = record.cells[column], self._sheet.header[column]
            message = f"{cell!r} under {heading!r} is not a number such as 1234.5"
            raise self._sheet.error(record, message) from None

    def matrix(self) -> Array:
        if self._first_comma and (self._has_points or not self._commas_are_decimal):
            record, cell = self._first_comma
            advice = "Save all numbers without thousands separators, and with one decimal mark."
            raise self._sheet.error(record, f"the comma in {cell!r} is ambiguous. {advice}")
        return np.frombuffer(self._values).reshape(-1, len(self._columns))


def _is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True
