"""CSV files as people and spreadsheets write them."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple, TextIO

from cssc.support.errors import UserError
from cssc.support.formulas import unescaped

LABELS_FILE, PAIRS_FILE, TICKS_FILE = "labels.csv", "pairs.csv", "ticks.csv"
METADATA_FILE = "metadata.csv"
"""What Hugging Face calls the table in each split."""
LOG_FILE, ANSWER_COLUMNS = "cssc-answers.jsonl", ("path", "name", "answer", "origin")
MAX_MEGABYTES = 500
_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 30
_MAX_NAMED = 3
_HEAD_LETTERS = 1_000_000
_END = "\0"
_ALIASES = {
    "path": ("file", "filename", "file name", "file_name"),
    "label": ("class", "category"),
}


class Record(NamedTuple):
    line: int
    """Its first line, counted from 1."""
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    delimiter: str
    header: list[str]
    """In lower case."""
    records: list[Record]
    """Below the header, without the empty ones, each as wide as the header."""
    headings: Sequence[str] = ()
    """As they were typed."""
    title: Sequence[list[str]] = ()
    """The rows above the header."""
    is_converted: bool = False
    """Whether its cells were worked out from another program's."""

    @cached_property
    def name(self) -> str:
        return str(self.path)

    def column(self, name: str) -> int | None:
        found = _find_columns(self.header, name)
        if len(found) > 1:
            raise UserError(f"{self.path}: the header has more than one column for {name!r}")
        return found[0] if found else None

    def has_column(self, name: str) -> bool:
        return bool(_find_columns(self.header, name))

    def cells(self, *names: str) -> Iterator[tuple[Record, list[str]]]:
        """Each record with its cells under these headings, without the spaces around them."""
        columns = [column for column in map(self.column, names) if column is not None]
        for record in self.records:
            yield record, [unescaped(record.cells[column].strip()) for column in columns]

    def values(self, record: Record, *names: str) -> dict[str, str]:
        """Likewise for one record, by heading."""
        columns = ((name, self.column(name)) for name in names)
        return {name: unescaped(record.cells[c].strip()) for name, c in columns if c is not None}

    def with_decimal_point(self, number: str) -> str:
        """Spreadsheets separate by semicolons only where the comma is the decimal sign."""
        return number.replace(",", ".") if self.delimiter == ";" else number

    def error(self, record: Record, message: str) -> UserError:
        return UserError(f"{self.path}, line {record.line}: {message}")

    def refuse(self, mistakes: Sequence[tuple[Record, Exception]]) -> None:
        """If there are any, count them all and name the first few."""
        if mistakes:
            named = "; ".join(f"line {r.line}: {error}" for r, error in mistakes[:_MAX_NAMED])
            count = f". In all, {len(mistakes)} rows have a mistake" if len(mistakes) > 1 else ""
            raise UserError(f"{self.path}, {named}{count}")


def log_beside(table: Path) -> Path:
    """For a table of labels that is given by name."""
    return table.with_name(f"{table.stem}.{LOG_FILE}")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The file, with its byte-order mark and its line ends as they are."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise UserError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB")
        with path.open(encoding="utf-8", newline="") as file:
            if _END in file.read(_HEAD_LETTERS):
                raise UnicodeError
            file.seek(0)
            yield file
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise UserError(
            f'{path} is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8").'
        ) from error


def read_text(path: Path) -> str:
    with open_text(path) as file:
        if _END in (text := file.read()):  # `open_text` looks only at the start.
            raise UnicodeError
        return text


def read_sheet(
    path: Path,
    columns: Sequence[str],
    readings: Sequence[Callable[[list[str]], list[str]]] = (list,),
) -> Sheet:
    """A file whose header names `columns`. A missing or blank file is one without records.

    Each of the `readings` turns other headings into ours, and the first that finds a header counts.
    """
    text = read_text(path) if path.exists() else ""
    if not text.strip("\ufeff \r\n"):
        text = ",".join(columns) + "\n"
    for reading in readings:
        if sheet := parse_sheet(path, text, partial(_is_header, columns, reading)):
            return replace(sheet, header=reading(sheet.header))
    first = text.lstrip("\ufeff \r\n").splitlines()[0][:100]
    raise UserError(
        f"{path} starts with {first!r}, and has no header that names {', '.join(columns)}. Give "
        "those headings to the right columns or, if there are none, add them as a first line."
    )


def parse_sheet(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    """The header is the first row that `is_header` accepts, and it shows the delimiter."""
    found = stream_sheet(path, io.StringIO(text, newline=""), is_header)
    return found and replace(found[0], records=list(found[1]))


def stream_sheet(
    path: Path, file: TextIO, is_header: Callable[[list[str]], bool]
) -> tuple[Sheet, Iterator[Record]] | None:
    """The same for a large file: a sheet with only its header, and the records as they are read."""
    head = file.read(_HEAD_LETTERS)
    candidates = [
        (record.line, -len(record.cells), delimiter, record.cells)
        for delimiter in _DELIMITERS
        for record in islice(
            _records(path, io.StringIO(head, newline=""), delimiter), _MAX_TITLE_ROWS
        )
        if is_header(_lowered(record.cells))
    ]
    if not candidates:
        return None
    header_line, _, delimiter, typed = min(candidates)
    file.seek(0)
    above = _records(path, io.StringIO(head, newline=""), delimiter)
    title = [record.cells for record in takewhile(lambda row: row.line < header_line, above)]
    sheet = Sheet(
        path, delimiter, _lowered(typed), [], [heading.strip() for heading in typed], title
    )
    return sheet, _body(sheet, _records(path, chain(file, [_END]), delimiter), header_line)


def _body(sheet: Sheet, records: Iterator[Record], header_line: int) -> Iterator[Record]:
    header = sheet.header
    width = max(index for index, name in enumerate(header) if name) + 1
    for record in records:
        cells = record.cells
        if cells == [_END]:
            return
        if cells and cells[-1].endswith(_END):
            raise sheet.error(record, "a quotation mark is never closed")
        repeats_header = _lowered(cells[:1]) == header[:1] and _lowered(cells) == header
        if record.line <= header_line or not "".join(cells).strip() or repeats_header:
            continue
        if len(header) == width and "".join(cells[width:]).strip():
            advice = f"Quote a name that holds {sheet.delimiter!r}."
            raise sheet.error(record, f"more cells than headings. {advice}")
        yield record._replace(cells=cells + [""] * (len(header) - len(cells)))


def _records(path: Path, lines: Iterator[str], delimiter: str) -> Iterator[Record]:
    lines = chain([next(lines, "").removeprefix("\ufeff")], lines)
    reader, first = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield Record(first, cells)
            first = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {first}: {error}. Is a quotation mark never closed?"
        ) from error


def has_columns(header: list[str], columns: Sequence[str]) -> bool:
    return all(_find_columns(header, name) for name in columns)


def _is_header(
    columns: Sequence[str], reading: Callable[[list[str]], list[str]], row: list[str]
) -> bool:
    return has_columns(reading(row), columns)


def _lowered(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_columns(header: list[str], name: str) -> list[int]:
    exact = [
        index
        for index, heading in enumerate(header)
        if heading.replace(" ", "_") == name.replace(" ", "_")
    ]
    return exact or [
        index for index, heading in enumerate(header) if heading in _ALIASES.get(name, ())
    ]
