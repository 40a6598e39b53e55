"""Each row of a table of labels as one path, with its folder and its span, and its class."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cssc.catalog.listing import kind_of
from cssc.catalog.lookup import PathLookup
from cssc.catalog.spans import file_of, seconds_in
from cssc.catalog.table import CLIP, PHOTO, Catalog
from cssc.support.sheets import Record, Sheet, has_columns
from cssc.tables.annotations import TIME_COLUMNS
from cssc.tables.boris import ObservedEvent, is_from_boris, on_file_clocks
from cssc.tables.headings import (
    folder_columns,
    is_offset,
    looks_like_a_time,
    repeats_an_edge,
    time_columns,
)
from cssc.tables.table_folder import TableFolder
from cssc.tables.tag_tables import unwrapped


class LabelRow(NamedTuple):
    record: Record
    path: str
    label: str
    times: Sequence[str]
    """Its start and end, if it is about a span."""
    remark: str


def label_rows(sheet: Sheet, files: Catalog, lookup: PathLookup) -> Iterator[LabelRow]:
    """A column that might be a folder or a time, and is not used, gets a remark on one row."""
    has_spans, is_boris = has_span_columns(sheet, files), is_from_boris(sheet)
    subfolder = TableFolder.of(sheet.path, lookup)
    paths, remarks = _paths(sheet, files, lookup, subfolder)
    if CLIP in files.kinds and not has_spans:
        remarks |= _unused_times(sheet, paths, files, lookup)
    elif has_spans and not is_boris:
        remarks |= _times_beside_spans(sheet)
    labels = _labels(sheet)
    times = (cells or ("", "") for _, cells in sheet.cells(*TIME_COLUMNS * has_spans))
    events = [
        ObservedEvent(record, path, *map(sheet.with_decimal_point, span))
        for record, path, span in zip(sheet.records, paths, times, strict=True)
    ]
    # Before the clips are measured, only the files are asked for, and not the times.
    if is_boris and has_spans and any(files.columns["length"]):
        events = on_file_clocks(sheet, events, files, lookup, subfolder.whole_path)
    for record, path, *span in events:
        is_span = any(span) and kind_of(path) != PHOTO
        line = record.line
        yield LabelRow(record, path, labels[line], span if is_span else (), remarks.get(line, ""))


def has_span_columns(sheet: Sheet, files: Catalog) -> bool:
    """Where there are no clips, such headings mean something else."""
    return CLIP in files.kinds and has_columns(sheet.header, TIME_COLUMNS)


def _labels(sheet: Sheet) -> dict[int, str]:
    """By line."""
    labels, mistakes = {}, list[tuple[Record, Exception]]()
    for record, (cell,) in sheet.cells("label"):
        try:
            labels[record.line] = unwrapped(cell.replace("\N{NO-BREAK SPACE}", " "))
        except ValueError as error:
            mistakes.append((record, error))
    sheet.refuse(mistakes)
    return labels


def _paths(
    sheet: Sheet, files: Catalog, lookup: PathLookup, subfolder: TableFolder
) -> tuple[list[str], dict[int, str]]:
    """Each record's, with its folder in front, and by line a remark if no folder can be used."""
    names = ["".join(cells) for _, cells in sheet.cells("path")]
    if names and not any(names) and sheet.is_converted and has_span_columns(sheet, files):
        return [_only_recording(sheet, files, lookup, subfolder)] * len(names), {}

    def whole(paths: Iterable[str]) -> list[str]:
        whole_paths = []
        for record, path in zip(sheet.records, paths, strict=True):
            try:
                whole_paths.append(subfolder.whole_path(path))
            except LookupError as error:
                raise sheet.error(record, str(error)) from error
        return whole_paths

    chosen: list[str] = []
    unused: list[tuple[Record, str]] = []
    for column in folder_columns(sheet.header):
        folders = (record.cells[column].strip() for record in sheet.records)
        joined = list(map(_joined, folders, names))
        if not (changed := [place for place, path in enumerate(joined) if path != names[place]]):
            continue
        paths = whole(joined)
        if not chosen and any(_row_of(paths[place], lookup) is not None for place in changed):
            chosen = paths
        else:
            unused.append((sheet.records[changed[0]], sheet.header[column]))
    how = "taken without" if chosen else "found by its name alone, since no file is in"
    remarks = {record.line: f"{how} the folders under {heading!r}" for record, heading in unused}
    return chosen or whole(names), remarks


def _only_recording(
    sheet: Sheet, files: Catalog, lookup: PathLookup, subfolder: TableFolder
) -> str:
    """For spans without a file: the one after which their table is named, or the only one."""
    clips = [item.file for item in files if item.kind == CLIP]
    with suppress(LookupError):
        if (named := files.ids[lookup.find(subfolder.whole_path(sheet.path.stem))]) in clips:
            return named
    if len(clips := [path for path in clips if subfolder.may_name(path)]) != 1:
        raise sheet.error(sheet.records[0], "which recording is this about? Add a column path")
    return clips[0]


def _times_beside_spans(sheet: Sheet) -> dict[int, str]:
    """An error for an offset, which may or may not be in the times already."""
    remarks: dict[int, str] = {}
    for column, heading in enumerate(sheet.header):
        if not looks_like_a_time(heading) or repeats_an_edge(heading):
            continue
        if record := next((r for r in sheet.records if r.cells[column].strip(" 0.,:")), None):
            if is_offset(heading):
                advice = "Give the recording's own seconds as start and end, and remove the column."
                raise sheet.error(record, f"{heading!r} may shift the span. {advice}")
            remarks = remarks or {record.line: f"taken without the column {heading!r}"}
    return remarks


def _unused_times(
    sheet: Sheet, paths: Sequence[str], files: Catalog, lookup: PathLookup
) -> dict[int, str]:
    """An error if one may be a time within a clip, whose label would else go to all of it."""
    columns = [c for c, heading in enumerate(sheet.header) if looks_like_a_time(heading)]
    edges = {
        column.number for name, column in time_columns(sheet.header).items() if name in TIME_COLUMNS
    }
    remarks: dict[int, str] = {}
    for place, record in enumerate(sheet.records if columns else ()):
        if (row := _row_of(paths[place], lookup)) is None or files[row].kind != CLIP:
            continue
        for column in (column for column in columns if record.cells[column].strip()):
            heading, cell = sheet.header[column], record.cells[column].strip()
            with suppress(ValueError):
                if (
                    seconds_in(cell.strip("[]").partition(", ")[0]) <= files[row].length
                    or column in edges
                ):
                    advice = "Spans need the columns start and end. If it is no span, rename it."
                    raise sheet.error(record, f"{heading!r} alone gives no span. {advice}")
            remarks = remarks or {
                record.line: f"taken for the whole clip, without the column {heading!r}"
            }
    return remarks


def _joined(folder: str, name: str) -> str:
    """A name may have its folder in it already."""
    folders = name.replace("\\", "/").split("/")[:-1]
    is_in_name = folder.replace("\\", "/").rstrip("/").rpartition("/")[2] in folders
    return f"{folder}/{name}" if folder and name and not is_in_name else name


def _row_of(path: str, lookup: PathLookup) -> int | None:
    try:
        return lookup.find(file_of(path))
    except LookupError:
        return None
