"""A folder for each class: which item goes where."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from cssc.catalog.names import without_ending
from cssc.catalog.table import Item
from cssc.delivery import KEPT
from cssc.files import OWN_FOLDER, digest
from cssc.outputs.file_tree import Tree, refuse_own_tree, update_tree
from cssc.outputs.predictions import Predictions

SORTED, DOUBTFUL = "sorted", "_doubtful"
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def sorted_tree_at(root: Path) -> Tree:
    return Tree(root, root / OWN_FOLDER / "ledger.json", root.parent / KEPT / root.name)


def sort_items(
    result: Predictions, items: Sequence[Item], source: Path, root: Path, copies: bool
) -> None:
    """Every item that is a whole file, with the doubtful ones apart."""
    refuse_own_tree(source, items, root)
    names, doubtful = folder_names(result.classes), result.doubtful
    folders = [
        f"{DOUBTFUL}/{names.get(label, '_unreached')}"
        if row in doubtful or not label
        else names[label]
        for row, label in enumerate(map(result.class_name, result.predicted))
    ]
    update_tree(sorted_tree_at(root), places_in(folders, items), source, copies)


def folder_names(classes: Iterable[str]) -> dict[str, str]:
    """Names that differ only in letter case are one name on macOS and Windows."""
    names = dict.fromkeys(classes, "")
    folded = Counter(name.casefold() for name in names)
    for name in names:
        safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "-", name).strip(" ._")[:60]
        plain = (
            safe == name and folded[name.casefold()] == 1 and not _RESERVED_ON_WINDOWS.match(name)
        )
        names[name] = name if plain else f"{safe} {digest(name)[:8]}".strip()
    return names


def places_in(folders: Sequence[str], items: Sequence[Item]) -> dict[str, Item]:
    """Each item in its folder, under its own name unless that is taken."""
    places, taken = {}, set()
    origins: dict[str, str] = {}
    for folder, item in zip(folders, items, strict=True):
        if item.span:
            continue
        place = PurePosixPath(folder, item.file.rpartition("/")[2])
        # A Live Photo's two files get the same new name.
        origin = without_ending(item.file)
        if origins.setdefault(without_ending(str(place)).casefold(), origin) != origin:
            place = place.with_stem(f"{place.stem[:60]} {digest(origin)[:8]}")
        if str(place).casefold() in taken:
            place = place.with_stem(f"{place.stem[:60]} {digest(item.file)[:8]}")
        taken.add(str(place).casefold())
        places[str(place)] = item
    return places
