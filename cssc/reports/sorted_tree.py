"""A folder for each class, of links or copies.

The originals are never touched. Of what is in the tree, only two things are ever removed: a link
that we made, and a copy that we made whose bytes are, at that moment, also in a file outside it.
"""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cssc.arrays import UNLABELLED
from cssc.datasets.items import Item, content_key, kind_of
from cssc.datasets.places import without_ending
from cssc.delivery import KEPT, set_aside
from cssc.errors import UserError
from cssc.files import OWN_FOLDER, atomic, digest, read_json, scratch_for, write_json
from cssc.progress import log
from cssc.reports.result import Result

DOUBTFUL = "_doubtful"
_LEDGER = Path(OWN_FOLDER, "ledger.json")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


class _Entry(NamedTuple):
    """What the ledger says of a place in the tree."""

    key: str
    stamp: str
    """A link's target, or a copy's size and its time to the two seconds that every disk keeps."""
    original: str = ""
    """Format 1 did not have it."""


def refuse_own_tree(source: Path, items: Iterable[Item], tree: Path) -> None:
    """The tree is rearranged by every run, so nothing that is read may live in it."""
    if not tree.is_dir():
        return
    ways_in = {source, *((source / item.path).parent for item in items)}
    ways_in |= {source / item.path for item in items if os.path.islink(source / item.path)}
    if any(_is_within(path, tree) for path in ways_in):
        raise UserError(
            f"{source} has files that are in {tree}, which sorting would rearrange: "
            "move them out of it, or choose another output folder"
        )


def is_whole(tree: Path) -> bool:
    """Whether all that the ledger lists is there, and no link dangles."""
    ledger = _read_ledger(tree)
    return bool(ledger) and all((tree / place).exists() for place in ledger)


def sort_items(
    result: Result,
    items: Sequence[Item],
    source: Path,
    tree: Path,
    copies: bool,
    doubt_below: float,
) -> None:
    """Bring the tree up to date. A ledger says what we made."""
    refuse_own_tree(source, items, tree)
    copies = copies or not _can_link(tree)
    places = _places(result, items, doubt_below)
    wanted = {place: _entry_for(source, item, copies) for place, item in places.items()}
    originals = {entry.key: entry.original for entry in wanted.values()}
    ledger = _read_ledger(tree) or _recognise(tree, source, originals)
    staying = {}
    for place, entry in ledger.items():
        path, new = tree / place, wanted.get(place)
        if not os.path.lexists(path):
            continue
        edited = _stamp(path) != entry.stamp and (
            path.is_symlink() or not _has_key(path, entry.key)
        )
        if new and new.key == entry.key and (entry.stamp == new.stamp or edited):
            staying[place] = entry._replace(original=new.original)
        elif not edited and _is_spare(path, entry, originals.get(entry.key, ""), tree):
            _remove(path)
        elif not new:
            staying[place] = entry
    missing = {place: entry for place, entry in wanted.items() if place not in staying}
    for place in missing:
        if os.path.lexists(tree / place):
            kept = set_aside(tree / place, tree.parent / KEPT / tree.name / place)
            log.warning("%s was in the way and may be the only copy: it is now %s", place, kept)
    # The ledger comes first, so that a run that is killed leaves nothing that it does not list.
    write_json(tree / _LEDGER, staying | missing)
    for place, entry in missing.items():
        with atomic(tree / place) as partial:
            if copies:
                shutil.copy2(entry.original, partial)
            else:
                partial.symlink_to(entry.original)
    if left := sorted(staying.keys() - wanted.keys()):
        log.warning(
            "%d files in %s are from earlier runs, and stay since they were edited or their "
            "originals are gone, such as %s",
            *(len(left), tree, left[0]),
        )


def _is_spare(path: Path, entry: _Entry, present_original: str, tree: Path) -> bool:
    if path.is_symlink():
        return True
    others = [Path(other) for other in dict.fromkeys((present_original, entry.original)) if other]
    return _has_key(path, entry.key) and any(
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


def _read_ledger(tree: Path) -> dict[str, _Entry]:
    return {place: _Entry(*entry) for place, entry in read_json(tree / _LEDGER, default={}).items()}


def _recognise(tree: Path, source: Path, originals: Mapping[str, str]) -> dict[str, _Entry]:
    """For a ledger that is damaged: the links into the data set, and the exact copies."""
    ledger = {}
    for path in tree.rglob("*") if (tree / _LEDGER).exists() else ():
        if path.is_file() and (key := content_key(path, kind_of(path.name))) in originals:
            ledger[path.relative_to(tree).as_posix()] = _Entry(key, _stamp(path))
        elif path.is_symlink() and path.resolve().is_relative_to(source.resolve()):
            ledger[path.relative_to(tree).as_posix()] = _Entry("", _stamp(path))
    return ledger


def _can_link(tree: Path) -> bool:
    with scratch_for(tree / _LEDGER) as trial:
        try:
            trial.symlink_to(tree)
        except OSError as error:  # Windows without Developer Mode, or a FAT disk.
            log.warning("links cannot be made in %s (%s), so it gets copies", tree, error.strerror)
            return False
    return True


def _places(result: Result, items: Sequence[Item], doubt_below: float) -> dict[str, Item]:
    """Names that differ only in letter case are one name on macOS and Windows."""
    folded = [name.casefold() for name in result.classes]
    folders = [_folder_name(name, folded.count(name.casefold()) > 1) for name in result.classes]
    folders.append("_unreached")
    doubtful, places, taken = result.doubtful(doubt_below), {}, set()
    origins: dict[str, str] = {}
    for row, item in enumerate(items):
        number = result.predicted[row]
        folder = Path(DOUBTFUL if row in doubtful or number == UNLABELLED else "", folders[number])
        place = folder / item.path.rpartition("/")[2]
        # A Live Photo's two files get the same new name.
        origin = without_ending(item.path)
        if origins.setdefault(without_ending(str(place)).casefold(), origin) != origin:
            place = place.with_stem(f"{place.stem[:60]} {digest(origin)[:8]}")
        if str(place).casefold() in taken:
            place = place.with_stem(f"{place.stem[:60]} {digest(item.path)[:8]}")
        taken.add(str(place).casefold())
        places[place.as_posix()] = item
    return places


def _folder_name(label: str, has_twin: bool) -> str:
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "-", label).strip(" ._")[:60]
    plain = safe == label and not has_twin and not _RESERVED_ON_WINDOWS.match(label)
    return label if plain else f"{safe} {digest(label)[:8]}".strip()


def _entry_for(source: Path, item: Item, copies: bool) -> _Entry:
    original = os.path.realpath(source / item.path)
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
