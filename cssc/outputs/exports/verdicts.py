"""What an export says of each file, wherever that is now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.contents import Contents, Seen
from cssc.catalog.listing import list_folder, require_present
from cssc.catalog.names import tags_in
from cssc.catalog.table import Item
from cssc.errors import UserError
from cssc.progress import log
from cssc.verdicts.editions import Edition


class Verdict(NamedTuple):
    item: Item
    label: str
    """Empty for an item of no named class."""
    sure: bool
    confidence: float = 1.0
    presence: float = 1.0
    """The probability that it shows anything but the background."""
    tags: tuple[tuple[str, bool], ...] = ()
    """All but the likeliest, which is its label, each with whether it is sure."""

    @property
    def names(self) -> tuple[tuple[str, bool], ...]:
        """Its class, or all its tags."""
        return ((self.label, self.sure), *self.tags) if self.label else ()


@dataclass(frozen=True)
class Verdicts:
    source: Path
    files: list[Verdict]
    background: str = ""
    doubt_below: float = 0.7
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For the classes that are the person's own keywords."""

    @classmethod
    def of(cls, edition: Edition) -> "Verdicts":
        found = edition.predictions
        presence, files = found.presence or found.confidence, []
        for row, item in enumerate(edition.catalog):
            names = [(found.classes[own.number], found.is_sure(own)) for own in found.said_of(row)]
            first, *rest = names or [("", False)]
            if item.content and not item.span:
                files.append(Verdict(item, *first, found.confidence[row], presence[row], (*rest,)))
        return cls(edition.source, files, found.background, found.doubt_below, edition.levels)

    def corrected(self, labels: Mapping[Seen, str]) -> "Verdicts":
        """A file that has moved since its label was given is found by content."""
        paths = {own.item.file for own in self.files}
        moved = {seen.key: label for seen, label in labels.items() if seen.path not in paths}
        said = (labels.get(Seen.of(own.item), moved.get(own.item.key)) for own in self.files)
        files = [
            own if label is None else self._with_label(own, label)
            for own, label in zip(self.files, said, strict=True)
        ]
        return replace(self, files=files)

    def _with_label(self, verdict: Verdict, label: str) -> Verdict:
        """It takes the place of the likeliest tag, and the others stay."""
        new = tags_in(label)
        names = [*((own, True) for own in new), *(own for own in verdict.tags if own[0] not in new)]
        first, *rest = names or [("", False)]
        return Verdict(
            verdict.item, *first, 1.0, float(not label or label != self.background), (*rest,)
        )

    def for_present_files(self) -> "Verdicts":
        """A file that has moved is found by content. A changed or new one has no verdict."""
        if not self.files:
            raise UserError(
                f"{self.source} is a feature table or was cut into windows, so there are no files "
                "to export"
            )
        if not self.source.is_dir():
            raise UserError(f"{self.source} is gone. If it has moved, classify it there first")
        known = {(own.item.file, own.item.signature): own.item.content for own in self.files}
        items = list_folder(self.source)
        items = items.with_columns(content=[known.get((i.file, i.signature), "") for i in items])
        contents, n_lost = Contents(items, self.source), 0
        found: dict[int, Verdict] = {}
        for verdict in self.files:
            old = verdict.item
            if (row := contents.find(Seen.of(old))) is None:
                n_lost += 1
            elif row not in found or items[row].file == old.file:
                now = items[row]._replace(
                    content=old.content, length=old.length, box=old.box, is_apart=old.is_apart
                )
                found[row] = verdict._replace(item=now)
        if n_lost:
            log.warning("%d files have changed or gone since the run, and are left out", n_lost)
        require_present(self.source, (own.item for own in found.values() or self.files))
        return replace(self, files=[found[row] for row in sorted(found)])
