"""A data set's items: what its folder holds, and the labels that places give."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from cssc.datasets.feature_table import find_table, read_table
from cssc.datasets.places import (
    as_one_line,
    folder_labels,
    guessed_folder_labels,
    is_clutter,
    without_ending,
)
from cssc.datasets.spans import MARK, Span, split_span
from cssc.errors import DamagedError, GoneError, UserError
from cssc.files import OWN_FOLDER, read_csv, signature, write_csv
from cssc.progress import log

PHOTO, CLIP, ROW = "photo", "clip", "row"
SKIPPED, EXCLUDED = "skipped", "excluded"
MAX_DEPTH = 64

_PHOTO_ENDINGS = (
    "jpg jpeg jpe jfif mpo png gif bmp tif tiff webp heic heif hif avif jp2 ppm pgm pbm"
)
_CLIP_ENDINGS = "mp4 m4v mov avi mkv webm mpg mpeg wmv flv 3gp mts m2ts ts ogv"
_KINDS = dict.fromkeys(_PHOTO_ENDINGS.split(), PHOTO) | dict.fromkeys(_CLIP_ENDINGS.split(), CLIP)
_NOTE_ENDINGS = "txt md rst csv tsv json yaml yml xml xmp aae ini db log xlsx npy html"
_NOTES = frozenset(_NOTE_ENDINGS.split())


class Item(NamedTuple):
    """A row of the manifest. A tuple, since there may be millions."""

    path: str
    """For a window, its recording's and then its span."""
    kind: str
    signature: str = ""
    label: str = ""
    """The one that its folder, its name or its table gives."""
    problem: str = ""
    key: str = ""
    """A digest of its content."""

    @property
    def usable(self) -> bool:
        return self.kind not in (SKIPPED, EXCLUDED)

    @property
    def size(self) -> int:
        """Of its file, in bytes."""
        return int(self.signature.partition(":")[0])

    @property
    def span(self) -> Span | None:
        is_window = MARK in self.path and self.signature and self.kind != ROW
        return split_span(self.path)[1] if is_window else None

    @property
    def file(self) -> str:
        return self.path.rpartition(MARK)[0] if self.span else self.path


@dataclass(frozen=True)
class Selection:
    """Where labels come from, and which of the labelled items to use."""

    folder_labels: bool | Literal["auto"] = "auto"
    label_pattern: str = ""
    classes: tuple[str, ...] = ()
    max_per_class: int = 0


def list_items(source: Path, selection: Selection) -> list[Item]:
    """Without their keys: no photo or clip is opened. `select` leaves out the unwanted."""
    if not source.exists():
        raise UserError(f"{source} does not exist")
    items = list_folder(source) if source.is_dir() else []
    if table_path := find_table(source, has_media=any(item.usable for item in items)):
        table, version = read_table(table_path), signature(table_path.stat())
        for warning in table.warnings:
            log.warning("%s: %s", table_path, warning)
        items = [
            Item(name, ROW, version, as_one_line(label))
            for name, label in zip(table.names, table.labels, strict=True)
        ]
    else:
        labels = _labels_of(items, selection)
        items = [
            item._replace(label=as_one_line(label)) if label else item
            for item, label in zip(items, labels, strict=True)
        ]
    if not any(item.usable for item in items):
        example = f" ({items[0].path}: {items[0].problem})" if items else ""
        raise UserError(
            f"{source} holds no photos or clips{example}. Put some there, or a features.npy."
        )
    return items


def select(items: list[Item], selection: Selection) -> list[Item]:
    if not selection.classes and not selection.max_per_class:
        return items
    taken: Counter[str] = Counter()
    selected = []
    for item in items:
        unwanted = selection.classes and item.label not in selection.classes
        taken[item.label] += item.usable
        surplus = selection.max_per_class and taken[item.label] > selection.max_per_class
        selected.append(
            item._replace(kind=EXCLUDED) if item.label and (unwanted or surplus) else item
        )
    return selected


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
    return _KINDS.get(path.rpartition(".")[2].lower(), "")


def live_photos(items: Sequence[Item]) -> list[tuple[int, int]]:
    """The positions of each still and clip that differ only in their endings."""
    clips = {
        without_ending(item.path): row
        for row, item in enumerate(items)
        if item.kind == CLIP and not item.span
    }
    stills = (
        (row, without_ending(item.path)) for row, item in enumerate(items) if item.kind == PHOTO
    )
    return [(row, clips.pop(stem)) for row, stem in stills if stem in clips] if clips else []


def read_manifest(path: Path) -> list[Item]:
    try:
        return [Item(*row) for row in read_csv(path)]
    except TypeError as error:
        raise DamagedError(path) from error


def known_items(known_file: Path) -> list[Item]:
    try:
        return read_manifest(known_file)
    except (FileNotFoundError, DamagedError):
        return []


def write_manifest(path: Path, items: Iterable[Item]) -> None:
    write_csv(path, Item._fields, items)


def list_folder(folder: Path) -> list[Item]:
    """All files below the folder but clutter, notes and our own output, in order of path."""
    return sorted(_walk(str(folder), "", (os.path.realpath(folder),)))


def _walk(folder: str, prefix: str, ancestors: tuple[str, ...]) -> Iterator[Item]:
    if prefix.count("/") > MAX_DEPTH:
        top = Path(ancestors[0], prefix.partition("/")[0])
        raise UserError(f"{top} nests folders deeper than the limit of {MAX_DEPTH}: move it out")
    try:
        entries = list(os.scandir(folder))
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
            elif entry.name.rpartition(".")[2].lower() not in _NOTES:
                yield _file_item(entry, path, kind_of(entry.name))
        except UnicodeEncodeError:
            yield Item(ascii(path)[1:-1], SKIPPED, problem="the name is not UTF-8: rename it")
        except OSError as error:
            cause = "broken link" if entry.is_symlink() else str(error.strerror)
            yield Item(path, SKIPPED, problem=cause)


def _file_item(entry: os.DirEntry[str], path: str, kind: str) -> Item:
    status = entry.stat()
    if not kind or not entry.is_file():
        return Item(path, SKIPPED, problem="not a photo or clip format that cssc reads")
    if status.st_size == 0:
        return Item(path, SKIPPED, problem="empty file")
    return Item(path, kind, signature(status))


def _labels_of(items: Sequence[Item], selection: Selection) -> list[str]:
    paths = [item.path for item in items]
    if selection.label_pattern:
        matches = (re.search(selection.label_pattern, path.rpartition("/")[2]) for path in paths)
        return [(match[match.lastindex or 0] or "") if match else "" for match in matches]
    if selection.folder_labels == "auto":
        guessed = iter(guessed_folder_labels([item.path for item in items if item.usable]))
        return [next(guessed) if item.usable else "" for item in items]
    return folder_labels(paths) if selection.folder_labels else [""] * len(paths)
