"""A user's own features as a data set: a .npy matrix, or a CSV file with a header."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cssc.arrays import Array
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE, Record, Sheet, parse_sheet, read_text
from cssc.errors import UserError

ENDINGS = (".npy", ".csv")
_NAME_HEADINGS = ("path", "id", "name", "file", "filename")


@dataclass(frozen=True)
class FeatureTable:
    names: list[str]
    labels: list[str]
    values: Array


def find_table(source: Path, has_media: bool) -> Path | None:
    """The source itself, its features.npy or features.csv or, without media, its only table."""
    if source.is_file():
        return source
    tables = [
        source / name
        for name in sorted(os.listdir(source))
        if name.lower().endswith(ENDINGS)
        and name.lower() not in (LABELS_FILE, PAIRS_FILE)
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
    return FeatureTable([str(row) for row in range(len(values))], [""] * len(values), values)


def _read_csv(path: Path) -> FeatureTable:
    def is_header(row: list[str]) -> bool:
        return sum(map(bool, row)) > 1 and (
            not row[0] or not any(map(_is_number, row)) or row[0] in _NAME_HEADINGS
        )

    sheet = parse_sheet(path, read_text(path), is_header)
    if sheet is None or not sheet.records:
        raise UserError(
            f"{path}, line 1: a feature table needs a header, such as id,label,x1,x2, and rows"
        )
    name_column = next((c for c in map(sheet.column, _NAME_HEADINGS) if c is not None), None)
    if name_column is None and not sheet.header[0]:  # The index that pandas and R write.
        name_column = 0
    label_column = sheet.column("label")
    features = [
        c
        for c, heading in enumerate(sheet.header)
        if heading and c not in (name_column, label_column)
    ]
    if not features:
        raise UserError(f"{path} has no column of numbers, so it is not a feature table")
    records = sheet.records
    names = [
        str(n) if name_column is None else record.cells[name_column].strip()
        for n, record in enumerate(records)
    ]
    counts = Counter(names)
    for record, name in zip(records, names, strict=True):
        if not name or counts[name] > 1:
            raise sheet.error(record, f"each row needs a name of its own, but this one is {name!r}")
    labels = [
        "" if label_column is None else record.cells[label_column].strip() for record in records
    ]
    return FeatureTable(
        names, labels, np.array([_numbers(sheet, record, features) for record in records])
    )


def _numbers(sheet: Sheet, record: Record, columns: list[int]) -> Array:
    try:
        return np.array([float(record.cells[column]) for column in columns])
    except ValueError:
        column = next(column for column in columns if not _is_number(record.cells[column]))
        cell, heading = record.cells[column], sheet.header[column]
        raise sheet.error(
            record, f"{cell!r} under {heading!r} is not a number such as 1234.5"
        ) from None


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
