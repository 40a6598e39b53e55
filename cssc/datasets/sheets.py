"""CSV files as people and spreadsheets write them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cssc.errors import UserError

LABELS_FILE, PAIRS_FILE = "labels.csv", "pairs.csv"
MAX_MEGABYTES = 500
_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 30
_END = "\0"
_ALIASES = {"path": ("file", "filename", "file name", "file_name"), "label": ("class", "category")}


class Record(NamedTuple):
    line: int
    """Its first line, counted from 1."""
    last_line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    text: str
    delimiter: str
    header: list[str]
    """In lower case."""
    records: list[Record]
    """Below the header, without the empty ones, each as wide as the header."""

    def column(self, name: str) -> int | None:
        found = _find_columns(self.header, name)
        if len(found) > 1:
            raise UserError(f"{self.path}: the header has more than one column for {name!r}")
        return found[0] if found else None

    def cells(self, *names: str) -> Iterator[tuple[Record, list[str]]]:
        """Each record with its cells under these headings, without the spaces around them."""
        columns = [column for column in map(self.column, names) if column is not None]
        for record in self.records:
            yield record, [record.cells[column].strip() for column in columns]

    def error(self, record: Record, message: str) -> UserError:
        return UserError(f"{self.path}, line {record.line}: {message}")

    def with_added(self, values: Mapping[str, str]) -> str:
        """The text with one more record. Every other line stays as the user wrote it."""
        return "".join([*self._lines(), self._line([""] * len(self.header), values)])

    def with_changed(self, records: Sequence[Record], values: Mapping[str, str] | None) -> str:
        """The text with these values in these records or, without values, with them removed."""
        lines = self._lines()
        for record in sorted(records, reverse=True):
            lines[record.line - 1 : record.last_line] = (
                [self._line(record.cells, values)] if values else []
            )
        return "".join(lines)

    @property
    def _ending(self) -> str:
        return match[0] if (match := re.search(r"\r\n|\n|\r", self.text)) else "\n"

    def _lines(self) -> list[str]:
        closed = self.text if self.text.endswith(("\n", "\r")) else self.text + self._ending
        return io.StringIO(closed, newline="").readlines()

    def _line(self, cells: list[str], values: Mapping[str, str]) -> str:
        changed = {self.column(name): value for name, value in values.items()}
        line = io.StringIO()
        csv.writer(line, delimiter=self.delimiter).writerow(
            changed.get(c, cell) for c, cell in enumerate(cells)
        )
        return line.getvalue().removesuffix("\r\n") + self._ending


def read_text(path: Path) -> str:
    """The file's text, with its byte-order mark and its line ends as they are."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise UserError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB")
        text = path.read_bytes().decode("utf-8")
        if _END in text:
            raise UnicodeError
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise UserError(
            f'{path} is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8").'
        ) from error
    return text


def read_sheet(path: Path, columns: Sequence[str]) -> Sheet:
    """A file whose header names `columns`. A missing or blank file is one without records."""
    text = read_text(path) if path.exists() else ""
    if not text.strip("\ufeff \r\n"):
        text = ",".join(columns) + "\n"
    sheet = parse_sheet(path, text, lambda row: all(_find_columns(row, name) for name in columns))
    if sheet is None:
        raise UserError(f"{path}, line 1: no header found. Add a first line: {','.join(columns)}")
    return sheet


def parse_sheet(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    """The header is the first row that `is_header` accepts, and it shows the delimiter."""
    candidates = [
        (record.line, -len(record.cells), delimiter, _lowered(record.cells))
        for delimiter in _DELIMITERS
        for record in islice(_records(path, text[:1_000_000], delimiter), _MAX_TITLE_ROWS)
        if is_header(_lowered(record.cells))
    ]
    if not candidates:
        return None
    header_line, _, delimiter, header = min(candidates)
    sheet = Sheet(path, text, delimiter, header, [])
    width = max(index for index, name in enumerate(header) if name) + 1
    *records, last = _records(path, f"{text}\n{_END}", delimiter)
    if last.cells != [_END]:
        raise sheet.error(last, "a quotation mark is never closed")
    for record in records:
        cells = record.cells
        if record.line <= header_line or not "".join(cells).strip() or _lowered(cells) == header:
            continue
        if len(header) == width and "".join(cells[width:]).strip():
            raise sheet.error(
                record, f"more cells than headings. Quote a name that holds {delimiter!r}."
            )
        sheet.records.append(record._replace(cells=cells + [""] * (len(header) - len(cells))))
    return sheet


def _records(path: Path, text: str, delimiter: str) -> Iterator[Record]:
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
    reader, first = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield Record(first, reader.line_num, cells)
            first = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {first}: {error}. Is a quotation mark never closed?"
        ) from error


def _lowered(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_columns(header: list[str], name: str) -> list[int]:
    exact = [index for index, heading in enumerate(header) if heading == name]
    return exact or [
        index for index, heading in enumerate(header) if heading in _ALIASES.get(name, ())
    ]
