"""What an export says of each file, wherever that is now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.contents import Contents, Seen
from cssc.catalog.labels import NOTHING_SAID, Label
from cssc.catalog.listing import list_folder, require_present
from cssc.catalog.table import Catalog, Item
from cssc.corrections.finding import Correction
from cssc.features.cache import FeatureCache
from cssc.features.captures import with_times
from cssc.support.errors import UserError
from cssc.support.progress import log
from cssc.verdicts.editions import Edition
from cssc.verdicts.rows import with_answers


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
    given: frozenset[str] = frozenset()
    """Those of its names that a person gave. The empty one means that it has none."""
    is_suspect: bool = False
    """Whether its label looks wrong, and nobody has looked at it again."""
    tag_confidences: tuple[float, ...] = ()

    @property
    def names(self) -> tuple[tuple[str, bool], ...]:
        """Its class, or all its tags."""
        return ((self.label, self.sure), *self.tags) if self.label else ()

    def confidence_of(self, name: str) -> float:
        names = (name for name, _ in self.names)
        by_name = dict(zip(names, (self.confidence, *self.tag_confidences), strict=False))
        return by_name.get(name, self.confidence)


@dataclass(frozen=True)
class Verdicts:
    source: Path
    files: list[Verdict]
    background: str = ""
    doubt_below: float = 0.7
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For the classes that are the person's own keywords."""
    copies: Sequence[Sequence[str]] = ()
    """As in an `Edition`."""

    @classmethod
    def of(cls, edition: Edition, corrections: Sequence[Correction] = ()) -> "Verdicts":
        """The corrections count without a new solve, so all else stays as the person checked it."""
        found, files, suspects = edition.predictions, [], {*edition.predictions.suspect_labels}
        presence, said = found.presence or found.confidence, _by_path(corrections, edition)
        for row, item in enumerate(edition.catalog):
            label = said.get(found.paths[row], NOTHING_SAID)
            shown = with_answers(found, found.paths[row], label)
            first, *rest = (
                (s.label, bool(s.label) and s.confidence >= found.doubt_below) for s in shown
            )
            is_present = (
                float(not first[0] or first[0] != found.background) if label else presence[row]
            )
            if item.content and not item.span:
                verdict = Verdict(item, *first, shown[0].confidence, is_present, (*rest,))
                files.append(
                    verdict._replace(
                        given=frozenset(name.label for name in shown if name.given),
                        is_suspect=row in suspects and not label,
                        tag_confidences=tuple(name.confidence for name in shown[1:]),
                    )
                )
        settings = found.background, found.doubt_below, edition.levels, edition.copies
        return cls(edition.source, files, *settings)

    def with_cameras(self, cache: FeatureCache) -> "Verdicts":
        """A run reads the cameras and the times only in a fixed scene."""
        items = with_times(Catalog.of(verdict.item for verdict in self.files), self.source, cache)
        files = zip(self.files, items, strict=True)
        return replace(self, files=[verdict._replace(item=item) for verdict, item in files])

    def for_present_files(self) -> "Verdicts":
        """A file that has moved is found by content. A changed or new one has no verdict."""
        if not self.files:
            raise UserError(
                f"{self.source} is a feature table or was cut into windows, so there are no files "
                "to export"
            )
        if not self.source.is_dir():
            raise UserError(f"{self.source} is gone. If it has moved, classify it there first")
        known = {
            (verdict.item.file, verdict.item.signature): verdict.item.content
            for verdict in self.files
        }
        items = list_folder(self.source)
        items = items.with_columns(content=[known.get((i.file, i.signature), "") for i in items])
        contents, n_lost = Contents(items, self.source), 0
        found: dict[int, Verdict] = {}
        for verdict in self.files:
            old = verdict.item
            if (row := contents.find(Seen.of(old))) is None:
                n_lost += 1
            elif row not in found or items[row].file == old.file:
                now = old._replace(file=items[row].file, signature=items[row].signature, follows="")
                found[row] = verdict._replace(item=now)
        if n_lost:
            log.warning("%d files have changed or gone since the run, and are left out", n_lost)
        require_present(self.source, (verdict.item for verdict in found.values() or self.files))
        return replace(self, files=[found[row] for row in sorted(found)])


def _by_path(corrections: Sequence[Correction], edition: Edition) -> dict[str, Label]:
    """A file that has moved since its table was written is found by content."""
    paths = dict(zip(edition.catalog.keys, edition.predictions.paths, strict=True))
    keys = dict(zip(edition.predictions.paths, edition.catalog.keys, strict=True))
    said = {
        path if keys.get(path) == key else paths.get(key, ""): correction.said
        for correction in corrections
        for path, _, key in correction.items
    }
    label_of, catalog = edition.predictions.label_of, edition.catalog
    following = zip(catalog.ids, catalog.columns["follows"], strict=True)
    live = ((clip, still) for clip, still in following if still in said)
    return {clip: said[still] for clip, still in live if label_of(clip) == label_of(still)} | said
