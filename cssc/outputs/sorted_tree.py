"""A folder for each class: which item goes where."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from cssc.catalog.companions import shot_name
from cssc.catalog.table import Item
from cssc.outputs.file_tree import Tree, refuse_own_tree, update_tree
from cssc.support.delivery import KEPT
from cssc.support.files import OWN_FOLDER, digest
from cssc.verdicts.predictions import Predictions

SORTED, DOUBTFUL = "sorted", "_doubtful"
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def sorted_tree_at(root: Path) -> Tree:
    return Tree(root, root / OWN_FOLDER / "ledger.json", root.parent / KEPT / root.name)


def sort_items(
    result: Predictions, items: Sequence[Item], source: Path, root: Path, copies: bool
) -> None:
    """Every item that is a whole file, with the doubtful ones apart. With no classes, by group."""
    refuse_own_tree(source, items, root)
    names, groups = folder_names(result.classes), [] if result.has_classes else result.groups()
    width, placed = len(str(len(groups))), list[tuple[str, Item]]()
    unnamed = {row: f"group {n:0{width}}" for n, rows in enumerate(groups, 1) for row in rows}
    for row, item in enumerate(items):
        said = () if row in unnamed else result.said_of(row)
        folders = [
            f"{DOUBTFUL}/" * (not result.is_sure(o)) + names[result.classes[o.number]] for o in said
        ]
        placed += [
            (folder, item) for folder in folders or [unnamed.get(row, f"{DOUBTFUL}/_unreached")]
        ]
    places = places_in([folder for folder, _ in placed], [item for _, item in placed])
    update_tree(sorted_tree_at(root), places, source, copies)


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
        # The files of one shot get the same new name.
        origin, stem = shot_name(item.file), shot_name(place.name)
        if origins.setdefault(f"{folder}/{stem}".casefold(), origin) != origin:
            place = place.with_name(f"{stem[:60]} {digest(origin)[:8]}{place.name[len(stem) :]}")
        if str(place).casefold() in taken:
            place = place.with_stem(f"{place.stem[:60]} {digest(item.file)[:8]}")
        taken.add(str(place).casefold())
        places[str(place)] = item
    return places
