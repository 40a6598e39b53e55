"""The digests of the files' contents, by which items are cached and followed.

Only new and changed files are read: a table keeps the digests from run to run.
"""

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cssc.catalog.listing import require_present
from cssc.catalog.table import CLIP, PHOTO, Catalog
from cssc.support.errors import DamagedError
from cssc.support.files import read_columns, write_csv
from cssc.support.progress import track
from cssc.support.threads import in_threads

_COLUMNS = ("path", "signature", "key")
_SECONDS_BETWEEN_SAVES = 60
_BYTES_A_TASK = 50 * 10**6


def content_key(path: Path, kind: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(kind.encode())).hexdigest()[:32]


def read_digests(*tables: Path) -> Iterator[tuple[str, ...]]:
    """Each file's path, signature and digest. What is missing or damaged is only read again."""
    for table in tables:
        with suppress(FileNotFoundError, DamagedError):
            yield from (row for row in read_columns(table, _COLUMNS) if len(row[2]) == 32)


def known_contents(files: Catalog, tables: Iterable[Path]) -> list[str]:
    """For each file its digest, if one of the tables has it as it is now."""
    contents, signatures = list(files.columns["content"]), files.columns["signature"]
    for path, signature, digest in read_digests(*tables):
        if (row := files.rows.get(path)) is not None and signatures[row] == signature:
            contents[row] = digest
    return contents


def unread(files: Catalog, contents: Sequence[str]) -> list[int]:
    kinds = files.columns["kind"]
    return [
        row for row, content in enumerate(contents) if not content and kinds[row] in (PHOTO, CLIP)
    ]


def with_digests(
    catalog: Catalog, folder: Path, table: Path, more: Iterable[Path] = (), cores: int = 1
) -> Catalog:
    """The `table` is brought up to date. `more` are those that shards have made for it."""
    files = catalog.files()
    contents, problems, saved = known_contents(files, [table, *more]), {}, time.monotonic()

    def read(row: int) -> str:
        try:
            return content_key(folder / (file := files[row]).file, file.kind)
        except OSError as error:
            problems[files.ids[row]] = f"cannot be read: {error.strerror}"
            return ""

    rows = unread(files, contents)
    largest = max((files[row].size for row in rows), default=0)
    keys = in_threads(read, rows, cores, min(_BYTES_A_TASK // (largest + 1) + 1, 64))
    for row, key in zip(track(rows, "reading new files"), keys, strict=True):
        contents[row] = key
        if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:  # A large archive takes hours.
            write_csv(table, _COLUMNS, [*read_digests(table), *_rows(files, contents)])
            saved = time.monotonic()
    require_present(folder, files)
    write_csv(table, _COLUMNS, _rows(files, contents))
    if catalog.has_windows:
        contents = [contents[files.rows[file]] for file in catalog.columns["file"]]
    failed = {row: problems[f] for row, f in enumerate(catalog.columns["file"]) if f in problems}
    return catalog.with_columns(content=contents).with_problems(failed)


def _rows(files: Catalog, contents: Sequence[str]) -> Iterator[tuple[str, ...]]:
    rows = zip(files.ids, files.columns["signature"], contents, strict=True)
    return (row for row in rows if row[2])
