"""What a data set's folder holds. No file is opened here."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cssc.files import OWN_FOLDER, signature

PHOTO, CLIP, ROW = "photo", "clip", "row"
SKIPPED, EXCLUDED = "skipped", "excluded"

_PHOTO_ENDINGS = (
    "jpg jpeg jpe jfif mpo png gif bmp tif tiff webp heic heif hif avif jp2 ppm pgm pbm"
)
_CLIP_ENDINGS = "mp4 m4v mov avi mkv webm mpg mpeg wmv flv 3gp mts m2ts ts ogv"
_KINDS = dict.fromkeys(_PHOTO_ENDINGS.split(), PHOTO) | dict.fromkeys(_CLIP_ENDINGS.split(), CLIP)
_NOTE_ENDINGS = "txt md rst csv tsv json yaml yml xml xmp aae ini db log xlsx npy html"
_NOTES = frozenset(_NOTE_ENDINGS.split())
_CLUTTER = frozenset(("__macosx", "@eadir", "$recycle.bin", "readme", "license", "icon\r"))


class Item(NamedTuple):
    """A row of the manifest. A tuple, since there may be millions."""

    path: str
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


def list_folder(folder: Path) -> list[Item]:
    """All files below the folder but clutter, notes and our own output, in order of path."""
    return sorted(_walk(str(folder), "", (os.path.realpath(folder),)))


def _walk(folder: str, prefix: str, ancestors: tuple[str, ...]) -> Iterator[Item]:
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        yield Item(prefix or ".", SKIPPED, problem=f"cannot open the folder: {error.strerror}")
        return
    if prefix and any(entry.name == OWN_FOLDER for entry in entries):
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _CLUTTER:
            continue
        path = prefix + entry.name
        try:
            path.encode()
            if entry.is_dir():
                real = os.path.realpath(entry.path)
                if not any(Path(ancestor).is_relative_to(real) for ancestor in ancestors):
                    yield from _walk(entry.path, path + "/", (*ancestors, real))
            elif (ending := entry.name.rpartition(".")[2].lower()) not in _NOTES:
                yield _file_item(entry, path, _KINDS.get(ending))
        except UnicodeEncodeError:
            yield Item(ascii(path)[1:-1], SKIPPED, problem="the name is not UTF-8: rename it")
        except OSError as error:
            cause = "broken link" if entry.is_symlink() else str(error.strerror)
            yield Item(path, SKIPPED, problem=cause)


def _file_item(entry: os.DirEntry[str], path: str, kind: str | None) -> Item:
    status = entry.stat()
    if kind is None or not entry.is_file():
        return Item(path, SKIPPED, problem="not a photo or clip format that cssc reads")
    if status.st_size == 0:
        return Item(path, SKIPPED, problem="empty file")
    return Item(path, kind, signature(status))
