"""A tree of links or copies that is kept up to date.

The originals are never touched. Of what is in the tree, only this is ever removed: a link or an
unedited table that we made, and a copy that we made whose bytes are, at that moment, also in a file
outside it. A converted copy counts as the bytes that it was made from.
"""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.digests import content_key
from cssc.catalog.listing import kind_of, require_present
from cssc.catalog.table import Item
from cssc.support.delivery import set_aside
from cssc.support.errors import UserError
from cssc.support.files import atomic, file_digest, read_json, scratch_for, write_bytes, write_json
from cssc.support.progress import log, track

_CONVERTED, _TABLE = "converted", "table"
_CONVERSIONS_AT_ONCE = 32


class Tree(NamedTuple):
    root: Path
    ledger: Path
    """Says what we made."""
    kept: Path
    """Where files go that are in the way."""


class _Entry(NamedTuple):
    """What the ledger says of a place in the tree."""

    key: str
    stamp: str
    """A link's target, or a copy's size and its time to the two seconds that every disk keeps."""
    original: str = ""
    converted: str = ""
    """A converted copy's or a table's digest. Its stamp is `_CONVERTED` or `_TABLE`."""


def refuse_own_tree(source: Path, items: Iterable[Item], tree: Path) -> None:
    """The tree is rearranged by every run, so nothing that is read may live in it."""
    if not tree.is_dir():
        return
    ways_in = {source, *((source / item.file).parent for item in items)}
    ways_in |= {source / item.file for item in items if os.path.islink(source / item.file)}
    if any(_is_within(path, tree) for path in ways_in):
        raise UserError(
            f"{source} has files that are in {tree}, which sorting would rearrange: "
            "move them out of it, or choose another output folder"
        )


def is_whole(tree: Tree) -> bool:
    """Whether all that the ledger lists is there, and no link dangles."""
    ledger = _read_ledger(tree)
    return bool(ledger) and all((tree.root / place).exists() for place in ledger)


def update_tree(
    tree: Tree,
    places: Mapping[str, Item],
    source: Path,
    copies: bool,
    converters: Mapping[str, Callable[[], bytes]] | None = None,
    tables: Mapping[str, bytes] | None = None,
) -> None:
    """A place that has a converter gets what that returns, and not the item's own bytes.

    `tables` are further files, by place, which stand for no item.
    """
    root, converters, tables = tree.root, converters or {}, tables or {}
    require_present(source, places.values())  # The tree may be inside it.
    root.mkdir(parents=True, exist_ok=True)
    copies = copies or not _can_link(tree)
    wanted = {place: _entry_for(source, item, copies) for place, item in places.items()}
    wanted |= {place: wanted[place]._replace(stamp=_CONVERTED) for place in converters}
    originals = {entry.key: entry.original for entry in wanted.values()}
    digests = {place: hashlib.sha256(content).hexdigest() for place, content in tables.items()}
    wanted |= {place: _Entry(digest, _TABLE, converted=digest) for place, digest in digests.items()}
    ledger = _read_ledger(tree) or _recognise(tree, source, originals)
    staying = {}
    for place, entry in ledger.items():
        path, new = root / place, wanted.get(place)
        if not os.path.lexists(path):
            continue
        edited = _stamp(path) != entry.stamp and (path.is_symlink() or not _is_as_made(path, entry))
        if new and new.key == entry.key and (entry.stamp == new.stamp or edited):
            staying[place] = entry._replace(original=new.original)
        elif not edited and _is_spare(path, entry, originals.get(entry.key, ""), root):
            _remove(path)
        elif not new:
            staying[place] = entry
    missing = {place: entry for place, entry in wanted.items() if place not in staying}
    for place in missing:
        if os.path.lexists(root / place):
            kept = set_aside(root / place, tree.kept / place)
            log.warning("%s was in the way and may be the only copy: it is now %s", place, kept)
    # The ledger comes first, so that a run that is killed leaves nothing that it does not list.
    write_json(tree.ledger, staying | missing)
    for place, entry in missing.items():
        if place in tables:
            write_bytes(root / place, tables[place])
        elif place not in converters:
            with atomic(root / place) as partial:
                if copies:
                    shutil.copy2(entry.original, partial)
                else:
                    partial.symlink_to(entry.original)
    _convert(tree, staying | missing, {p: converters[p] for p in missing if p in converters})
    if left := sorted(staying.keys() - wanted.keys()):
        log.warning(
            "%d files in %s are from earlier runs, and stay since they were edited or their "
            "originals are gone, such as %s",
            *(len(left), root, left[0]),
        )


