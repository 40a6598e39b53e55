"""A data set's answers, for the rows of one catalog: reading them, and adding to them."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from cssc.answers.saving import COLUMNS, Changes, Edit
from cssc.answers.table import AnswerTable
from cssc.catalog.evidence import Evidence, Tick
from cssc.catalog.names import is_other
from cssc.catalog.spans import Span
from cssc.catalog.table import Catalog
from cssc.files import version_of
from cssc.sheets import LABELS_FILE, PAIRS_FILE, TICKS_FILE
from cssc.tables import overruled
from cssc.tables.history import History
from cssc.tables.merging import Tables, merge
from cssc.tables.moved_files import Follower
from cssc.tables.places import AnswerPlaces
from cssc.tables.rows import Statement, tick_text


class AnswerBook:
    """A table is read again whenever someone else has changed it, so their edits are kept."""

    def __init__(
        self,
        catalog: Catalog,
        places: AnswerPlaces,
        is_edit: Callable[[str, str], bool],
        has_tags: bool = False,
    ) -> None:
        self.has_tags = has_tags
        self.catalog, self.places, self.contents = catalog, places, places.contents_of(catalog)
        self.history = History.of(places.results, self.contents)
        self._follower = Follower(catalog, self.contents, self.history, is_edit)
        self._tables: dict[Path, AnswerTable] = {}
        self._lasting_name = cache(self._name_by_content)

    def read(self, asked: Set[str] = frozenset()) -> Evidence:
        tables = Tables(*map(self._statements, COLUMNS))
        self.contents.require_present()  # Or a labels.csv that went with them passes for none.
        evidence = merge(self.catalog, tables, asked, self.has_tags)
        if not evidence.pairs or not self.history.snapshots:
            return evidence
        held = overruled.overruled(self.history.snapshots, self._lasting_labels(evidence))
        left_out = {own: None for own in evidence.pairs if held and self._lasting(*own[:3]) in held}
        kept = [own for own in evidence.pairs if own not in left_out]
        return replace(evidence, pairs=kept, overruled=list(left_out))

    def remember(self, evidence: Evidence, predicted: Callable[[str], str | None]) -> None:
        """Save what the answers mean now, against which later changes are judged."""
        history = self.history
        if evidence.pairs or history.snapshots:
            paired = {row for pair in evidence.pairs for row in pair[:2]}
            found = {row: predicted(self.catalog.ids[row]) for row in paired}
            classes = {
                self._lasting_name(r): _as_class(c) for r, c in found.items() if c is not None
            }
            pairs = [self._lasting(*pair[:3]) for pair in evidence.pairs]
            latest = overruled.Snapshot.of(self._lasting_labels(evidence), pairs, classes)
            held = {self._lasting(*pair[:3]) for pair in evidence.overruled}
            snapshots = overruled.with_latest(history.snapshots, latest, held)
            history.is_rewritten |= snapshots != history.snapshots
            history.snapshots = snapshots
        history.save()

    def claim(self, undoable: Set[str]) -> None:
        """Record which files the answers in the results folder, and the undo list, are about."""
        tables = (self._table(name, self.places.kept_table(name)) for name in COLUMNS)
        named = {seen for table in tables for own in table.statements for seen in own.found.files}
        rows = (self._follower.file_row(own) for own in undoable if own in self.catalog.rows)
        self.places.claim(named | set(map(self.contents.seen, rows)))

    def write(
        self, answers: Mapping[tuple[str, ...], str], ticks: Sequence[Tick] = ()
    ) -> list[Edit]:
        """Labels for single ids, recordings or spans, and relations for two ids."""
        by_table: dict[str, dict[tuple[str, ...], str]] = {LABELS_FILE: {}, PAIRS_FILE: {}}
        for ids, said in answers.items():
            by_table[LABELS_FILE if len(ids) == 1 else PAIRS_FILE][ids] = said
        with self._changing():
            changes = {n: self._written(n).changes(o.items()) for n, o in by_table.items() if o}
            if ticks:
                rows = (((own.path,), tick_text(own.tag, own.has)) for own in ticks)
                changes[TICKS_FILE] = self._written(TICKS_FILE).changes(rows)
            self._note_in_history(*by_table.values())
            return self._save(changes)

    def rows_of(self, path: str) -> range:
        return self._follower.rows_of(path)

    def pieces_of(self, span: str) -> list[str]:
        """Cut wherever a labelled span starts or ends, so that a label for each piece wins."""
        rows, name = self.rows_of(span), TICKS_FILE if self.has_tags else LABELS_FILE
        tables = (self._table(name, path) for path in self.places.tables(name))
        edges = {rows.start, rows.stop}.union(*(own.edges(rows) for own in tables))
        starts, ends = self.catalog.columns["start"], self.catalog.columns["end"]
        file = self.catalog[rows.start].file
        return [Span(starts[a], ends[b - 1]).on(file) for a, b in pairwise(sorted(edges))]

    def rename_in_place(self, old: str, new: str) -> list[Edit]:
        with self._changing():
            names = LABELS_FILE, TICKS_FILE
            return self._save({name: self._written(name).renaming(old, new) for name in names})

    def revert(self, edits: Sequence[Edit]) -> int:
        """Returns the number of rows that stay, since the user has changed them."""
        with self._changing():
            return self.places.writable.revert(edits)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self.contents.require_present()
        self.places.make_folder()
        with self.places.writable.locked():
            yield

    def _save(self, changes: Mapping[str, Changes]) -> list[Edit]:
        tables = {name: self._tables[self.places.writable.paths[name]] for name in changes}
        self.history.save()
        edits = self.places.writable.save({n: (tables[n].sheet, own) for n, own in changes.items()})
        for name, table in tables.items():
            table.follow(changes[name])
        return edits

    def _note_in_history(
        self, labels: Mapping[tuple[str, ...], str], pairs: Mapping[tuple[str, ...], str]
    ) -> None:
        history, rows = self.history, self.catalog.rows
        # These were said just now, so no earlier change of labels overrules them.
        for (a, b), said in pairs.items():
            for snapshot in history.snapshots:
                pair = self._lasting(rows[a], rows[b], said)
                history.is_rewritten |= bool(snapshot.pairs.pop(pair, None))
        for (own,), said in labels.items():
            folder = self.contents.files[self._follower.file_row(own)].label
            if folder not in ("", said, *history.corrected_folders):
                history.corrected_folders.add(folder)
                history.is_rewritten = True

    def _statements(self, name: str) -> list[list[Statement]]:
        return [self._table(name, path).statements for path in self.places.tables(name)]

    def _written(self, name: str) -> AnswerTable:
        return self._table(name, self.places.writable.paths[name])

    def _table(self, name: str, path: Path) -> AnswerTable:
        known = self._tables.get(real := path.resolve())
        if not known or known.version != version_of(path):
            self._tables[real] = AnswerTable(name, path, self._follower, self.has_tags)
        return self._tables[real]

    def _name_by_content(self, row: int) -> str:
        item = self.catalog[row]
        key = self.contents.seen(self.contents.files.rows[item.file]).key
        return key + item.id.removeprefix(item.file) if key else item.id

    def _lasting(self, a: int, b: int, relation: str) -> overruled.Pair:
        first, second = sorted(map(self._lasting_name, (a, b)))
        return first, second, relation

    def _lasting_labels(self, evidence: Evidence) -> dict[str, str]:
        classes = {name: _as_class(name) for name in evidence.class_counts}
        return {self._lasting_name(row): classes[own.name] for row, own in evidence.labels.items()}


def _as_class(label: str) -> str:
    return "" if is_other(label) else label
