"""What a run says of the files and columns that look like labels or times, and are not read."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from shlex import quote

from cssc.catalog.feature_table import find_table
from cssc.catalog.table import PHOTO, ROW
from cssc.run.inventory import Inventory
from cssc.support.endings import ending_of
from cssc.support.errors import UserError
from cssc.support.progress import log
from cssc.support.sheets import LABELS_FILE, LOG_FILE, PAIRS_FILE, TICKS_FILE, Sheet
from cssc.tables.annotations import read_labels
from cssc.tables.table_files import DELIMITED, capture_time_heading

_MAX_NAMED = 5
"""Of one ending. More than that are one program's files, such as a note for each photo."""


def name_unread_tables(dataset: Inventory) -> None:
    if dataset.origin != "user" or not dataset.places.is_whole_folder:
        return
    places, by_ending = dataset.places, defaultdict(list)
    read = [path for name in (LABELS_FILE, PAIRS_FILE, TICKS_FILE) for path in places.tables(name)]
    read += places.logs
    if ROW in dataset.catalog.kinds and (features := find_table(dataset.source, has_media=False)):
        read.append(features)
    unread = places.table_files.like_labels(read)
    for path in unread:
        by_ending[ending_of(path.name)].append(path)
    for ending, paths in by_ending.items():
        are_many = len(paths) > _MAX_NAMED
        more = f" Likewise {len(paths) - 1} more .{ending} files." if are_many else ""
        for path in paths[:1] if are_many else paths:
            log.warning(
                "%s: %s looks like labels, and is not read. To use it, %s.%s",
                *(dataset.name, path, _remedy(dataset, path, unread), more),
            )


def name_unread_times(dataset: Inventory) -> None:
    """Those of clips may be spans, so the reader of the rows deals with them."""
    tables = dataset.places.tables(LABELS_FILE) if PHOTO in dataset.catalog.kinds else []
    for table in filter(Path.exists, tables):
        if heading := capture_time_heading(table):
            log.info(
                "%s: the column %r of %s is not used. A photo's time comes from the file itself, "
                "or else from a name such as cam1_20240513_060000.jpg.",
                *(dataset.name, heading, _shown(table, dataset.source)),
            )
            return


def _shown(table: Path, source: Path) -> Path:
    return table.relative_to(source) if table.is_relative_to(source) else table


def _remedy(dataset: Inventory, path: PurePosixPath, unread: Sequence[PurePosixPath]) -> str:
    """Never one that would take the place of a table that is read, or of another unread one."""
    places, file = dataset.places, dataset.source / path
    if path.name.endswith(f".{LOG_FILE}"):
        return f"give its table, {path.name.removesuffix(f'.{LOG_FILE}')}, with --labels"
    if path.name == LOG_FILE:
        is_displaced = file.parent == dataset.source
        return "leave out --labels, or " * is_displaced + f"add its lines to {places.log_to_write}"
    if path.name.lower() == PAIRS_FILE:
        return f"give --pairs {quote(str(file))}, with the rows of any other table of pairs added"
    if given := places.given.get(LABELS_FILE):
        is_displaced = file in places.table_files.in_subfolders or str(path).lower() == LABELS_FILE
        remedy = f"copy its files, with their folders, and their classes into {given}"
        return f"leave out --labels, or {remedy}" if is_displaced else remedy
    in_use = [table for table in places.tables(LABELS_FILE)[:-1] if table.exists()]
    sheet = _as_labels(file)
    if sheet and len(unread) == 1 and not (in_use or dataset.options.takes_keywords):
        return f"give --labels {quote(str(file))} (`labels_file`)"
    folder = path.parent if places.table_files.has_media(path) else PurePosixPath()
    rivals = [*in_use, *(dataset.source / other for other in unread)]
    is_alone = [other for other in rivals if other.parent == file.parent] == [file]
    if sheet and sheet.has_column("path") and is_alone and folder == path.parent:
        return f"rename it {LABELS_FILE}"
    return f"copy its files and classes into {folder / LABELS_FILE}, under the headings path,label"


def _as_labels(file: Path) -> Sheet | None:
    try:
        return read_labels(file) if ending_of(file.name) in DELIMITED else None
    except UserError:
        return None
