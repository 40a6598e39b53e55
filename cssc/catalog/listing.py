"""From a folder or a feature table to its catalog. Only what may be a mask is opened."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

from cssc.catalog.feature_table import find_table, read_table
from cssc.catalog.masks import without_masks
from cssc.catalog.names import as_one_line, folder_labels, is_clutter
from cssc.catalog.stations import Nesting
from cssc.catalog.table import CLIP, EXCLUDED, PHOTO, ROW, SKIPPED, Catalog, Item
from cssc.support.endings import CLIPS, NOTES, PHOTOS, ending_of
from cssc.support.errors import GoneError, UserError
from cssc.support.files import OWN_FOLDER, signature
from cssc.support.progress import log

MAX_DEPTH = 64
_KINDS = dict.fromkeys(PHOTOS, PHOTO) | dict.fromkeys(CLIPS, CLIP)


def list_items(
    source: Path, by_folder: bool | Literal["auto"] = "auto", pattern: str = ""
) -> Catalog:
    """With the labels that a table's column, the `pattern` in a name, or the subfolders give."""
    if not source.exists():
        raise UserError(f"{source} does not exist")
    files = list_folder(source) if source.is_dir() else Catalog.of([])
    if table_path := find_table(source, has_media=bool(files.usable_rows)):
        table, version = read_table(table_path), signature(table_path.stat())
        for warning in table.warnings:
            log.warning("%s: %s", table_path, warning)
        rows = zip(table.names, map(as_one_line, table.labels), strict=True)
        return Catalog.of(Item(name, ROW, version, label) for name, label in rows)
    if not files.usable_rows:
        example = f" ({files[0].file}: {files[0].problem})" if files else ""
        raise UserError(
            f"{source} holds no photos or clips{example}. Put some there, or a features.npy."
        )
    files = without_masks(files, source)
    return files.with_columns(label=list(map(as_one_line, _labels_of(files, by_folder, pattern))))


def select(files: Catalog, classes: Collection[str], max_per_class: int) -> Catalog:
    """Leave out the labelled items of other classes, and those past the limit."""
    taken, kinds = Counter[str](), []
    for item in files:
        taken[item.label] += item.usable
        is_unwanted = classes and item.label not in classes
        is_surplus = max_per_class and taken[item.label] > max_per_class
        kinds.append(EXCLUDED if item.label and (is_unwanted or is_surplus) else item.kind)
    return files.with_columns(kind=kinds)


def require_present(source: Path, items: Iterable[Item]) -> None:
    """A disk that is unmounted leaves its folder behind, so one of the files must be there too."""
    listed = (item for item in items if item.signature)
    if not (first := next(listed, None)):
        return
    if first.kind == ROW:
        is_there = source.is_file() or any(source.glob("[!.]*"))
    else:
        is_there = any(os.path.lexists(source / item.file) for item in chain([first], listed))
    if not is_there:
        raise GoneError(source)


def kind_of(path: str) -> str:
    """A photo or a clip, by the name's ending; otherwise empty."""
    return _KINDS.get(ending_of(path), "")


def list_folder(folder: Path) -> Catalog:
    """All files below the folder but clutter, notes and our own output, in order of path."""
    return Catalog.of(_walk(str(folder), "", (os.path.realpath(folder),)))


def chosen_from(places: Sequence[Path]) -> tuple[Path, tuple[str, ...]]:
    """The folder that holds all these files and folders, and their paths in it.

    One folder, or one feature table, is a data set itself, and has no such paths.
    """
    if absent := [place for place in places if not place.exists()]:
        raise UserError(f"{absent[0]} does not exist")
    if len(places) == 1 and (places[0].is_dir() or not kind_of(places[0].name)):
        return places[0], ()
    whole = [
        place.resolve() if place.is_dir() else place.parent.resolve() / place.name
        for place in places
    ]
    try:
        folder = Path(os.path.commonpath([place.parent for place in whole]))
    except ValueError as error:
        raise UserError("give files and folders from one drive at a time") from error
    return folder, tuple(sorted({place.relative_to(folder).as_posix() for place in whole}))


def list_chosen(folder: Path, chosen: Collection[str]) -> Catalog:
    """As `list_folder`, for only these of its files and subfolders."""
    items, names = dict[str, Item](), defaultdict[str, set[str]](set)
    for path in chosen:
        above, slash, name = path.rpartition("/")
        names[above + slash].add(name)
    for prefix, wanted in names.items():
        found = _walk(str(folder / prefix), prefix, (os.path.realpath(folder),), wanted)
        items |= {item.file: item for item in found}
    return Catalog.of(items[path] for path in sorted(items))


def _walk(
    folder: str, prefix: str, ancestors: tuple[str, ...], only: Collection[str] = ()
) -> Iterator[Item]:
    if prefix.count("/") > MAX_DEPTH:
        top = Path(ancestors[0], prefix.partition("/")[0])
        raise UserError(f"{top} nests folders deeper than the limit of {MAX_DEPTH}: move it out")
    try:
        listed = (entry for entry in os.scandir(folder) if not only or entry.name in only)
        entries = sorted(listed, key=_as_in_paths)
    except OSError as error:
        yield Item(prefix or ".", SKIPPED, problem=f"cannot open the folder: {error.strerror}")
        return
    if prefix and any(entry.name == OWN_FOLDER for entry in entries):
        return
    for entry in entries:
        if is_clutter(entry.name):
            continue
        path = prefix + entry.name
        try:
            path.encode()
            if entry.is_dir():
                real = os.path.realpath(entry.path)
                if not any(Path(ancestor).is_relative_to(real) for ancestor in ancestors):
                    yield from _walk(entry.path, path + "/", (*ancestors, real))
            elif ending_of(entry.name) not in NOTES:
                yield _file_item(entry, path, kind_of(entry.name))
        except UnicodeEncodeError:
            yield Item(ascii(path)[1:-1], SKIPPED, problem="the name is not UTF-8: rename it")
        except OSError as error:
            cause = "broken link" if entry.is_symlink() else str(error.strerror)
            yield Item(path, SKIPPED, problem=cause)


def _as_in_paths(entry: os.DirEntry[str]) -> str:
    is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
    return entry.name + "/" * is_folder


def _file_item(entry: os.DirEntry[str], path: str, kind: str) -> Item:
    status = entry.stat()
    if not kind or not entry.is_file():
        return Item(path, SKIPPED, problem="not a photo or clip format that cssc reads")
    if status.st_size == 0:
        return Item(path, SKIPPED, problem="empty file")
    return Item(path, kind, signature(status))


def _labels_of(files: Catalog, by_folder: bool | str, pattern: str) -> list[str]:
    if pattern:
        matches = (re.search(pattern, path.rpartition("/")[2]) for path in files.ids)
        return [(match[match.lastindex or 0] or "") if match else "" for match in matches]
    if by_folder != "auto":
        return folder_labels(files.ids) if by_folder else [""] * len(files)
    labels = [""] * len(files)
    for row, label in zip(files.usable_rows, Nesting.of(files.usable().ids).labels(), strict=True):
        labels[row] = label
    return labels
