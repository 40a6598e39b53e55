"""The rows of labels.csv and pairs.csv, checked, each with the items that it is about."""

from collections.abc import Sequence
from typing import NamedTuple

from cssc.answers.evidence import RELATIONS
from cssc.answers.history import Cells
from cssc.answers.moved_files import Follower, Found
from cssc.catalog.lookup import as_it_looks
from cssc.catalog.spans import Span
from cssc.catalog.table import CLIP
from cssc.errors import UserError
from cssc.sheets import Record, Sheet

LABEL_COLUMNS, PAIR_COLUMNS = ("path", "label"), ("a", "b", "relation")
TIME_COLUMNS = ("start", "end")
_NEEDS_WINDOW = "spans need --window SECONDS (`window`)"
_UNCUT = f"set aside, since {_NEEDS_WINDOW}"
_WHOLE = f"taken for the whole clip, since {_NEEDS_WINDOW}"
_NO_SPAN = "set aside, since a pair needs one window of a recording, such as match.mp4#t=12,14"


class Statement(NamedTuple):
    table: str
    record: Record
    cells: Cells
    """A span is part of its path, wherever it was typed."""
    found: Found
    rows: Sequence[int]
    """The positions of its items; none if it is set aside."""
    remark: str = ""

    @property
    def said(self) -> str:
        return self.cells[-1]


def label_statements(sheet: Sheet, follower: Follower) -> list[Statement]:
    """Those that give a label. All mistakes are counted before one is raised."""
    mistakes: list[tuple[Record, Exception]] = []
    rows: list[tuple[Record, tuple[str, str], bool]] = []
    for record, (path, label, *times) in sheet.cells(
        *LABEL_COLUMNS, *time_columns(sheet, follower)
    ):
        try:
            if label:
                cells = _with_span(path, times, follower), label.replace("\N{NO-BREAK SPACE}", " ")
                rows.append((record, cells, any(times) and not follower.catalog.window))
        except ValueError as error:
            mistakes.append((record, error))
    follower.notice_renamed_classes(dict(cells for _, cells, _ in rows))
    statements: list[Statement] = []
    first: dict[tuple[int, Span | None], Statement] = {}
    for record, (path, label), has_unread_times in rows:
        try:
            own = _label_statement(record, (path, label), sheet, follower, has_unread_times)
            if own.rows and not own.found.moved:
                earlier = first.setdefault((own.found.rows[0], follower.split(path)[1]), own)
                if earlier is not own and as_it_looks(earlier.said) != as_it_looks(label):
                    there = f"{earlier.said!r} on line {earlier.record.line}"
                    clash = f"{path!r} is {label!r} here but {there}"
                    if _WHOLE in (own.remark, earlier.remark):
                        raise sheet.error(record, f"{clash}: {_NEEDS_WINDOW}")
                    raise ValueError(clash)
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
        else:
            statements.append(own)
    sheet.refuse(sorted(mistakes, key=lambda mistake: mistake[0].line))
    return statements


def pair_statements(sheet: Sheet, follower: Follower) -> list[Statement]:
    statements: list[Statement] = []
    mistakes: list[tuple[Record, Exception]] = []
    for record, (first, second, relation) in sheet.cells(*PAIR_COLUMNS):
        if not (first or second or relation):
            continue
        try:
            statements.append(_pair_statement(record, (first, second, relation), sheet, follower))
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
    sheet.refuse(mistakes)
    return statements


def time_columns(sheet: Sheet, follower: Follower) -> tuple[str, ...]:
    """Both or neither. Where there are no clips, such headings mean something else."""
    present = tuple(filter(sheet.has_column, TIME_COLUMNS))
    if len(present) == 1 and follower.catalog.window:
        raise UserError(
            f"{sheet.path}: spans need the columns start and end, not only {present[0]}"
        )
    has_spans = len(present) == 2 and CLIP in follower.contents.files.kinds
    return present if has_spans else ()


def _with_span(typed: str, times: Sequence[str], follower: Follower) -> str:
    file, span = follower.split(typed)
    if any(times) and follower.catalog.window:
        if span not in (None, in_columns := Span.typed(*times)):
            raise ValueError("the path has one span, and the columns start and end another")
        span = in_columns
    return span.on(file) if span else file


def _label_statement(
    record: Record, cells: Cells, sheet: Sheet, follower: Follower, has_unread_times: bool
) -> Statement:
    found = follower.find(cells, sheet.path)
    if "\n" in cells[1] or "\r" in cells[1]:
        raise ValueError("the label runs over several lines. Is a quotation mark unclosed?")
    if not found.rows:
        return Statement(sheet.name, record, cells, found, [], found.remark)
    file = follower.contents.files[found.rows[0]]
    if not (rows := follower.windows.covered(file, follower.split(cells[0])[1])):
        return Statement(sheet.name, record, cells, found, [], _UNCUT)
    remark = _WHOLE if has_unread_times and file.kind == CLIP else found.remark
    return Statement(sheet.name, record, cells, found, rows, remark)


def _pair_statement(record: Record, typed: Cells, sheet: Sheet, follower: Follower) -> Statement:
    found = follower.find(cells := (*typed[:2], typed[2].lower()), sheet.path)
    if cells[2] not in RELATIONS:
        raise ValueError(f"the relation must be same or different, not {typed[2]!r}")
    ends = [(row, follower.split(path)[1]) for row, path in zip(found.rows, cells, strict=False)]
    if len(set(ends)) == 1 and cells[2] == "different" and not found.moved:
        raise ValueError(f"{cells[0]!r} cannot be different from itself")
    files, windows = follower.contents.files, follower.windows
    rows = [row for file, span in ends for row in windows.at_middle(files[file], span)]
    if len(rows) < len(ends):
        return Statement(
            sheet.name, record, cells, found, [], _NO_SPAN if follower.catalog.window else _UNCUT
        )
    return Statement(sheet.name, record, cells, found, rows, found.remark)
