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

    def lacking(self, wanted: Set[str]) -> set[str]:
        lacking = set(wanted)
        for pack in self._packs():
            lacking.difference_update(_index(pack)[0])
        return lacking

    def read(self, wanted: Set[str]) -> Iterator[tuple[str, bytes]]:
        for pack in self._packs():
            keys, lengths = _index(pack)
            position = _HEAD.size + len(keys) * _ENTRY.size
            with pack.open("rb") as file:
                for key, length in zip(keys, lengths, strict=True):
                    if key in wanted:
                        file.seek(position)
                        yield key, file.read(length)
                    position += length

    def read_packs(self, wanted: Set[str]) -> Iterator[tuple[list[str], bytes]]:
        """For each pack that holds a wanted key: all its keys, and their values end to end."""
        for pack in self._packs():
            keys = _index(pack)[0]
            if not wanted.isdisjoint(keys):
                with pack.open("rb") as file:
                    file.seek(_HEAD.size + len(keys) * _ENTRY.size)
                    yield keys, file.read()

    def _packs(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.pack"))


def _index(pack: Path) -> tuple[list[str], tuple[int, ...]]:
    """The keys and their values' lengths. A damaged pack has none, so they are extracted again."""
    with pack.open("rb") as file:
        magic, count, size = _HEAD.unpack(file.read(_HEAD.size).ljust(_HEAD.size))
        if magic != _MAGIC or size != pack.stat().st_size:
            return [], ()
        keys, lengths = zip(*_ENTRY.iter_unpack(file.read(count * _ENTRY.size)), strict=True)
        return list(map(bytes.decode, keys)), lengths
