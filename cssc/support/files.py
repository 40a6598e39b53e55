"""Writing files so that a reader, or a run that is killed, never sees half of one."""

import csv
import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from cssc.support.errors import DamagedError, UserError
from cssc.support.formulas import escaped, may_hold_formulas, unescaped
from cssc.support.partials import partial_beside

OWN_FOLDER = ".cssc"
"""A folder that holds this entry is our output, and is never read as input."""
_ROWS_AT_ONCE = 10_000
_REMEDIES: dict[type[OSError], str] = {
    PermissionError: "Check that you may write there",
    FileNotFoundError: "Its folder was moved or unmounted: put it back",
}


@contextmanager
def scratch_for(path: Path, makes_folders: bool = False) -> Iterator[Path]:
    """A hidden name beside `path`, gone after the block. Failing to write it names `path`."""
    partial = partial_beside(path)
    try:
        if makes_folders and _results_folder_exists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
    except OSError as error:
        if error.filename and str(partial) not in (str(error.filename), str(error.filename2)):
            raise
        remedy = _REMEDIES.get(type(error), "Check that the disk has room")
        raise UserError(
            f"cannot write {path}: {error.strerror or error}. {remedy}, and run again."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def atomic(path: Path, durable: bool = False, makes_folders: bool = True) -> Iterator[Path]:
    """A hidden name to write to, which replaces `path` if the block succeeds."""
    with scratch_for(path, makes_folders) as partial:
        yield partial
        if durable:
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        partial.replace(path)


def write_bytes(path: Path, content: bytes, durable: bool = False) -> None:
    with atomic(path, durable) as partial:
        partial.write_bytes(content)


def rewrite(path: Path, content: bytes, durable: bool = False) -> None:
    """A user's file, through a link and with its permissions, as an editor would save it."""
    with atomic(path.resolve(), durable, makes_folders=False) as partial:
        partial.write_bytes(content)
        if path.exists():
            shutil.copymode(path, partial)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, json_bytes(value))


def json_bytes(value: Any) -> bytes:
    return json.dumps(value).encode()


def read_json(path: Path, default: Any = None) -> Any:
    """The file's value. A default, if given, stands in for a file that is missing or damaged."""
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError) as error:
        if default is not None:
            return default
        if isinstance(error, ValueError):
            raise DamagedError(path) from error
        raise
    return value if default is None or isinstance(value, type(default)) else default


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """No cell of it runs as a formula."""
    table = [header, *rows]
    if may_hold_formulas(text := csv_lines(table)):
        text = csv_lines([escaped(c) if isinstance(c, str) else c for c in row] for row in table)
    return text


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO(newline="")).writerows(rows)
    return text.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """In parts, since there may be millions of rows."""
    left = chain([header], rows)
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        while part := list(islice(left, _ROWS_AT_ONCE)):
            file.write(csv_text(part[0], part[1:]))


def read_columns(path: Path, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The cells under these headings, for each row of a file that we wrote."""
    try:
        with path.open(encoding="utf-8", newline="") as file:
            columns = list(map(next(rows := csv.reader(file), []).index, names))
            yield from (tuple([unescaped(row[column]) for column in columns]) for row in rows)
    except (ValueError, IndexError, csv.Error) as error:
        raise DamagedError(path) from error


def digest(*values: Any) -> str:
    """A short fingerprint of plain values."""
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    """Of the file's content; empty if there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def signature(status: os.stat_result) -> str:
    """Changes whenever a file does: a copy can keep the size and mtime, but not the ctime."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def version_of(path: Path) -> str:
    """Its signature; empty if there is no such file."""
    return signature(path.stat()) if path.exists() else ""


def mark_as_own(folder: Path) -> None:
    (folder / OWN_FOLDER).mkdir(parents=True, exist_ok=True)


def _results_folder_exists(path: Path) -> bool:
    """It may be inside a data set that has gone, whose folder must not come back empty."""
    hidden = [folder for folder in path.parents if folder.name == OWN_FOLDER]
    return not hidden or hidden[-1].parent.is_dir()
