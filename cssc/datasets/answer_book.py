"""Writing answers into labels.csv and pairs.csv, each on disk before it is acknowledged."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from cssc.datasets.answer_files import COLUMNS, AnswerFiles, Changes, Edit, without_answer
from cssc.datasets.answers import reaffirm
from cssc.datasets.following import Follower
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE, Record, Sheet
from cssc.datasets.statements import (
    LABEL_COLUMNS,
    TIME_COLUMNS,
    Statement,
    label_statements,
    pair_statements,
    time_columns,
)


class AnswerBook:
    """Each change reads the file anew, so edits that others make meanwhile are kept."""

    def __init__(self, files: AnswerFiles, follower: Follower) -> None:
        self.files, self._follower = files, follower

    def write(self, answers: Mapping[tuple[str, ...], str]) -> list[Edit]:
        """Labels for single paths, and relations for two. An empty answer takes one back."""
        by_file: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for paths, said in answers.items():
            by_file[LABELS_FILE if len(paths) == 1 else PAIRS_FILE][paths] = said
        follower = self._follower
        with self._changing():
            planned = {name: self._changes(name, own) for name, own in by_file.items()}
            reaffirm([(a, b, said) for (a, b), said in by_file[PAIRS_FILE].items()], follower)
            for (path,), said in by_file[LABELS_FILE].items():
                if (folder := follower.contents.items[follower.file_row(path)].label) not in (
                    "",
                    said,
                ):
                    follower.history.corrected_folders.add(folder)
            follower.history.save()
            return self.files.save(planned)

    def rename_in_place(self, old: str, new: str) -> list[Edit]:
        """In spans, and in the rows that are set aside and would bring the old name back."""
        history, changes = self._follower.history, Changes()
        with self._changing():
            sheet = self.files.read(LABELS_FILE)
            for own in label_statements(sheet, self._follower):
                if own.said == old and len(own.rows) != 1:
                    history.files[own.cells[0], new] = own.found.files
                    changes.append((own.record, sheet.text_for({"label": new}, own.record)))
            history.save()
            return self.files.save({LABELS_FILE: (sheet, changes)})

    def revert(self, edits: Sequence[Edit]) -> int:
        """Returns the number of rows that stay, since the user has changed them."""
        with self._changing():
            return self.files.revert(edits)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self._follower.contents.require_present()
        with self.files.locked():
            yield

    def _changes(self, name: str, answers: Mapping[tuple[str, ...], str]) -> tuple[Sheet, Changes]:
        """In a row that exists only the answer changes, and the path of a file that has moved."""
        columns, follower = COLUMNS[name], self._follower
        sheet = self.files.read(name)
        read = label_statements if name == LABELS_FILE else pair_statements
        stated: dict[frozenset[int], list[Statement]] = defaultdict(list)
        for statement in read(sheet, follower):
            stated[frozenset(statement.rows)].append(statement)
        blank = self._blank_rows(sheet) if name == LABELS_FILE else {}
        has_times = name == LABELS_FILE and time_columns(sheet, follower)
        changes: Changes = []

        def change(record: Record | None, cells: Sequence[str]) -> None:
            values, (file, span) = dict(zip(columns, cells, strict=True)), follower.split(cells[0])
            if span and has_times:
                values |= dict(zip(TIME_COLUMNS, span.texts, strict=True), path=file)
            changes.append((record, sheet.text_for(values, record)))

        for paths, said in answers.items():
            earlier = stated[frozenset(follower.windows.rows[path] for path in paths)]
            for record, cells, found, *_ in earlier:
                if not said:
                    changes.append((record, without_answer(name, sheet, record)))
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
