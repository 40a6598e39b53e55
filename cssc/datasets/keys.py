"""Content keys, by which items are cached and followed."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path

from cssc.datasets.items import (
    CLIP,
    PHOTO,
    SKIPPED,
    Item,
    known_items,
    require_present,
    write_manifest,
)
from cssc.datasets.spans import MARK
from cssc.progress import track

_SECONDS_BETWEEN_SAVES = 60


def files_of(items: Sequence[Item]) -> list[Item]:
    """The same, with each recording in the place of its windows."""
    files: dict[str, Item] = {}
    for item in items:
        if not item.span:
            files[item.path] = item
        elif item.file not in files or not files[item.file].key:
            key = _mixed(item.key, item)
            files[item.file] = Item(item.file, CLIP, item.signature, item.label, key=key)
    return list(files.values())


def with_keys(items: list[Item], folder: Path, known_file: Path) -> list[Item]:
    """Only new and changed files are read: `known_file` keeps their keys from run to run."""
    files = {file.path: file for file in _keyed_files(files_of(items), folder, known_file)}

    def keyed(item: Item) -> Item:
        file = files[item.file]
        return file._replace(path=item.path, key=_mixed(file.key, item)) if item.span else file

    return list(map(keyed, items))


def _mixed(key: str, window: Item) -> str:
    """A window's key from its recording's and, since it is its own inverse, back."""
    times = hashlib.sha256(window.path.rpartition(MARK)[2].encode()).hexdigest()[:32]
    return key and f"{int(key, 16) ^ int(times, 16):032x}"


def _keyed_files(items: list[Item], folder: Path, known_file: Path) -> list[Item]:
    earlier = known_items(known_file)
    known = {(item.path, item.signature): item.key for item in earlier if len(item.key) == 32}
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
    require_present(folder, items)
    write_manifest(known_file, keyed)
    return keyed


def content_key(path: Path, kind: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(kind.encode())).hexdigest()[:32]


def _with_new_key(item: Item, folder: Path) -> Item:
    try:
        return item._replace(key=content_key(folder / item.path, item.kind))
    except OSError as error:
        return item._replace(kind=SKIPPED, problem=f"cannot be read: {error.strerror}")
