"""A folder for each class, of links or copies. The originals are never touched."""

import contextlib
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from cssc.datasets.listing import Item
from cssc.files import OWN_FOLDER, atomic, digest, read_json, write_json
from cssc.reports.solution import Solution

DOUBTFUL = "_doubtful"


def sort_items(
    solution: Solution,
    items: Sequence[Item],
    source: Path,
    tree: Path,
    copies: bool,
    doubt_below: float,
) -> None:
    """Bring the tree up to date. A ledger says what we made, and nothing else is ever removed.

    A copy also stays if it was edited, or if its original has left the data set.
    """
    wanted = _places(solution, items, doubt_below)
    ledger_file = tree / OWN_FOLDER / "ledger.json"
    present, ledger = {item.key for item in items}, {}
    for place, (key, stamp) in read_json(ledger_file, default={}).items():
        path, item = tree / place, wanted.get(place)
        if not os.path.lexists(path) or _stamp(path) != stamp:
            continue
        if item and item.key == key and stamp == _stamp_to_be(source / item.path, copies):
            ledger[place] = key, stamp
        elif path.is_symlink() or key in present:
            path.unlink()
            with contextlib.suppress(OSError):
                os.removedirs(path.parent)
    new = {place: item for place, item in wanted.items() if not os.path.lexists(tree / place)}
    # The ledger comes first, so that a run that is killed leaves nothing that it does not list.
    ledger |= {
        place: (item.key, _stamp_to_be(source / item.path, copies)) for place, item in new.items()
    }
    write_json(ledger_file, ledger)
    for place, item in new.items():
        with atomic(tree / place) as partial:
            if copies:
                shutil.copy2(source / item.path, partial)
            else:
                partial.symlink_to((source / item.path).resolve())


def _places(solution: Solution, items: Sequence[Item], doubt_below: float) -> dict[str, Item]:
    folders = [*map(_folder_name, solution.classes), "_unreached"]
    doubtful, places, taken = solution.doubtful(doubt_below), {}, set()
    for row, item in enumerate(items):
        folder = Path(DOUBTFUL if row in doubtful else "", folders[solution.predicted[row]])
        place = folder / Path(item.path).name
        if str(place).casefold() in taken:
            place = place.with_stem(f"{place.stem[:60]} {digest(item.path)[:8]}")
        taken.add(str(place).casefold())
        places[str(place)] = item
    return places


def _folder_name(label: str) -> str:
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "-", label).strip(" ._")[:60]
    return label if safe == label else f"{safe} {digest(label)[:8]}".strip()


def _stamp(path: Path) -> str:
    return os.readlink(path) if path.is_symlink() else _stamp_to_be(path, copies=True)


def _stamp_to_be(original: Path, copies: bool) -> str:
    """A link's target, or a copy's size and its time to the two seconds that every disk keeps."""
    status = original.stat()
    return f"{status.st_size}:{int(status.st_mtime) // 2}" if copies else str(original.resolve())
