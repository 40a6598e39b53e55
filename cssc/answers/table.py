"""One labels.csv or pairs.csv: what its rows say, and which of them an answer must change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cssc.answers.saving import COLUMNS, Changes, read_answers
from cssc.catalog.names import TAG_SEPARATOR, tags_in
from cssc.files import version_of
from cssc.sheets import LABELS_FILE, PAIRS_FILE, TICKS_FILE, Record, Sheet
from cssc.tables.annotations import TIME_COLUMNS
from cssc.tables.label_rows import has_span_columns, label_rows
from cssc.tables.moved_files import Follower
from cssc.tables.rows import Statement, label_statements, pair_statements, tick_statements


class AnswerTable:
    def __init__(self, name: str, path: Path, follower: Follower, has_tags: bool) -> None:
        """`name` says which of them it is."""
        self._has_tags = has_tags
        self._name, self._follower, self.version = name, follower, version_of(path)
        self.sheet = read_answers(name, path)
        self.statements: list[Statement] = []
        self._stated: dict[tuple[frozenset[int], str], list[Statement]] = defaultdict(list)
        self._take_in(self.sheet)

    def follow(self, changes: Changes) -> None:
        """After they were saved. Only added rows are followed: any other outdates it."""
        texts = [text for record, text in changes if not record and {*text}.isdisjoint("\r\n")]
        if changes and len(texts) == len(changes):
            self.sheet, self.version = self.sheet.extended(texts), version_of(self.sheet.path)
            self._take_in(replace(self.sheet, records=self.sheet.records[-len(texts) :]))

    def changes(self, answers: Iterable[tuple[tuple[str, ...], str]]) -> Changes:
        """In a row that exists only the answer changes, and the path of a file that has moved."""
        follower, changes = self._follower, Changes()
        for ids, said in answers:
            rows = frozenset(r for own in ids for r in follower.rows_of(own))
            tag = said.partition(" ")[2] if self._name == TICKS_FILE else ""
            earlier = self._stated.get((rows, tag), [])
            for _, record, cells, found, *_ in earlier:
                if said != cells[-1]:
                    typed = self._present_paths(cells, found.rows) if found.moved else cells[:-1]
                    changes.append(
                        self._change(record, follower.new_cells(found.rows, said, typed))
                    )
            if not earlier:
                waiting, typed = self._blank_rows.get(ids[0], (None, ids))
                files = list(map(follower.file_row, ids))
                changes.append(self._change(waiting, follower.new_cells(files, said, typed)))
        return changes

    def edges(self, rows: range) -> set[int]:
        """The rows among these at which one of its spans starts, or before which one ends."""
        spans = (own.rows for own in self.statements if own.rows)
        return {edge for own in spans for edge in (own[0], own[-1] + 1) if edge in rows}

    def renaming(self, old: str, new: str) -> Changes:
        """Also in the rows that are set aside, which would bring the old name back."""
        changes = Changes()
        for own in self.statements:
            if own.tag == old:
                said = own.said.removesuffix(old) + new
            elif not own.tag and old in (tags := tags_in(own.said)):
                said = TAG_SEPARATOR.join(dict.fromkeys(new if tag == old else tag for tag in tags))
            else:
                continue
            if self._has_tags or len(own.rows) != 1:
                self._follower.history.note((own.cells[0], said), own.found.files)
                cell = {"tag": new} if own.tag else {"label": said}
                changes.append((own.record, self.sheet.text_for(cell, own.record)))
        return changes

    def _take_in(self, sheet: Sheet) -> None:
        if self._name == LABELS_FILE:
            statements = label_statements(sheet, self._follower, self._has_tags)
        else:
            read = pair_statements if self._name == PAIRS_FILE else tick_statements
            statements = read(sheet, self._follower)
        for own in statements:
            self.statements.append(own)
            self._stated[frozenset(own.rows), own.tag].append(own)

    def _change(self, record: Record | None, cells: Sequence[str]) -> tuple[Record | None, str]:
        if self._name == TICKS_FILE:
            cells = cells[0], *reversed(cells[1].split(" ", 1))
        values = dict(zip(COLUMNS[self._name], cells, strict=True))
        file, span = self._follower.split(cells[0])
        files = self._follower.contents.files
        if span and self._name == LABELS_FILE and has_span_columns(self.sheet, files):
            values |= dict(zip(TIME_COLUMNS, span.texts, strict=True), path=file)
        return record, self.sheet.text_for(values, record)

    def _present_paths(self, cells: Sequence[str], rows: Sequence[int]) -> tuple[str, ...]:
        files = (self._follower.contents.files.ids[row] for row in rows)
        spans = (self._follower.split(typed)[1] for typed in cells[:-1])
        return tuple(own.on(file) if own else file for file, own in zip(files, spans, strict=True))

    @cached_property
    def _blank_rows(self) -> dict[str, tuple[Record, tuple[str, ...]]]:
        """By file, the rows that wait for a label, each with its path as typed."""
        blank: dict[str, tuple[Record, tuple[str, ...]]] = {}
        if self._name == LABELS_FILE and len(self.statements) < len(self.sheet.records):
            files, lookup = self._follower.contents.files, self._follower.lookup
            for record, path, label, times, _ in label_rows(self.sheet, files, lookup):
                if not label and not times:
                    with suppress(LookupError):
                        blank[files.ids[lookup.find(path)]] = record, (path,)
        return blank
