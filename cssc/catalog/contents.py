"""Where in a folder a content is now, found without reading more files than need be."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.digests import content_key, read_digests
from cssc.catalog.listing import require_present
from cssc.catalog.table import CLIP, PHOTO, ROW, Catalog, Item


class Seen(NamedTuple):
    """A file as it once was."""

    path: str
    size: str
    key: str

    @classmethod
    def of(cls, item: Item) -> "Seen":
        return cls(item.file, item.signature.partition(":")[0], item.content)


class Contents:
    def __init__(self, catalog: Catalog, folder: Path, known_file: Path | None = None) -> None:
        """The catalog needs no digests. `known_file` has those of the last run."""
        self.files, self.folder, self.known_file = catalog.files(), folder, known_file
        self._keys: dict[int, str] = {}

    @cached_property
    def earlier(self) -> dict[str, Item]:
        """The files that the last run read, by path."""
        known = read_digests(self.known_file) if self.known_file else ()
        return {path: Item(path, "", signature, content=key) for path, signature, key in known}

    def require_present(self) -> None:
        require_present(self.folder, self.files)

    def seen(self, row: int) -> Seen:
        """With no key if no run has read the file yet."""
        item = self.files[row]
        if not item.content and item.kind in (PHOTO, CLIP):
            earlier = self.earlier.get(item.file, item)
            item = earlier if earlier.signature == item.signature else item
        return Seen.of(item)

    def read(self, row: int) -> Seen:
        """With its key in any case, unless it is a table's row or cannot be read."""
        return self.seen(row)._replace(key=self._key(row))

    def find(self, seen: Seen) -> int | None:
        """The row of a file with that content: the same path's, if it still has it."""
        row = self.files.rows.get(seen.path)
        if not seen.key or (row is not None and self._key(row) == seen.key):
            return row
        return next((r for r in self._by_size.get(seen.size, []) if self._key(r) == seen.key), None)

    def _key(self, row: int) -> str:
        """Empty if the file cannot be read."""
        if row not in self._keys:
            self._keys[row] = self.seen(row).key
            if not self._keys[row] and (item := self.files[row]).signature and item.kind != ROW:
                with suppress(OSError):
                    self._keys[row] = content_key(self.folder / item.file, item.kind)
        return self._keys[row]

    @cached_property
    def _by_size(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, signature in enumerate(self.files.columns["signature"]):
            rows[signature.partition(":")[0]].append(row)
        return rows
