"""Writing answers into labels.csv and pairs.csv, each on disk before it is acknowledged."""

import os
import shutil
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

from cssc.datasets.answers import (
    LABEL_COLUMNS,
    PAIR_COLUMNS,
    label_records,
    pair_records,
)
from cssc.datasets.items import Item
from cssc.datasets.lookup import PathLookup
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE, Record, Sheet, read_sheet
from cssc.files import atomic
from cssc.pipeline.dataset import Dataset


class AnswerBook:
    """Each change reads the file anew, so edits that the user makes meanwhile are kept."""

    def __init__(self, dataset: Dataset, items: Sequence[Item]) -> None:
        self._lookup = PathLookup([item.path for item in items], dataset.source)
        self.labels_file = _file_to_write(dataset.answer_files(LABELS_FILE))
        self.pairs_file = _file_to_write(dataset.answer_files(PAIRS_FILE))

    def set_label(self, path: str, label: str) -> str:
        """Returns what the file said before. An empty label removes the item's line."""
        row = self._lookup.find(path)

        def matches(sheet: Sheet) -> list[tuple[Record, str]]:
            return [
                (record, said)
                for record, found, said in label_records(sheet, self._lookup)
                if found == row
            ]

        return _rewrite(self.labels_file, LABEL_COLUMNS, (path, label), matches)

    def set_relation(self, a: str, b: str, relation: str) -> str:
        """Likewise for a pair."""
        rows = {self._lookup.find(a), self._lookup.find(b)}

        def matches(sheet: Sheet) -> list[tuple[Record, str]]:
            return [
                (record, said)
                for record, *found, said in pair_records(sheet, self._lookup)
                if {*found} == rows
            ]

        return _rewrite(self.pairs_file, PAIR_COLUMNS, (a, b, relation), matches)


def _rewrite(
    path: Path,
    columns: Sequence[str],
    cells: Sequence[str],
    matches: Callable[[Sheet], list[tuple[Record, str]]],
) -> str:
    """The last cell is the answer. In a line that exists, no other cell is changed."""
    sheet = read_sheet(path, columns)
    found, answer = matches(sheet), cells[-1]
    if found:
        text = sheet.with_changed(
            [record for record, _ in found], {columns[-1]: answer} if answer else None
        )
    else:
        text = sheet.with_added(dict(zip(columns, cells, strict=True))) if answer else sheet.text
    with atomic(path, durable=True) as partial:
        partial.write_text(text, encoding="utf-8", newline="")
        if path.exists():
            shutil.copymode(path, partial)
    return found[0][1] if found else ""


def _file_to_write(files: list[Path]) -> Path:
    """The data set's own, unless it is read-only or a later file would override it."""
    own = files[0].resolve()
    writable = _writable(own.parent) and (not own.exists() or _writable(own))
    return own if writable and not files[-1].exists() else files[-1].resolve()


def _writable(path: Path) -> bool:
    # The permission bits count too: root could write anyway, but was asked not to.
    return os.access(path, os.W_OK) and bool(
        path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    )
