"""What the last run decided about each file, kept in its results folder for `cssc export`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cssc.datasets.contents import Contents, Seen
from cssc.datasets.items import Item, list_folder
from cssc.errors import UserError
from cssc.files import OWN_FOLDER, read_json, write_json
from cssc.progress import log
from cssc.reports.result import Result

VERDICTS = Path(OWN_FOLDER, "verdicts.json")


class Verdict(NamedTuple):
    item: Item
    label: str
    """Empty for an item of no named class."""
    sure: bool


@dataclass(frozen=True)
class Verdicts:
    source: Path
    files: list[Verdict]

    @classmethod
    def of(
        cls, result: Result, items: Sequence[Item], source: Path, doubt_below: float
    ) -> "Verdicts":
        doubtful, labels = result.doubtful(doubt_below), map(result.class_name, result.predicted)
        files = [
            Verdict(item, label, bool(label) and row not in doubtful)
            for row, (item, label) in enumerate(zip(items, labels, strict=True))
            if item.key and not item.span
        ]
        return cls(source.resolve(), files)

    @classmethod
    def load(cls, results: Path) -> "Verdicts":
        if not (plain := read_json(results / VERDICTS, default={})):
            raise UserError(
                f"{results} holds no results to export: name the --out of `cssc classify`, and "
                "run that again if it was an older cssc"
            )
        files = [Verdict(Item(*item), label, sure) for item, label, sure in plain["files"]]
        return cls(Path(plain["source"]), files)

    def save(self, results: Path) -> None:
        write_json(results / VERDICTS, {"source": str(self.source), "files": self.files})

    def for_present_files(self) -> "Verdicts":
        """A file that has moved is found by content. A changed or new one has no verdict."""
        if not self.files:
            raise UserError(
                f"{self.source} is a feature table or was cut into windows, so there are no files "
                "to export"
            )
        if not self.source.is_dir():
            raise UserError(f"{self.source} is gone. If it has moved, classify it there first")
        keys = {(own.item.path, own.item.signature): own.item.key for own in self.files}
        items = [
            i._replace(key=keys.get((i.path, i.signature), "")) for i in list_folder(self.source)
        ]
        contents, n_lost = Contents(items, self.source, None), 0
        found: dict[int, Verdict] = {}
        for verdict in self.files:
            old = verdict.item
            if (row := contents.find(Seen.of(old))) is None:
                n_lost += 1
            elif row not in found or items[row].path == old.path:
                found[row] = verdict._replace(item=items[row]._replace(key=old.key))
        if n_lost:
            log.warning("%d files have changed or gone since the run, and are left out", n_lost)
        return Verdicts(self.source, [found[row] for row in sorted(found)])
