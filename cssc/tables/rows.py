"""The rows of the tables of answers, checked, each with the items that it is about."""

from collections.abc import Sequence
from typing import NamedTuple

from cssc.catalog.evidence import RELATIONS
from cssc.catalog.lookup import as_it_looks
from cssc.catalog.names import tags_in
from cssc.catalog.spans import Span, decimal, seconds_in
from cssc.support.sheets import Record, Sheet
from cssc.tables.history import Cells
from cssc.tables.label_rows import LabelRow, label_rows
from cssc.tables.moved_files import Follower, Found
from cssc.tables.tag_tables import tag_cells

PAIR_COLUMNS, TICK_COLUMNS = ("a", "b", "relation"), ("path", "tag", "answer")
USE_TAGS = "to allow that, use --tags or `tags: true`"
_MOMENT = 0.001
_NO_SPAN = "set aside, since a pair needs one window of a recording, such as match.mp4#t=12,14"


class TableRow(NamedTuple):
    table: str
    record: Record
    cells: Cells
    """A span is part of its path, wherever it was typed."""
    found: Found
    rows: Sequence[int]
    """The positions of its items; none if it is set aside."""
    remark: str = ""
    tag: str = ""
    """A tick's."""

    @property
    def said(self) -> str:
        return self.cells[-1]


def label_table(sheet: Sheet, follower: Follower, has_tags: bool) -> list[TableRow]:
    """Those that give a label. All mistakes are counted before one is raised."""
    mistakes: list[tuple[Record, Exception]] = []
    rows: list[tuple[Record, tuple[str, str], str]] = []
    listed = list(label_rows(sheet, files := follower.contents.files, follower.lookup))
    labels = [row.label for row in listed]
    if has_tags:
        if set(labels) == {"0", "1"}:
            raise sheet.error(
                listed[0].record, "0 and 1 are no tags: write the tag's name, or nothing"
            )
        labels = tag_cells(labels, len({row.path for row in listed}) >= len(files.usable_rows))
    for row, cell in zip(listed, labels, strict=True):
        try:
            if label := cell if has_tags else _one_class(cell):
                rows.append((row.record, (_with_span(row, follower), label), row.remark))
        except ValueError as error:
            mistakes.append((row.record, error))
    follower.notice_renamed_classes(dict(cells for _, cells, _ in rows))
    checked: list[TableRow] = []
    first: dict[tuple[int, Span | None], TableRow] = {}
    for record, (path, label), remark in rows:
        try:
            table_row = _label_row(record, (path, label), sheet, follower, remark)
            if table_row.rows and not table_row.found.moved and not has_tags:
                earlier = first.setdefault(
                    (table_row.found.rows[0], follower.split(path)[1]), table_row
                )
                if earlier is not table_row and as_it_looks(earlier.said) != as_it_looks(label):
                    there = f"{earlier.said!r} on line {earlier.record.line}"
                    raise ValueError(f"{path!r} is {label!r} here but {there} ({USE_TAGS})")
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
        else:
            checked.append(table_row)
    sheet.refuse(sorted(mistakes, key=lambda mistake: mistake[0].line))
    return checked


def pair_table(sheet: Sheet, follower: Follower) -> list[TableRow]:
    checked: list[TableRow] = []
    mistakes: list[tuple[Record, Exception]] = []
    for record, (first, second, relation) in sheet.cells(*PAIR_COLUMNS):
        if not (first or second or relation):
            continue
        try:
            checked.append(_pair_row(record, (first, second, relation), sheet, follower))
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
    sheet.refuse(mistakes)
    return checked


def tick_table(sheet: Sheet, follower: Follower) -> list[TableRow]:
    checked: list[TableRow] = []
    mistakes: list[tuple[Record, Exception]] = []
    for record, (path, tag, answer) in sheet.cells(*TICK_COLUMNS):
        try:
            if answer and (answer.lower() not in ("yes", "no") or tags_in(tag) != [tag]):
                raise ValueError(f"give one tag and yes or no, not {tag!r} and {answer!r}")
            if answer:
                cells = path, f"{answer.lower()} {tag}"
                table_row = _label_row(record, cells, sheet, follower, "")
                checked.append(table_row._replace(tag=tag))
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
    sheet.refuse(mistakes)
    return checked


def _one_class(cell: str) -> str:
    if len(classes := tags_in(cell)) > 1:
        raise ValueError(f"{cell!r} names several classes ({USE_TAGS})")
    return "".join(classes)


def _with_span(row: LabelRow, follower: Follower) -> str:
    """An event without a duration is about the window that it falls into."""
    file, span = follower.split(row.path)
    if row.times:
        start, end = row.times
        is_moment = start and end and seconds_in(start) == seconds_in(end)
        end = decimal(seconds_in(start) + _MOMENT) if is_moment else end
        if span not in (None, in_columns := Span.typed(start, end)):
            raise ValueError("the path has one span, and the columns start and end another")
        span = in_columns
    return span.on(file) if span else file


def _label_row(
    record: Record, cells: Cells, sheet: Sheet, follower: Follower, remark: str
) -> TableRow:
    found = follower.find(cells, sheet.path)
    if "\n" in cells[1] or "\r" in cells[1]:
        raise ValueError("the label runs over several lines. Is a quotation mark unclosed?")
    if not found.rows:
        return TableRow(sheet.name, record, cells, found, [], found.remark)
    file = follower.contents.files[found.rows[0]]
    rows = follower.windows.covered(file, follower.split(cells[0])[1])
    return TableRow(sheet.name, record, cells, found, rows, found.remark or remark)


def _pair_row(record: Record, typed: Cells, sheet: Sheet, follower: Follower) -> TableRow:
    found = follower.find(cells := (*typed[:2], typed[2].lower()), sheet.path)
    if cells[2] not in RELATIONS:
        raise ValueError(f"the relation must be same or different, not {typed[2]!r}")
    ends = [(row, follower.split(path)[1]) for row, path in zip(found.rows, cells, strict=False)]
    if len(set(ends)) == 1 and cells[2] == "different" and not found.moved:
        raise ValueError(f"{cells[0]!r} cannot be different from itself")
    files, windows = follower.contents.files, follower.windows
    rows = [row for file, span in ends for row in windows.at_middle(files[file], span)]
    if len(rows) < len(ends):
        return TableRow(sheet.name, record, cells, found, [], _NO_SPAN)
    return TableRow(sheet.name, record, cells, found, rows, found.remark)
