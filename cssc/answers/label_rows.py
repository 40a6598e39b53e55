"""Each row of a table of labels as one path, with its folder and its span, and its class."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cssc.answers.annotations import LABEL_COLUMNS, TIME_COLUMNS
from cssc.answers.headings import looks_like_a_time, time_columns
from cssc.answers.tag_tables import without_brackets
from cssc.catalog.listing import kind_of
from cssc.catalog.lookup import PathLookup
from cssc.catalog.spans import file_of, seconds_in
from cssc.catalog.table import CLIP, PHOTO, Catalog
from cssc.sheets import Record, Sheet, has_columns


class LabelRow(NamedTuple):
    record: Record
    path: str
    label: str
    times: Sequence[str]
    """Its start and end, if it is about a span."""
    remark: str


def label_rows(sheet: Sheet, files: Catalog, lookup: PathLookup) -> Iterator[LabelRow]:
    """A column that might be a folder or a time, and is not used, gets a remark on one row."""
    has_spans = has_span_columns(sheet, files)
    rows = list(sheet.cells(*LABEL_COLUMNS, *TIME_COLUMNS * has_spans))
    paths, remarks = [cells[0] for _, cells in rows], dict[int, str]()
    if has_spans and not any(paths) and not sheet.lines:
        paths = [_only_recording(sheet, files, lookup)] * len(rows)
    if sheet.has_column("folder"):
        joined = list(map(_joined, (own for _, (own,) in sheet.cells("folder")), paths))
        changed = [place for place, own in enumerate(joined) if own != paths[place]]
        if any(_row_of(joined[place], lookup) is not None for place in changed):
            paths = joined
        elif changed:
            remarks[changed[0]] = "found by its name alone, since no file is in the table's folders"
    if CLIP in files.kinds and not has_spans:
        remarks |= _unused_times(sheet, paths, files, lookup)
    for place, ((record, (_, label, *times)), path) in enumerate(zip(rows, paths, strict=True)):
        is_span = any(times) and kind_of(path) != PHOTO
        span = list(map(sheet.with_decimal_point, times)) if is_span else ()
        yield LabelRow(record, path, without_brackets(label), span, remarks.get(place, ""))


def has_span_columns(sheet: Sheet, files: Catalog) -> bool:
    """Where there are no clips, such headings mean something else."""
    return CLIP in files.kinds and has_columns(sheet.header, TIME_COLUMNS)


def _only_recording(sheet: Sheet, files: Catalog, lookup: PathLookup) -> str:
    """For spans without a file: the one after which their table is named, or the only one."""
    clips = [row for row, kind in enumerate(files.columns["kind"]) if kind == CLIP]
    named = _row_of(sheet.path.stem, lookup)
    if named not in clips and len(clips) > 1:
        raise sheet.error(sheet.records[0], "which recording is this about? Add a column path")
    return files.ids[clips[0] if named is None or named not in clips else named]


def _unused_times(
    sheet: Sheet, paths: Sequence[str], files: Catalog, lookup: PathLookup
) -> dict[int, str]:
    """An error if one may be a time within a clip, whose label would else go to all of it."""
    columns = [c for c, heading in enumerate(sheet.header) if looks_like_a_time(heading)]
    edges = {own.number for name, own in time_columns(sheet.header).items() if name in TIME_COLUMNS}
    remarks: dict[int, str] = {}
    for place, record in enumerate(sheet.records if columns else ()):
        if (row := _row_of(paths[place], lookup)) is None or files[row].kind != CLIP:
            continue
        for column in (own for own in columns if record.cells[own].strip()):
            heading, cell = sheet.header[column], record.cells[column].strip()
            with suppress(ValueError):
                if (
                    seconds_in(cell.strip("[]").partition(", ")[0]) <= files[row].length
                    or column in edges
                ):
                    advice = "Spans need the columns start and end. If it is no span, rename it."
                    raise sheet.error(record, f"{heading!r} alone gives no span. {advice}")
            remarks = remarks or {
                place: f"taken for the whole clip, without the column {heading!r}"
            }
    return remarks


def _joined(folder: str, name: str) -> str:
    is_bare = name and {"/", "\\"}.isdisjoint(name)
    return f"{folder}/{name}" if folder and is_bare else name


def _row_of(path: str, lookup: PathLookup) -> int | None:
    try:
        return lookup.find(file_of(path))
    except LookupError:
        return None
