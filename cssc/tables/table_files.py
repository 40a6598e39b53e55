"""The tables among a data set's files: those that are read, and those that only look like it."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from cssc.catalog.names import is_clutter, without_ending
from cssc.catalog.table import Catalog
from cssc.support.endings import ending_of
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER
from cssc.support.sheets import LABELS_FILE, METADATA_FILE, has_columns, open_text, stream_sheet
from cssc.tables.headings import repeats_an_edge, translated

DELIMITED = frozenset({"csv", "tsv", "txt"})
_TEXTS = DELIMITED | {"json", "jsonl", "xml"}
_WHATEVER_THEY_HOLD = {"xlsx", "xls", "ods", "parquet", "eaf", "boris"}
"""Spreadsheets, into which we cannot look, and the files of annotation programs."""
_LABEL_WORDS = re.compile(r"label(?!l?ed)|annotat|classif|truth|cssc-answers", re.IGNORECASE)
"""Not `metadata` or `classes`, as a photo's sidecar and a bare list of names are called too."""
_HEADINGS = re.compile(r"\b(label|class|species|behaviou?r|begin time)\b")
_BETWEEN_NAMES = re.compile(r"""[,;|\t\r\n"'<>/\\=]""")
_OF_A_TIME = re.compile(r"(?<!up)date|time|taken|captured", re.IGNORECASE)
_DATE_OR_TIME = re.compile(r"\d:\d\d|\d[./-]\d\d?[./-]\d|\d{8}")
_MAX_OPENED, _HEAD_BYTES, _N_ROWS_SEEN = 200, 50_000, 100


@dataclass(frozen=True)
class TableFiles:
    source: Path
    files: Catalog

    @cached_property
    def in_subfolders(self) -> list[Path]:
        """Those that are read, in that order: the outer ones last, so that they win."""
        beside_media = (path for path in self._paths if path.parent.parts and self.has_media(path))
        found = [
            path
            for path in beside_media
            if path.name.lower() == LABELS_FILE
            or (path.name.lower() == METADATA_FILE and _has_label_column(self.source / path))
        ]
        found.sort(key=lambda path: (-len(path.parts), path.name.lower() == LABELS_FILE))
        return [self.source / path for path in found]

    def has_media(self, table: PurePosixPath) -> bool:
        """Whether there is any in the table's folder, at whatever depth."""
        return table.parent in self._media_folders

    def like_labels(self, read: Collection[Path]) -> list[PurePosixPath]:
        """All but those that are `read`. Their names tell it, or else their text."""
        real = {path.resolve() for path in read}
        names = {path.name.lower() for path in read}
        found, n_opened = [], 0
        for path in sorted(self._paths, key=lambda path: len(path.parts)):
            if path.name.lower() in names and (self.source / path).resolve() in real:
                continue
            if (
                ending_of(path.name) in _WHATEVER_THEY_HOLD
                or _LABEL_WORDS.search(str(path))
                or path.stem.casefold() in self._stems
            ):
                found.append(path)
            elif n_opened < _MAX_OPENED:  # Some cameras write a note for every photo.
                n_opened += 1
                found += [path] if self._reads_like_labels(path) else []
        return found

    def _reads_like_labels(self, path: PurePosixPath) -> bool:
        try:
            with (self.source / path).open("rb") as file:
                text = file.read(_HEAD_BYTES).replace(b"\0", b"").decode(errors="ignore")
        except OSError:
            return False
        text, is_csv = text.casefold(), ending_of(path.name) in ("csv", "tsv")
        first_line = text.partition("\n")[0]
        if (is_csv or "\t" in first_line) and _HEADINGS.search(first_line):
            return True
        cells = {cell.strip() for cell in _BETWEEN_NAMES.split(text)}
        words = {word for cell in cells for word in (cell, *cell.split())}
        if is_csv:
            return not self._stems.isdisjoint(map(without_ending, words))
        # Elsewhere a bare number may be anything, and a sidecar names its one file.
        named = {without_ending(word) for word in words if not word.replace(".", "").isdigit()}
        return len(named & self._stems) > 1

    @cached_property
    def _stems(self) -> set[str]:
        return {without_ending(path.rpartition("/")[2]).casefold() for path in self._media}

    @cached_property
    def _media(self) -> list[str]:
        return [self.files.columns["file"][row] for row in self.files.usable_rows]

    @cached_property
    def _media_folders(self) -> set[PurePosixPath]:
        folders = map(PurePosixPath, {path.rpartition("/")[0] for path in self._media})
        return {outer for folder in folders for outer in (folder, *folder.parents)}

    @cached_property
    def _paths(self) -> list[PurePosixPath]:
        return sorted(self._walk())

    def _walk(self) -> Iterator[PurePosixPath]:
        """A link is followed only where the listing has found media, so no loop is entered."""
        endings = _TEXTS | _WHATEVER_THEY_HOLD
        for place, folders, names in os.walk(self.source, followlinks=True):
            here = PurePosixPath(*Path(place).relative_to(self.source).parts)
            if here.parts and OWN_FOLDER in (*folders, *names):
                folders.clear()
                continue
            folders[:] = [
                name
                for name in folders
                if here / name in self._media_folders
                or not (is_clutter(name) or Path(place, name).is_symlink())
            ]
            for name in names:
                is_table = ending_of(name) in endings and not is_clutter(name)
                if is_table and os.path.isfile(Path(place, name)):
                    yield here / name


def capture_time_heading(path: Path) -> str:
    """That of the first column whose heading and first cells tell of a date or a time of day."""

    def is_header(row: list[str]) -> bool:
        return has_columns(translated(row), ["path"])

    with suppress(UserError), open_text(path) as file:
        if found := stream_sheet(path, file, is_header):
            sheet, records = found[0], list(islice(found[1], _N_ROWS_SEEN))
            for column, heading in enumerate(sheet.headings):
                cells = (record.cells[column] for record in records)
                is_of_time = _OF_A_TIME.search(heading) and not repeats_an_edge(heading.lower())
                if is_of_time and any(map(_DATE_OR_TIME.search, cells)):
                    return heading
    return ""


def _has_label_column(path: Path) -> bool:
    """Under its own heading, since a metadata.csv may as well hold captions."""

    def is_header(row: list[str]) -> bool:
        return has_columns(row, ["path"]) and (has_columns(row, ["label"]) or "labels" in row)

    try:
        with open_text(path) as file:
            return stream_sheet(path, file, is_header) is not None
    except UserError:
        return False