def _convert(
    tree: Tree, ledger: dict[str, _Entry], converters: Mapping[str, Callable[[], bytes]]
) -> None:
    """A few at a time, since the ledger must have each one's digest before it is in the tree."""
    places = list(converters)
    for start in track(range(0, len(places), _CONVERSIONS_AT_ONCE), "converting, in batches"):
        made = {p: converters[p]() for p in places[start : start + _CONVERSIONS_AT_ONCE]}
        for place, content in made.items():
            ledger[place] = ledger[place]._replace(converted=hashlib.sha256(content).hexdigest())
        write_json(tree.ledger, ledger)
        for place, content in made.items():
            write_bytes(tree.root / place, content)


def _is_as_made(path: Path, entry: _Entry) -> bool:
    return file_digest(path) == entry.converted if entry.converted else _has_key(path, entry.key)


def _is_spare(path: Path, entry: _Entry, present_original: str, tree: Path) -> bool:
    if path.is_symlink() or entry.stamp == _TABLE:
        return True
    others = [Path(other) for other in dict.fromkeys((present_original, entry.original)) if other]
    return _is_as_made(path, entry) and any(
        _has_key(other, entry.key) and not _is_within(other, tree) for other in others
    )


def _has_key(path: Path, key: str) -> bool:
    try:
        return content_key(path, kind_of(path.name)) == key
    except OSError:
        return False


def _is_within(path: Path, folder: Path) -> bool:
    """By identity on the disk, since another spelling or mount may lead to the same folder."""
    for spelling in (Path(os.path.abspath(path)), Path(os.path.realpath(path))):
        for place in (spelling, *spelling.parents):
            with contextlib.suppress(OSError):
                if place.samefile(folder):
                    return True
    return False


def _remove(path: Path) -> None:
    path.unlink()
    with contextlib.suppress(OSError):
        os.removedirs(path.parent)


def _read_ledger(tree: Tree) -> dict[str, _Entry]:
    return {place: _Entry(*entry) for place, entry in read_json(tree.ledger, default={}).items()}


def _recognise(tree: Tree, source: Path, originals: Mapping[str, str]) -> dict[str, _Entry]:
    """For a ledger that is damaged: the links into the data set, and the exact copies."""
    ledger = {}
    for path in tree.root.rglob("*") if tree.ledger.exists() else ():
        if path.is_file() and (key := content_key(path, kind_of(path.name))) in originals:
            ledger[path.relative_to(tree.root).as_posix()] = _Entry(key, _stamp(path))
        elif path.is_symlink() and path.resolve().is_relative_to(source.resolve()):
            ledger[path.relative_to(tree.root).as_posix()] = _Entry("", _stamp(path))
    return ledger


def _can_link(tree: Tree) -> bool:
    with scratch_for(tree.ledger, makes_folders=True) as trial:
        try:
            trial.symlink_to(tree.root)
        except OSError as error:  # Windows without Developer Mode, or a FAT disk.
            log.warning(
                "links cannot be made in %s (%s), so it gets copies", tree.root, error.strerror
            )
            return False
    return True


def _entry_for(source: Path, item: Item, copies: bool) -> _Entry:
    original = os.path.realpath(source / item.file)
    size, nanoseconds, _ = item.signature.split(":")
    stamp = _copy_stamp(int(size), int(nanoseconds)) if copies else original
    return _Entry(item.key, stamp, original)


def _stamp(path: Path) -> str:
    if path.is_symlink():
        return os.readlink(path).removeprefix("\\\\?\\")  # Windows puts that in front.
    status = path.stat()
    return _copy_stamp(status.st_size, status.st_mtime_ns)


def _copy_stamp(size: int, nanoseconds: int) -> str:
    return f"{size}:{nanoseconds // (2 * 10**9)}"
