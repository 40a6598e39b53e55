"""Writing answers into labels.csv and pairs.csv, each on disk before it is acknowledged."""

import os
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
    TIME_COLUMNS,
    Statement,
    label_statements,
    pair_statements,
    time_columns,
)
from cssc.files import rewrite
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

    def rename_in_place(self, old: str, new: str) -> list[Edit]:
        """In spans, and in the rows that are set aside and would bring the old name back."""
        sheet, known = (
            read_sheet(self.files[LABELS_FILE], LABEL_COLUMNS),
            self._follower.history.files,
        )
        changes = []
        for own in label_statements(sheet, self._follower):
            if own.said == old and len(own.rows) != 1:
                known[own.cells[0], new] = own.found.files
                changes.append((own.record, sheet.text_for({"label": new}, own.record)))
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
            stated[frozenset(statement.rows)].append(statement)
        blank = self._blank_rows(sheet) if name == LABELS_FILE else {}
        has_times = name == LABELS_FILE and time_columns(sheet, follower)
        changes: list[tuple[Record | None, str]] = []

        def change(record: Record | None, cells: Sequence[str]) -> None:
            values, (file, span) = dict(zip(columns, cells, strict=True)), follower.split(cells[0])
            if span and has_times:
                values |= dict(zip(TIME_COLUMNS, span.texts, strict=True), path=file)
            changes.append((record, sheet.text_for(values, record)))

        for paths, said in answers.items():
            earlier = stated[frozenset(follower.windows.rows[path] for path in paths)]
            for record, cells, found, *_ in earlier:
                if not said and sum(bool(cell.strip()) for cell in record.cells) > len(columns):
                    change(record, (cells[0], "") if name == LABELS_FILE else ("", "", ""))
                elif not said:
                    changes.append((record, ""))
                elif said != cells[-1]:
                    typed = self._present_paths(cells, found.rows) if found.moved else cells[:-1]
                    change(record, follower.new_cells(found.rows, said, typed))
            if said and not earlier:
                waiting, typed = blank.get(paths[0], (None, paths))
                change(
                    waiting, follower.new_cells(list(map(follower.file_row, paths)), said, typed)
                )
        return sheet, changes

    def _present_paths(self, cells: Sequence[str], rows: Sequence[int]) -> tuple[str, ...]:
        files = (self._follower.contents.items[row].path for row in rows)
        spans = (self._follower.split(typed)[1] for typed in cells[:-1])
        return tuple(own.on(file) if own else file for file, own in zip(files, spans, strict=True))

    def _blank_rows(self, sheet: Sheet) -> dict[str, tuple[Record, tuple[str, ...]]]:
        """By file, the rows that wait for a label, each with its path as typed."""
        blank, files = {}, self._follower.contents.items
        for record, (path, label) in sheet.cells(*LABEL_COLUMNS):
            if not label:
                with suppress(LookupError):
                    blank[files[self._follower.lookup.find(path)].path] = record, (path,)
        return dict(blank)


def _save(sheet: Sheet, changes: Sequence[tuple[Record | None, str]]) -> None:
    if changes:
        rewrite(sheet.path, sheet.edited(changes).encode(), durable=True)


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
