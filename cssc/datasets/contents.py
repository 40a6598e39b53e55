"""Where in a folder a content is now, found without reading more files than need be."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cssc.datasets.items import CLIP, PHOTO, Item, known_items, require_present
from cssc.datasets.keys import content_key


class Seen(NamedTuple):
    """A file as it once was."""

    path: str
    size: str
    key: str

    @classmethod
    def of(cls, file: Item) -> "Seen":
        return cls(file.path, file.signature.partition(":")[0], file.key)


class Contents:
    def __init__(self, items: Sequence[Item], folder: Path, known_file: Path | None) -> None:
        """The items are whole files, and need no keys. `known_file` is the last run's listing."""
        self.items, self.folder, self.known_file = items, folder, known_file
        self.rows = {item.path: row for row, item in enumerate(items)}
        self._keys: dict[int, str] = {}

    @cached_property
    def earlier(self) -> dict[str, Item]:
        known = known_items(self.known_file) if self.known_file else []
        return {item.path: item for item in known if item.key}

    def require_present(self) -> None:
        require_present(self.folder, self.items)

    def seen(self, row: int) -> Seen:
        """With no key if no run has read the file yet."""
        item = self.items[row]
        if not item.key and item.kind in (PHOTO, CLIP):
            earlier = self.earlier.get(item.path, item)
            item = earlier if earlier.signature == item.signature else item
        return Seen.of(item)

    def find(self, seen: Seen) -> int | None:
        """The position of an item with that content: the same path's, if it still has it."""
        row = self.rows.get(seen.path)
        if not seen.key or (row is not None and self._key(row) == seen.key):
            return row
        return next((r for r in self._by_size.get(seen.size, []) if self._key(r) == seen.key), None)

    def _key(self, row: int) -> str:
        """Empty if the file cannot be read."""
        if row not in self._keys:
            item, key = self.items[row], self.seen(row).key
            try:
                readable = item.signature and not key
                self._keys[row] = (
                    content_key(self.folder / item.path, item.kind) if readable else key
                )
            except OSError:
                self._keys[row] = ""
        return self._keys[row]

    @cached_property
    def _by_size(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, item in enumerate(self.items):
            rows[item.signature.partition(":")[0]].append(row)
        return rows
