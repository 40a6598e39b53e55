"""What the rows of the user's tables meant when first read: which files, in which classes.

The record is `.cssc/answered/<name>.json` in the results folder, one for each data set. New rows
are added to a log beside it.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from cssc.catalog.contents import Contents, Seen
from cssc.support.files import OWN_FOLDER, digest, read_json, write_json
from cssc.support.progress import log
from cssc.tables.overruled import Snapshot

Cells: TypeAlias = tuple[str, ...]
"""A row of labels.csv or pairs.csv: its paths as typed, and then what it says of them."""
_MAX_LOGGED_AT_ONCE = 1000


@dataclass
class History:
    path: Path
    sources: list[str] = field(default_factory=list)
    """The places where the data set has been."""
    files: dict[Cells, list[Seen]] = field(default_factory=dict)
    """For each row that was ever read, the files that it is about."""
    snapshots: list[Snapshot] = field(default_factory=list)
    corrected_folders: set[str] = field(default_factory=set)
    """Subfolders that were shown as classes, and in which a file was then given another."""
    is_rewritten: bool = False
    """Set it after a change to anything but `files`."""
    _unsaved: list[Cells] = field(default_factory=list)

    @classmethod
    def of(cls, results: Path, contents: Contents) -> "History":
        """In a new place, a data set is known by the answered files that it holds."""
        folder, source = results / OWN_FOLDER / "answered", str(contents.folder.resolve())
        stored = [cls._load(path) for path in sorted(folder.glob("[!.]*.json"))]
        if here := [history for history in stored if source in history.sources]:
            return here[0]
        counts = [history._count_in(contents) for history in stored]
        found = stored[counts.index(max(counts))] if any(counts) else None
        history = found or cls(folder / f"{digest(source)}.json")
        history.sources.append(source)
        history.is_rewritten = True
        return history

    def note(self, cells: Cells, files: list[Seen]) -> None:
        if self.files.get(cells) != files:
            self.files[cells] = files
            self._unsaved.append(cells)

    def save(self) -> None:
        if not (self.files or self.snapshots or self.corrected_folders):
            return
        more = self.path.with_suffix(".log")
        if self.is_rewritten or len(self._unsaved) > _MAX_LOGGED_AT_ONCE or not self.path.exists():
            plain = {
                "format": 2,
                "sources": self.sources,
                "files": list(self.files.items()),
                "snapshots": [(s.labels, list(s.pairs.items())) for s in self.snapshots],
                "corrected_folders": sorted(self.corrected_folders),
            }
            write_json(self.path, plain)
            more.unlink(missing_ok=True)
        elif self._unsaved:
            with more.open("a", encoding="utf-8") as file:
                # The line end comes first, and so closes a line that a kill has cut off.
                file.write(
                    "\n" + json.dumps([(cells, self.files[cells]) for cells in self._unsaved])
                )
        self.is_rewritten, self._unsaved = False, []

    @classmethod
    def _load(cls, path: Path) -> "History":
        if not (plain := read_json(path, default={})):
            log.warning("%s is damaged, so answers are taken to be about the present files", path)
            return cls(path)
        more = path.with_suffix(".log")
        for line in more.read_bytes().splitlines() if more.exists() else ():
            with suppress(ValueError):
                plain["files"] += json.loads(line)
        files = {tuple(cells): [Seen(*fields) for fields in seen] for cells, seen in plain["files"]}
        snapshots = [
            Snapshot(labels, {tuple(pair): tuple(classes) for pair, classes in pairs})
            for labels, pairs in plain["snapshots"]
        ]
        return cls(path, plain["sources"], files, snapshots, {*plain.get("corrected_folders", ())})

    def _count_in(self, contents: Contents) -> int:
        everything = {seen for files in self.files.values() for seen in files}
        return sum(contents.find(seen) is not None for seen in everything)
