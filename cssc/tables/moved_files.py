"""From a row of answers to the items that it is about, wherever their files have gone."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.contents import Contents, Seen
from cssc.catalog.lookup import PathLookup, UnknownPathError
from cssc.catalog.spans import Span, split_span
from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.catalog.windows import Windows
from cssc.tables.history import Cells, History

GONE = "set aside until the file is back"
REPLACED = (
    "set aside, since other content has taken the file's name; if it holds for that too, put ./ "
    "before the path"
)
_UNSEEN = "kept for the changed file, which these results cannot compare with the one you saw"
RENUMBERED = "kept for the same content under its new name, since other content has the old one"


class Found(NamedTuple):
    files: list[Seen]
    rows: list[int]
    """The positions of the files in the contents; none if the row is set aside."""
    remark: str = ""
    moved: bool = False


class Follower:
    """A row is about the content that it named when it was first read. A changed row is new."""

    def __init__(
        self,
        catalog: Catalog,
        contents: Contents,
        history: History,
        is_edit: Callable[[str, str], bool | None],
    ) -> None:
        """`is_edit` tells from an old and a new key whether they are one photo, if it can."""
        self.catalog, self.contents, self.windows = catalog, contents, Windows(catalog)
        self.history, self._is_edit = history, is_edit
        self.lookup = PathLookup(contents.files, contents.folder)
        self._found: dict[Cells, Found] = {}

    def find(self, cells: Cells, file: Path) -> Found:
        """A LookupError says why a path means nothing, and never did."""
        if cells not in self._found:
            known = self.history.files.get(cells)
            found = self._follow(known or [self._first_sight(path, file) for path in cells[:-1]])
            if all(seen.key for seen in found.files):
                self.history.note(cells, found.files)
            self._found[cells] = found
        return self._found[cells]

    def split(self, typed: str) -> tuple[str, Span | None]:
        """Into a file and a span, unless it is the name of a table's row."""
        return (typed, None) if typed in self.contents.files.rows else split_span(typed)

    def file_row(self, path: str) -> int:
        """Of the item with that path."""
        return self.contents.files.rows[self.split(path)[0]]

    def rows_of(self, path: str) -> range:
        """Of the item with that path, or of the windows of that recording or span."""
        if (row := self.catalog.rows.get(path)) is not None:
            return range(row, row + 1)
        return self.windows.covered(self.contents.files[self.file_row(path)], self.split(path)[1])

    def present_path(self, seen: Seen) -> tuple[str, str]:
        """For an item of the log, with a remark. If it is empty, that says why."""
        cells = "", seen.key, seen.path
        found, remark = self._follow(self.history.files.get(cells, [seen])), ""
        if found.remark == REPLACED:
            row = self.contents.files.rows[seen.path]
            now, old_key = self.contents.seen(row), found.files[0].key
            if self.contents.files[row].kind == PHOTO and self._is_edit(old_key, now.key) is None:
                found, remark = Found([now], [row]), _UNSEEN
        if found.files[0].key not in ("", seen.key):  # So that it is found if it moves, too.
            self.history.note(cells, found.files)
        if found.rows:
            return self.contents.files.ids[found.rows[0]], remark
        return "", found.remark.partition(";")[0]

    def notice_renamed_classes(self, labels: Mapping[str, str]) -> None:
        """When a label has given way to one other in all its rows, they are still those rows."""
        known = self.history.files
        if not (new := [path for path, label in labels.items() if (path, label) not in known]):
            return
        before = {cells[0]: cells[1] for cells in known if len(cells) == 2}
        by_old_label, present = defaultdict(list), set(labels.values())
        for path in new:
            if path in before and before[path] not in present:
                by_old_label[before[path]].append(path)
        for old, paths in by_old_label.items():
            if len(paths) > 1 and len({labels[path] for path in paths}) == 1:
                for path in paths:
                    self.history.note((path, labels[path]), known[path, old])

    def _first_sight(self, path: str, file: Path) -> Seen:
        typed = self.split(path)[0]
        try:
            seen = self.contents.seen(self.lookup.find(typed))
        except UnknownPathError as error:
            try:
                return self._former[self._former_lookup.find(typed)]
            except LookupError:
                raise error from None
        # Without a history, a file that the last run read speaks of that run's contents.
        if self._is_from_before_history(file) and (item := self.contents.earlier.get(seen.path)):
            earlier = Seen.of(item)
            return seen if self.contents.find(earlier) is None else earlier
        return seen

    def _follow(self, files: list[Seen]) -> Found:
        now, rows, remarks, moved = [], [], {""}, False
        for seen in files:
            row, named = self.contents.find(seen), self.contents.files.rows.get(seen.path)
            if row is None and named is None:
                remarks.add(GONE)
            elif row is None and named is not None:
                # Until the new content is decoded, it is taken for an edit.
                if not (key := self.contents.files[named].content):
                    row = named
                elif self._is_edit(seen.key, key):
                    row, seen = named, self.contents.seen(named)
                else:
                    remarks.add(REPLACED)
            elif row != named:
                moved = True
                remarks.add("" if named is None else RENUMBERED)
            now.append(seen)
            rows += [] if row is None else [row]
        remark = next(cause for cause in (REPLACED, GONE, RENUMBERED, "") if cause in remarks)
        return Found(now, rows if len(rows) == len(files) else [], remark, moved)

    def _is_from_before_history(self, file: Path) -> bool:
        return bool(self._last_run) and file.stat().st_mtime_ns < self._last_run

    @cached_property
    def _last_run(self) -> int:
        """Its time, if it kept no history."""
        listing = self.contents.known_file
        if self.history.path.exists() or not listing or not listing.exists():
            return 0
        return listing.stat().st_mtime_ns

    @cached_property
    def _former(self) -> list[Seen]:
        answered = {seen.path: seen for files in self.history.files.values() for seen in files}
        listed = {path: Seen.of(item) for path, item in self.contents.earlier.items()}
        return list((answered | listed).values())

    @cached_property
    def _former_lookup(self) -> PathLookup:
        return PathLookup(
            Catalog.of(Item(seen.path, "") for seen in self._former), self.contents.folder
        )
