"""The predictions as they were written, for export and for finding a person's corrections.

A spreadsheet that stays open during a run saves its older edition over the new one, so several
are kept, in `.cssc/predicted/`.
"""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from cssc import migrate
from cssc.catalog.table import Catalog
from cssc.support.files import OWN_FOLDER, file_digest, json_bytes, write_bytes
from cssc.verdicts.predictions import Predictions

EDITIONS = Path(OWN_FOLDER, "predicted")
_N_KEPT = 10


@dataclass(frozen=True)
class Edition:
    source: Path
    made_from: dict[str, str]
    """The digest of each table and log of answers, by path."""
    catalog: Catalog
    predictions: Predictions
    levels: dict[str, list[str]] = field(default_factory=dict)
    """Of the person's own keywords, by the name that they have as classes."""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    """When its answers were read, and so whose names it has."""
    name: str = ""
    copies: list[list[str]] = field(default_factory=list)
    """The keys of a photo, and then those of its resized or cropped copies."""
    answered: list[str] = field(default_factory=list)
    """The paths that are not given but taught all the same, by an untick or a pair."""

    def is_outdated(self) -> bool:
        return any(file_digest(Path(file)) != then for file, then in self.made_from.items())

    def save(self, results: Path) -> None:
        plain = {"format": 4, "source": str(self.source.resolve()), "made_from": self.made_from}
        plain |= {"catalog": self.catalog.plain(), "predictions": self.predictions.plain()}
        plain |= {"levels": self.levels, "copies": self.copies, "answered": self.answered}
        earlier, content = edition_files(results), json_bytes(plain)
        # Without the time, so that the same result again makes no new edition.
        ending = f"-{zlib.crc32(content):08x}.json.gz"
        if not (earlier and earlier[0].name.endswith(ending) and _load(earlier[0])):
            content = content[:-1] + f', "time": {self.time.timestamp()}}}'.encode()
            number = int(earlier[0].name.partition("-")[0]) + 1 if earlier else 1
            write_bytes(results / EDITIONS / f"{number:06}{ending}", gzip.compress(content, 1))
        for old in edition_files(results)[_N_KEPT:]:
            old.unlink()


def edition_files(results: Path) -> list[Path]:
    """The latest first."""
    return sorted((results / EDITIONS).glob("[0-9]*-*.json.gz"), reverse=True)


def editions(results: Path) -> Iterator[Edition]:
    """Likewise, without any that is damaged."""
    return filter(None, map(_load, edition_files(results)))


def latest_edition(results: Path) -> Edition | None:
    return next(map(_load, edition_files(results)), None)


def _load(file: Path) -> Edition | None:
    with suppress(ValueError, EOFError, zlib.error, gzip.BadGzipFile):
        plain = migrate.edition(json.loads(gzip.decompress(file.read_bytes())), file)
        tables = Catalog.from_plain(plain["catalog"]), Predictions.from_plain(plain["predictions"])
        time, levels = datetime.fromtimestamp(plain["time"], UTC), plain.get("levels", {})
        made = Path(plain["source"]), plain["made_from"]
        return Edition(*made, *tables, levels, time, file.name, plain["copies"], plain["answered"])
    return None
