"""Writing files so that a reader, or a run that is killed, never sees half of one."""

import csv
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

OWN_FOLDER = ".cssc"
"""A folder that holds this entry is our output, and is never read as input."""


@contextmanager
def atomic(path: Path, durable: bool = False) -> Iterator[Path]:
    """A hidden name to write to, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        if durable:
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def copy_file(source: Path, path: Path) -> None:
    with atomic(path) as partial:
        shutil.copyfile(source, partial)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value))


def read_json(path: Path, default: Any = None) -> Any:
    """The file's value, or a default, if one is given, for a file that does not exist."""
    if default is not None and not path.exists():
        return default
    return json.loads(path.read_bytes())


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def read_csv(path: Path) -> list[list[str]]:
    """The rows below the header of a file that we wrote."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def digest(*values: Any) -> str:
    """A short fingerprint of plain values."""
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:20]


def signature(status: os.stat_result) -> str:
    """Changes whenever a file does: a copy can keep the size and mtime, but not the ctime."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def mark_as_own(folder: Path) -> None:
    (folder / OWN_FOLDER).mkdir(parents=True, exist_ok=True)
