"""What the tables of predictions said when they were written.

A spreadsheet that stays open during a run saves its older edition over the new one, so several
are kept, in `.cssc/predicted/`.
"""

import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cssc.datasets.contents import Seen
from cssc.datasets.items import Item
from cssc.datasets.keys import files_of
from cssc.exports.verdicts import VERDICTS, Verdicts
from cssc.files import OWN_FOLDER, json_bytes, write_bytes
from cssc.reports.result import Result

EDITIONS = Path(OWN_FOLDER, "predicted")
_N_KEPT = 10


class Row(NamedTuple):
    label: str
    confidence: float
    source: str
    file: Seen


class Edition(NamedTuple):
    name: str
    data_set: str
    """Its path."""
    rows: dict[str, Row]


def save_edition(results: Path, result: Result, items: Sequence[Item], data_set: Path) -> None:
    files = {file.path: Seen.of(file) for file in files_of(items)}
    rows = {
        path: Row(label, confidence, source, files[item.file])
        for item, (path, label, confidence, source) in zip(items, result.rows(), strict=True)
    }
    content = json_bytes({"format": 1, "data_set": str(data_set.resolve()), "rows": rows})
    name = f"{zlib.crc32(content):08x}.json.gz"
    write_bytes(results / EDITIONS / name, gzip.compress(content, 1))
    for old in _files(results)[_N_KEPT:]:
        old.unlink()


def editions(results: Path) -> Iterator[Edition]:
    """The latest first."""
    for file in (files := _files(results)):
        with suppress(ValueError, EOFError, zlib.error, gzip.BadGzipFile):
            plain = json.loads(gzip.decompress(file.read_bytes()))
            rows = {p: Row(*row)._replace(file=Seen(*row[-1])) for p, row in plain["rows"].items()}
            yield Edition(file.name, plain["data_set"], rows)
    if not files and (results / VERDICTS).exists():  # All that a run of cssc 0.3 left.
        verdicts = Verdicts.load(results)
        rows = {own.item.path: Row(own.label, -1, "", Seen.of(own.item)) for own in verdicts.files}
        yield Edition(VERDICTS.name, str(verdicts.source), rows)


def _files(results: Path) -> list[Path]:
    found = (results / EDITIONS).glob("[!.]*.json.gz")
    return sorted(found, key=lambda file: file.stat().st_mtime_ns, reverse=True)
