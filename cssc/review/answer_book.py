"""Writing answers into labels.csv and pairs.csv, each on disk before it is acknowledged."""

import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cssc.datasets.answers import reaffirm
from cssc.datasets.following import Follower
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE, Record, Sheet, read_sheet
from cssc.datasets.statements import (
    LABEL_COLUMNS,
    PAIR_COLUMNS,
    Statement,
    label_statements,
    pair_statements,
)
from cssc.files import atomic
from cssc.pipeline.dataset import Dataset

_COLUMNS = {LABELS_FILE: LABEL_COLUMNS, PAIRS_FILE: PAIR_COLUMNS}


class Edit(NamedTuple):
    """One row's text before and after; empty where there is no such row."""

    file: str
    before: str
    after: str


class AnswerBook:
    """Each change reads the file anew, so edits that the user makes meanwhile are kept."""

    def __init__(self, dataset: Dataset, follower: Follower) -> None:
        self._follower = follower
        self.files = {name: _file_to_write(dataset.answer_files(name)) for name in _COLUMNS}

    def write(self, answers: Mapping[tuple[str, ...], str]) -> list[Edit]:
        """Labels for single paths, and relations for two. An empty answer takes one back."""
        by_file: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for paths, said in answers.items():
            by_file[LABELS_FILE if len(paths) == 1 else PAIRS_FILE][paths] = said
        # Both files are read before either is written.
        planned = {name: self._changes(name, own) for name, own in by_file.items()}
        reaffirm([(a, b, said) for (a, b), said in by_file[PAIRS_FILE].items()], self._follower)
        self._follower.history.save()
        for sheet, changes in planned.values():
            _save(sheet, changes)
        return [
            Edit(name, sheet.text_of(record) if record else "", text)
            for name, (sheet, changes) in planned.items()
            for record, text in changes
        ]

    def rename_absent(self, old: str, new: str) -> list[Edit]:
        """In the rows whose files are gone, which would bring the old name back with them."""
        sheet, known = (
            read_sheet(self.files[LABELS_FILE], LABEL_COLUMNS),
            self._follower.history.files,
        )
        changes = []
        for record, cells, found in label_statements(sheet, self._follower):
            if cells[1] == old and not found.rows:
                known[cells[0], new] = found.files
                changes.append((record, sheet.text_for({"label": new}, record)))
        self._follower.history.save()
        _save(sheet, changes)
        return [Edit(LABELS_FILE, sheet.text_of(record), text) for record, text in changes]

    def revert(self, edits: Sequence[Edit]) -> int:
        """Returns the number of rows that stay, since the user has changed them."""
        n_staying = 0
        for name in {edit.file for edit in edits}:
            sheet = read_sheet(self.files[name], _COLUMNS[name])
            by_text = defaultdict(list)
            for record in sheet.records:
                by_text[sheet.text_of(record)].append(record)
            changes: list[tuple[Record | None, str]] = []
            for _, before, after in (edit for edit in reversed(edits) if edit.file == name):
                if not after:
                    changes.append((None, before))
                elif by_text[after]:
                    changes.append((by_text[after].pop(), before))
                else:
                    n_staying += 1
            _save(sheet, changes)
        return n_staying

    def _changes(
        self, name: str, answers: Mapping[tuple[str, ...], str]
    ) -> tuple[Sheet, list[tuple[Record | None, str]]]:
        """In a row that exists only the answer changes, and the path of a file that has moved."""
        columns, follower = _COLUMNS[name], self._follower
        sheet = read_sheet(self.files[name], columns)
        read = label_statements if name == LABELS_FILE else pair_statements
        stated: dict[frozenset[int], list[Statement]] = defaultdict(list)
        for statement in read(sheet, follower):
            stated[frozenset(statement.found.rows)].append(statement)
        blank = self._blank_rows(sheet) if name == LABELS_FILE else {}
        changes: list[tuple[Record | None, str]] = []

        def change(record: Record | None, cells: Sequence[str]) -> None:
            changes.append((record, sheet.text_for(dict(zip(columns, cells, strict=True)), record)))

        for paths, said in answers.items():
            rows = [follower.contents.rows[path] for path in paths]
            for record, cells, found in stated[frozenset(rows)]:
                if not said and sum(bool(cell.strip()) for cell in record.cells) > len(columns):
                    change(record, (cells[0], "") if name == LABELS_FILE else ("", "", ""))
                elif not said:
                    changes.append((record, ""))
                elif said != cells[-1]:
                    typed = () if found.moved else cells[:-1]
                    change(record, follower.new_cells(found.rows, said, typed))
            if said and not stated[frozenset(rows)]:
                waiting, typed = blank.get(rows[0], (None, ()))
                change(waiting, follower.new_cells(rows, said, typed))
        return sheet, changes

    def _blank_rows(self, sheet: Sheet) -> dict[int, tuple[Record, tuple[str, ...]]]:
        """By item, the rows that wait for a label, each with its path as typed."""
        blank = {}
        for record, (path, label) in sheet.cells(*LABEL_COLUMNS):
            if not label:
                with suppress(LookupError):
                    blank[self._follower.lookup.find(path)] = record, (path,)
        return dict(blank)


def _save(sheet: Sheet, changes: Sequence[tuple[Record | None, str]]) -> None:
    if changes:
        with atomic(sheet.path, durable=True) as partial:
            partial.write_text(sheet.edited(changes), encoding="utf-8", newline="")
            if sheet.path.exists():
                shutil.copymode(sheet.path, partial)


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
