"""Changing rows of the tables of answers: one writer at a time, in all files or in none."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

from cssc.files import json_bytes, read_json, rewrite
from cssc.lock import editing
from cssc.progress import log
from cssc.sheets import LABELS_FILE, PAIRS_FILE, TICKS_FILE, Record, Sheet, read_sheet
from cssc.tables.annotations import LABEL_COLUMNS, TIME_COLUMNS, can_be_edited, read_labels
from cssc.tables.rows import PAIR_COLUMNS, TICK_COLUMNS

COLUMNS = {LABELS_FILE: LABEL_COLUMNS, PAIRS_FILE: PAIR_COLUMNS, TICKS_FILE: TICK_COLUMNS}
Changes: TypeAlias = list[tuple[Record | None, str]]


class Edit(NamedTuple):
    """One row's text before and after; empty where there is no such row."""

    file: str
    before: str
    after: str
    said_before: Mapping[str, str]
    said_after: Mapping[str, str]
    """Its cells under our headings, by which it is known when the user has added columns."""


def read_answers(name: str, path: Path) -> Sheet:
    return read_labels(path) if name == LABELS_FILE else read_sheet(path, COLUMNS[name])


class AnswerFiles:
    def __init__(self, candidates: Mapping[str, Sequence[Path]]) -> None:
        """For each name, the files that are read, in their order."""
        self.paths = {name: _file_to_write(name, files) for name, files in candidates.items()}
        labels = self.paths[LABELS_FILE]
        self._unfinished = labels.with_name(f".{labels.name}.unfinished")

    def read(self, name: str) -> Sheet:
        return read_answers(name, self.paths[name])

    @contextmanager
    def locked(self) -> Iterator[None]:
        """For `save` and `revert`, and the reading that they rest on."""
        with ExitStack() as held:
            for path in self.paths.values():
                held.enter_context(editing(path))
            self._take_back_unfinished()
            yield

    def mend(self) -> None:
        """After a kill between the two files."""
        if self._unfinished.exists():
            with self.locked():
                pass

    def save(self, planned: Mapping[str, tuple[Sheet, Changes]]) -> list[Edit]:
        edits = [
            _edit(name, sheet, sheet.text_of(record) if record else "", text)
            for name, (sheet, changes) in planned.items()
            for record, text in changes
        ]
        if len({edit.file for edit in edits}) > 1:
            rewrite(self._unfinished, json_bytes(edits), durable=True)
        try:
            for sheet, changes in planned.values():
                _save(sheet, changes)
        except Exception:
            self._take_back_unfinished()
            raise
        self._unfinished.unlink(missing_ok=True)
        return edits

    def revert(self, edits: Sequence[Edit]) -> int:
        """Returns the number of rows that stay, since the user has changed what they say."""
        sheets = {name: self.read(name) for name in {edit.file for edit in edits}}
        n_reverted = 0
        for name, sheet in sheets.items():
            changes = _reversal(name, sheet, [edit for edit in edits if edit.file == name])
            _save(sheet, changes)
            n_reverted += len(changes)
        return len(edits) - n_reverted

    def _take_back_unfinished(self) -> None:
        if self._unfinished.exists():
            self.revert([Edit(*edit) for edit in read_json(self._unfinished, default=[])])
            self._unfinished.unlink()
            log.warning("the last answer was cut off while it was saved, and is taken back whole")


def _without_answer(name: str, sheet: Sheet, record: Record) -> str:
    """The row's text: none, unless it holds notes of the user's."""
    if sum(map(bool, map(str.strip, record.cells))) <= sum(
        map(bool, _said(name, sheet, record).values())
    ):
        return ""
    return sheet.text_for(
        dict.fromkeys(["label"] if name == LABELS_FILE else COLUMNS[name], ""), record
    )


def _reversal(name: str, sheet: Sheet, edits: Sequence[Edit]) -> Changes:
    by_text, by_path = defaultdict(list), defaultdict[str | None, list[Record]](list)
    for record in sheet.records:
        by_text[sheet.text_of(record)].append(record)
    first = COLUMNS[name][0]
    if any(edit.after not in by_text for edit in edits):
        for record, (path,) in sheet.cells(first):
            by_path[path].append(record)
    texts: dict[int, tuple[Record | None, str]] = {}
    for edit in reversed(edits):
        said = edit.said_after
        alike = (
            own
            for own in by_path[said.get(first)]
            if sheet.values(own, *said) == {key: said[key] for key in said if sheet.has_column(key)}
        )
        if not (found := [own for own in by_text[edit.after] or alike if own.line not in texts]):
            continue
        if sheet.text_of(record := found[-1]) == edit.after:
            texts[record.line] = record, edit.before
        elif edit.said_before:
            cells = {key: own for key, own in edit.said_before.items() if sheet.has_column(key)}
            texts[record.line] = record, sheet.text_for(cells, record)
        else:
            texts[record.line] = record, _without_answer(name, sheet, record)
    return list(texts.values())


def _edit(name: str, sheet: Sheet, before: str, after: str) -> Edit:
    said = (_said(name, sheet, sheet.record_of(text)) if text else {} for text in (before, after))
    return Edit(name, before, after, *said)


def _said(name: str, sheet: Sheet, record: Record) -> dict[str, str]:
    times = TIME_COLUMNS if name == LABELS_FILE and all(map(sheet.has_column, TIME_COLUMNS)) else ()
    return sheet.values(record, *COLUMNS[name], *times)


def _save(sheet: Sheet, changes: Changes) -> None:
    if changes:
        rewrite(sheet.path, sheet.edited(changes).encode(), durable=True)


def _file_to_write(name: str, files: Sequence[Path]) -> Path:
    """The data set's own, unless it is not ours to edit or a later file would override it."""
    own = files[0].resolve()
    writable = _writable(own.parent) and (not own.exists() or _writable(own))
    is_fit = writable and not files[-1].exists() and (name != LABELS_FILE or can_be_edited(own))
    return own if is_fit else files[-1].resolve()


def _writable(path: Path) -> bool:
    # The permission bits count too: root could write anyway, but was asked not to.
    return os.access(path, os.W_OK) and bool(
        path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    )
