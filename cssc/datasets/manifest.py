"""The manifest: a data set's items, each with a digest of its content."""

import hashlib
import time
from collections.abc import Iterable
from pathlib import Path

from cssc.datasets.listing import CLIP, PHOTO, SKIPPED, Item
from cssc.files import read_csv, write_csv
from cssc.progress import track

_SECONDS_BETWEEN_SAVES = 60


def read_manifest(path: Path) -> list[Item]:
    return [Item(*row) for row in read_csv(path)]


def write_manifest(path: Path, items: Iterable[Item]) -> None:
    write_csv(path, Item._fields, items)


def with_keys(items: list[Item], folder: Path, known_file: Path) -> list[Item]:
    """Only new and changed files are read. The result goes to `known_file`, for the next run."""
    earlier = read_manifest(known_file) if known_file.exists() else []
    known = {(item.path, item.signature): item.key for item in earlier}
    keyed, saved = [], time.monotonic()
    for item in track(items, "reading new files"):
        if item.kind not in (PHOTO, CLIP):
            keyed.append(item)
        elif key := known.get((item.path, item.signature)):
            keyed.append(Item(*item[:5], key))
        else:
            keyed.append(_with_new_key(item, folder))
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:  # A large archive takes hours.
                write_manifest(known_file, [*earlier, *keyed])
                saved = time.monotonic()
    write_manifest(known_file, keyed)
    return keyed


def _with_new_key(item: Item, folder: Path) -> Item:
    try:
        with (folder / item.path).open("rb") as file:
            content = hashlib.file_digest(file, lambda: hashlib.sha256(item.kind.encode()))
    except OSError as error:
        return item._replace(kind=SKIPPED, problem=f"cannot be read: {error.strerror}")
    return item._replace(key=content.hexdigest()[:32])
