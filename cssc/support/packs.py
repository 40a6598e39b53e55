"""Byte strings by content key, in files ("packs") that never change once written.

A pack is named after its keys and its checksum, and appears by a rename, so any number of writers
on any number of machines need no lock. Two packs may hold the same key; either value will do.
"""

import struct
import zlib
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cssc.support.files import digest, write_bytes
from cssc.support.progress import log

_MAGIC = b"CSSCPK01"
_HEAD = struct.Struct("<8sQQ")
"""The magic, the number of entries, and the size of the whole file."""
_ENTRY = struct.Struct("<32sQ")
"""A key, and the length of its value. The values follow the entries, in order."""


class Location(NamedTuple):
    pack: Path
    start: int
    length: int

    def read(self) -> bytes:
        with self.pack.open("rb") as file:
            file.seek(self.start)
            return file.read(self.length)


@dataclass(frozen=True)
class Pack:
    keys: list[str]
    lengths: tuple[int, ...]
    values: memoryview
    """End to end."""
    path: Path

    def entries(self) -> Iterator[tuple[str, bytes]]:
        spans = pairwise(accumulate(self.lengths, initial=0))
        for key, (start, end) in zip(self.keys, spans, strict=True):
            yield key, bytes(self.values[start:end])


@dataclass(frozen=True)
class PackFolder:
    """The values of one kind, such as one version of one descriptor with one vocabulary."""

    folder: Path
    also: tuple[Path, ...] = ()
    """Folders whose values will do as well. They are only read."""

    def add(self, values: Mapping[str, bytes]) -> None:
        if not values:
            return
        entries = b"".join(_ENTRY.pack(key.encode(), len(value)) for key, value in values.items())
        body = entries + b"".join(values.values())
        content = _HEAD.pack(_MAGIC, len(values), _HEAD.size + len(body)) + body
        write_bytes(self.folder / f"{digest(*values)}-{checksum(content)}.pack", content, True)

    def remove(self, keys: Set[str]) -> None:
        """A pack that holds any of them gives way to one of the rest."""
        for pack in self.packs(keys):
            self.add({key: value for key, value in pack.entries() if key not in keys})
            pack.path.unlink(missing_ok=True)

    def lacking(self, wanted: Set[str]) -> set[str]:
        lacking = set(wanted)
        for pack in self.packs(wanted):
            lacking.difference_update(pack.keys)
        return lacking

    def read(self, wanted: Set[str]) -> Iterator[tuple[str, bytes]]:
        for pack in self.packs(wanted):
            yield from ((key, value) for key, value in pack.entries() if key in wanted)

    def packs(self, wanted: Set[str]) -> Iterator[Pack]:
        """Those that hold a wanted key. A damaged one is removed, so its keys are lacking."""
        for path in self._paths():
            try:
                pack = read_pack(path, wanted, path.stem.partition("-")[2])
            except FileNotFoundError:  # Another job has found it damaged.
                continue
            except ValueError:
                log.warning("%s is damaged; its items are extracted again", path)
                with suppress(OSError):
                    path.unlink()
                continue
            if pack:
                yield pack

    def locations(self, seen: set[Path]) -> dict[str, Location]:
        """Where the values are, from the heads of the packs that are not yet in `seen`.

        The values are neither read nor checked.
        """
        found = {}
        for path in set(self._paths()) - seen:
            seen.add(path)
            with suppress(OSError, ValueError), path.open("rb") as file:
                keys, lengths = _read_head(file, path)
                starts = accumulate(lengths, initial=file.tell())
                for key, start, length in zip(keys, starts, lengths, strict=False):
                    found[key] = Location(path, start, length)
        return found

    def _paths(self) -> list[Path]:
        return sorted(
            path for folder in (self.folder, *self.also) for path in folder.glob("[!.]*-*.pack")
        )


def read_pack(path: Path, wanted: Set[str] | None = None, stated: str | None = None) -> Pack | None:
    """None if it holds no wanted key. A ValueError if it is damaged, or has another checksum."""
    with path.open("rb") as file:
        keys, lengths = _read_head(file, path)
        if wanted is not None and wanted.isdisjoint(keys):
            return None
        start = file.tell()
        file.seek(0)
        content = file.read()
    if stated not in (None, checksum(content)):
        raise ValueError
    return Pack(keys, lengths, memoryview(content)[start:], path)


def _read_head(file: BinaryIO, path: Path) -> tuple[list[str], tuple[int, ...]]:
    magic, count, size = _HEAD.unpack(file.read(_HEAD.size).ljust(_HEAD.size))
    start = _HEAD.size + count * _ENTRY.size
    if magic != _MAGIC or not start <= size == path.stat().st_size:
        raise ValueError
    stored, lengths = zip(*_ENTRY.iter_unpack(file.read(start - _HEAD.size)), strict=True)
    if start + sum(lengths) != size:
        raise ValueError
    return list(map(bytes.decode, stored)), lengths


def checksum(content: bytes | memoryview) -> str:
    return f"{zlib.crc32(content):08x}"
