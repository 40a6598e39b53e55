"""The rows of labels.csv and pairs.csv, checked, each with the items that it is about."""

from pathlib import Path
from typing import NamedTuple

from cssc.datasets.following import Follower, Found
from cssc.datasets.history import Cells
from cssc.datasets.lookup import as_it_looks
from cssc.datasets.sheets import Record, Sheet, read_sheet

LABEL_COLUMNS, PAIR_COLUMNS = ("path", "label"), ("a", "b", "relation")
RELATIONS = ("same", "different")


class Statement(NamedTuple):
    record: Record
    cells: Cells
    found: Found

    @property
    def said(self) -> str:
        return self.cells[-1]


def read_labels(file: Path, follower: Follower) -> list[Statement]:
    return label_statements(read_sheet(file, LABEL_COLUMNS), follower)


def read_pairs(file: Path, follower: Follower) -> list[Statement]:
    return pair_statements(read_sheet(file, PAIR_COLUMNS), follower)


def label_statements(sheet: Sheet, follower: Follower) -> list[Statement]:
    """Those that give a label. All mistakes are counted before one is raised."""
    rows = [
        (record, (path, label.replace("\N{NO-BREAK SPACE}", " ")))
        for record, (path, label) in sheet.cells(*LABEL_COLUMNS)
        if label
    ]
    follower.notice_renamed_classes(dict(cells for _, cells in rows))
    statements: list[Statement] = []
    first: dict[int, Statement] = {}
    mistakes: list[tuple[Record, Exception]] = []
    for record, (path, label) in rows:
        try:
            own = Statement(record, (path, label), follower.find((path, label), sheet.path))
            if "\n" in label or "\r" in label:
                raise ValueError("the label runs over several lines. Is a quotation mark unclosed?")
            if own.found.rows and not own.found.moved:
                earlier = first.setdefault(own.found.rows[0], own)
                if earlier is not own and as_it_looks(earlier.said) != as_it_looks(label):
                    there = f"{earlier.said!r} on line {earlier.record.line}"
                    raise ValueError(f"{path!r} is {label!r} here but {there}")
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
        else:
            statements.append(own)
    sheet.refuse(mistakes)
    return statements


def pair_statements(sheet: Sheet, follower: Follower) -> list[Statement]:
    statements: list[Statement] = []
    mistakes: list[tuple[Record, Exception]] = []
    for record, (first, second, relation) in sheet.cells(*PAIR_COLUMNS):
        if not (first or second or relation):
            continue
        try:
            found = follower.find(cells := (first, second, relation.lower()), sheet.path)
            if cells[2] not in RELATIONS:
                raise ValueError(f"the relation must be same or different, not {relation!r}")
            if len(set(found.rows)) == 1 and cells[2] == "different" and not found.moved:
                raise ValueError(f"{first!r} cannot be different from itself")
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
        else:
            statements.append(Statement(record, cells, found))
    sheet.refuse(mistakes)
    return statements
