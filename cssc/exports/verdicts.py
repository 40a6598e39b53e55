"""What the last run decided about each file, kept in its results folder for `cssc export`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from cssc.datasets.contents import Contents, Seen
from cssc.datasets.items import Item, list_folder, require_present
from cssc.datasets.ownership import JOURNAL
from cssc.errors import UserError
from cssc.files import OWN_FOLDER, file_digest, read_json, write_json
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
    made_from: dict[str, str] = field(default_factory=dict)
    """The digest of each file of answers, by path. Format 1 did not have it."""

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
        return cls(source.resolve(), files, result.made_from)

    @staticmethod
    def require(results: Path) -> None:
        if not (results / VERDICTS).is_file():
            raise UserError(
                f"{results} holds no results to export: name the --out of `cssc classify`, and "
                "run that again if it was an older cssc"
            )

    @classmethod
    def load(cls, results: Path) -> "Verdicts":
        plain = read_json(results / VERDICTS)
        files = [Verdict(Item(*item), label, sure) for item, label, sure in plain["files"]]
        return cls(Path(plain["source"]), files, plain.get("made_from", {}))

    def save(self, results: Path) -> None:
        write_json(results / VERDICTS, vars(self) | {"source": str(self.source)})

    def corrected(self, labels: Mapping[Seen, str]) -> "Verdicts":
        """A file that has moved since its label was given is found by content."""
        paths = {own.item.path for own in self.files}
        moved = {seen.key: label for seen, label in labels.items() if seen.path not in paths}
        said = (labels.get(Seen.of(own.item), moved.get(own.item.key)) for own in self.files)
        files = [
            own if label is None else Verdict(own.item, label, bool(label))
            for own, label in zip(self.files, said, strict=True)
        ]
        return replace(self, files=files)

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
        require_present(self.source, (own.item for own in found.values() or self.files))
        return replace(self, files=[found[row] for row in sorted(found)])


def are_outdated(results: Path) -> bool:
    """Whether answers were given or changed since the results were written, if they ever were."""
    verdicts, journal = results / VERDICTS, results / JOURNAL
    if made_from := read_json(verdicts, default={}).get("made_from"):
        return any(file_digest(Path(file)) != then for file, then in made_from.items())
    if not read_json(journal, default={}).get("steps"):
        return False
    return not verdicts.exists() or journal.stat().st_mtime > verdicts.stat().st_mtime
