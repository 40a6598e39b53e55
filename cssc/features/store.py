"""The per-item cache: byte strings by content key, in packs that never change once written.

A pack is named after its keys and appears by a rename, so any number of writers on any number of
machines need no lock. Two packs may hold the same key; either value will do.
"""

import struct
from collections.abc import Iterator, Mapping, Set
from pathlib import Path

from cssc.files import atomic, digest

_MAGIC = b"CSSCPK01"
_HEAD = struct.Struct("<8sQQ")
"""The magic, the number of entries, and the size of the whole file."""
_ENTRY = struct.Struct("<32sQ")
"""A key, and the length of its value. The values follow the entries, in order."""


class Shelf:
    """The values of one kind, such as one version of one descriptor with one vocabulary."""

    def __init__(self, store: Path, name: str) -> None:
        self.folder = store / name

    def add(self, values: Mapping[str, bytes]) -> None:
        if not values:
            return
        entries = b"".join(_ENTRY.pack(key.encode(), len(value)) for key, value in values.items())
        body = entries + b"".join(values.values())
        with atomic(self.folder / f"{digest(*values)}.pack", durable=True) as partial:
            partial.write_bytes(_HEAD.pack(_MAGIC, len(values), _HEAD.size + len(body)) + body)

    def stored_keys(self) -> set[str]:
        return {key for pack in self._packs() for key, _ in _entries(pack)}

    def read(self, wanted: Set[str]) -> Iterator[tuple[str, bytes]]:
        for pack in self._packs():
            entries = _entries(pack)
            position = _HEAD.size + len(entries) * _ENTRY.size
            with pack.open("rb") as file:
                for key, length in entries:
                    if key in wanted:
                        file.seek(position)
                        yield key, file.read(length)
                    position += length

    def _packs(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.pack"))


def _entries(pack: Path) -> list[tuple[str, int]]:
    """None for a damaged pack, so that its items are extracted again."""
    with pack.open("rb") as file:
        magic, count, size = _HEAD.unpack(file.read(_HEAD.size).ljust(_HEAD.size))
        if magic != _MAGIC or size != pack.stat().st_size:
            return []
        return [
            (key.decode(), length)
            for key, length in _ENTRY.iter_unpack(file.read(count * _ENTRY.size))
        ]
