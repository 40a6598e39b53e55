"""The manifest: a data set's items, each with a digest of its content."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from cssc.datasets.listing import CLIP, PHOTO, SKIPPED, Item
from cssc.files import read_csv, write_csv
from cssc.progress import track


def read_manifest(path: Path) -> list[Item]:
    return [Item(*row) for row in read_csv(path)]


def write_manifest(path: Path, items: Iterable[Item]) -> None:
    write_csv(path, Item._fields, items)


def with_keys(items: list[Item], folder: Path, earlier: Iterable[Item]) -> list[Item]:
    """Only the files that changed since the earlier manifest are read."""
    known = {(item.path, item.signature): item.key for item in earlier}
    return [
        _with_key(item, folder, known.get((item.path, item.signature)))
        if item.kind in (PHOTO, CLIP)
        else item
        for item in track(items, "reading new files")
    ]


def _with_key(item: Item, folder: Path, key: str | None) -> Item:
    if not key:
        try:
            with (folder / item.path).open("rb") as file:
                key = hashlib.file_digest(
                    file, lambda: hashlib.sha256(item.kind.encode())
                ).hexdigest()[:32]
        except OSError as error:
            return item._replace(kind=SKIPPED, problem=f"cannot be read: {error.strerror}")
    return Item(*item[:5], key)
