"""A data set's subfolders and tables, as evidence about the rows of one catalog."""

from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from functools import cache

from cssc.catalog.contents import Seen
from cssc.catalog.evidence import Evidence, Pair
from cssc.catalog.table import Catalog
from cssc.support.files import version_of
from cssc.support.sheets import LABELS_FILE, PAIRS_FILE, TICKS_FILE, read_sheet
from cssc.tables import overruled
from cssc.tables.annotations import read_labels
from cssc.tables.history import History
from cssc.tables.merging import RowsByTable, merge
from cssc.tables.moved_files import Follower
from cssc.tables.places import TABLES, AnswerPlaces
from cssc.tables.rows import PAIR_COLUMNS, TICK_COLUMNS, label_table, pair_table, tick_table


class UserTables:
    def __init__(
        self,
        catalog: Catalog,
        places: AnswerPlaces,
        is_edit: Callable[[str, str], bool | None],
        has_tags: bool = False,
    ) -> None:
        self.catalog, self.places, self.has_tags = catalog, places, has_tags
        self.contents = places.contents_of(catalog)
        self.history = History.of(places.results, self.contents)
        self.follower = Follower(catalog, self.contents, self.history, is_edit)
        self._rows, self._versions = RowsByTable([], [], []), list[str]()
        self._lasting_name = cache(self._name_by_content)

    def versions(self) -> list[str]:
        return [version_of(path) for name in TABLES for path in self.places.tables(name)]

    def read(self, replaced: Set[tuple[str, str]] = frozenset()) -> Evidence:
        """Without the rows of pairs that the log has `replaced`."""
        if (versions := self.versions()) != self._versions:
            tables, follower = self.places.tables, self.follower
            self._rows, self._versions = (
                RowsByTable(
                    [
                        label_table(read_labels(t), follower, self.has_tags)
                        for t in tables(LABELS_FILE)
                    ],
                    [pair_table(read_sheet(t, PAIR_COLUMNS), follower) for t in tables(PAIRS_FILE)],
                    [tick_table(read_sheet(t, TICK_COLUMNS), follower) for t in tables(TICKS_FILE)],
                ),
                versions,
            )
        self.contents.require_present()  # Or a labels.csv that went with them passes for none.
        unticks = {(*paths, "different") for paths in replaced}
        pairs = [[row for row in table if row.cells not in unticks] for table in self._rows.pairs]
        return merge(self.catalog, self._rows._replace(pairs=pairs), self.has_tags)

    def different(self) -> dict[tuple[str, ...], list[str]]:
        """By their paths as typed, the present ones of the items that pairs.csv calls different."""
        rows = (row for table in self._rows.pairs for row in table if row.said == "different")
        files, split = self.contents.files.ids, self.follower.split
        return {
            row.cells[:2]: [
                files[file] + typed.removeprefix(split(typed)[0])
                for file, typed in zip(row.found.rows, row.cells, strict=False)
            ]
            for row in rows
        }

    def set_aside(self) -> Iterator[tuple[str, str, str]]:
        """The files of the labels that have no item now, as they were last seen."""
        rows = (row for table in (*self._rows.labels, *self._rows.ticks) for row in table)
        return (row.found.files[0] for row in rows if not row.rows)

    def files_named(self) -> set[Seen]:
        """By the tables in the results folder, which are read last."""
        return {seen for tables in self._rows for row in tables[-1] for seen in row.found.files}

    def without_overruled(self, said: Evidence) -> Evidence:
        """`said` has all labels, and the tables' pairs."""
        if not said.pairs or not self.history.snapshots:
            return said
        held = overruled.overruled(self.history.snapshots, self._lasting_labels(said))
        left_out = {pair: None for pair in said.pairs if held and self._lasting(pair) in held}
        kept = [pair for pair in said.pairs if pair not in left_out]
        return replace(said, pairs=kept, overruled=list(left_out))

    def remember(self, said: Evidence, predicted: Callable[[str], str | None]) -> None:
        """Save what the tables' rows mean now, against which later changes are judged."""
        history = self.history
        pairs = [pair for pair in said.pairs if pair.origin.kind == "table"]
        if pairs or history.snapshots:
            found = {row: predicted(self.catalog.ids[row]) for pair in pairs for row in pair[:2]}
            classes = {
                self._lasting_name(row): overruled.as_class(name)
                for row, name in found.items()
                if name is not None
            }
            labels = self._lasting_labels(said)
            latest = overruled.Snapshot.of(labels, map(self._lasting, pairs), classes)
            held = set(map(self._lasting, said.overruled))
            snapshots = overruled.with_latest(history.snapshots, latest, held)
            history.is_rewritten |= snapshots != history.snapshots
            history.snapshots = snapshots
        history.save()

    def _name_by_content(self, row: int) -> str:
        item = self.catalog[row]
        key = self.contents.seen(self.contents.files.rows[item.file]).key
        return key + item.id.removeprefix(item.file) if key else item.id

    def _lasting(self, pair: Pair) -> overruled.LastingPair:
        first, second = sorted(map(self._lasting_name, pair[:2]))
        return first, second, pair.relation

    def _lasting_labels(self, said: Evidence) -> dict[str, str]:
        return {self._lasting_name(row): overruled.as_class(n) for row, n in said.names.items()}
