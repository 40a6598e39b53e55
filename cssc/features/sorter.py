"""A sorter: a run's feature space and taught rows, with which other folders are sorted."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

import numpy as np

from cssc.catalog.evidence import Evidence
from cssc.catalog.feature_table import FeatureTable
from cssc.catalog.labels import Label
from cssc.catalog.names import is_other
from cssc.catalog.table import PHOTO, ROW
from cssc.descriptors import CHOICES, DESCRIPTORS, DETAILS, PATCHES, Descriptor
from cssc.encoders.hub import DINOV2
from cssc.features.encoder import Encoder, require_deep
from cssc.features.focus import Focus
from cssc.features.space import FeatureSpace, choose_descriptors
from cssc.scenes.patches import PATCHES_RECORD
from cssc.scenes.scene import Scene
from cssc.support.arrays import Array, Indices
from cssc.support.errors import UserError

MAX_VALUES = 50_000_000
_MAX_LABELLED, _MAX_PAIRED, _MAX_UNANSWERED = 10_000, 10_000, 5_000
_MAX_LABELLED_PATCHES, _MAX_OTHER_PATCHES = 2000, 200
_REMAKE = "make it again with this cssc, from its first folder"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


@dataclass(frozen=True)
class StoredSorter:
    space: FeatureSpace
    vocabularies: dict[str, Array]
    """The visual words themselves, by descriptor."""
    rows: Array
    keys: list[str]
    """Of the rows' contents; empty for a table's."""
    evidence: Evidence
    links: list[tuple[int, int]] = field(default_factory=list)
    """The rows that were neighbouring windows."""
    window: float = 0
    """The seconds into which its recordings were cut, if they were."""
    scene: Scene | None = None
    thresholds: dict[str, float] = field(default_factory=dict)
    """Of the classes whose threshold was moved."""
    has_tags: bool = False
    background: str = ""
    false_alarms: float | None = None
    patches: dict[int, Array] = field(default_factory=dict)
    """In a fixed scene, the records of some rows."""
    frozen: dict[str, Array] = field(default_factory=dict)
    """The arrays of its fit. An earlier release's has none, and is fitted when it is opened."""

    def rows_to_keep(self) -> list[int]:
        """For a size that can be sent: labels, then other answers, then a sample of the rest.

        The rest shows the solver how the classes spread, and which kinds have no name.
        """
        share = MAX_VALUES / self.rows.shape[1] / (_MAX_LABELLED + _MAX_PAIRED + _MAX_UNANSWERED)
        n_labelled, n_paired, n_rest = (
            int(limit * min(share, 1)) for limit in (_MAX_LABELLED, _MAX_PAIRED, _MAX_UNANSWERED)
        )
        said, (labelled, rest) = self.evidence, self._shuffled()
        denied = sorted(said.labels.keys() - said.names.keys())
        paired = [*{row: None for pair in said.pairs for row in pair[:2]}, *denied][:n_paired]
        return sorted({*labelled[:n_labelled], *paired, *said.strangers, *rest[:n_rest]})

    def with_only(self, kept: Sequence[int]) -> "StoredSorter":
        """Patches take far more room than rows, so fewer keep theirs."""
        places, (labelled, rest) = {row: place for place, row in enumerate(kept)}, self._shuffled()
        with_patches = {*labelled[:_MAX_LABELLED_PATCHES], *rest[:_MAX_OTHER_PATCHES]}
        with_patches &= places.keys() & self.patches.keys()
        return replace(
            self,
            rows=self.rows[list(kept)],
            evidence=self.evidence.renumbered(places),
            links=[(places[a], places[b]) for a, b in self.links if {a, b} <= places.keys()],
            keys=[self.keys[row] for row in kept],
            patches={places[row]: self.patches[row] for row in sorted(with_patches)},
        )

    def patches_of(self, rows: Sequence[int]) -> Array:
        """A record for each, which is empty where it has none."""
        found = np.zeros(len(rows), PATCHES_RECORD)
        for place, row in enumerate(rows):
            if row in self.patches:
                found[place] = self.patches[row]
        return found

    def lacks_a_camera_of(self, focus: Focus | None) -> bool:
        return bool(focus and self.scene and len(focus.scene.keys) > len(self.scene.keys))

    def as_tags(self) -> "StoredSorter":
        """Its classes say nothing against other tags."""
        if self.has_tags:
            return self
        labels = self.evidence.labels.items()
        tags = {row: said._replace(scope="some") for row, said in labels if not is_other(said.name)}
        return replace(self, evidence=replace(self.evidence, labels=tags), has_tags=True, frozen={})

    def _shuffled(self) -> tuple[list[int], list[int]]:
        """The labelled rows, of which the classes take turns, and the others."""
        order = np.random.default_rng(0).permutation(len(self.rows))
        is_labelled = np.isin(order, list(self.evidence.names))
        return _in_turns(order[is_labelled], self.evidence.labels), order[~is_labelled].tolist()

    def descriptors_for(self, asked: Sequence[str], media: Set[str]) -> list[Descriptor]:
        """Its own, if they suit these items and the settings."""
        stored = self.space.descriptors
        if (ROW in media) == bool(stored):
            made_for = "photos or clips, not a feature table" if stored else "a feature table"
            raise UserError(f"the sorter is for {made_for}")
        if PHOTO in media and all(descriptor.takes == "motion" for descriptor in stored.values()):
            raise UserError("the sorter goes by the motion in clips, and there are photos")
        # A file from someone else must not choose which code is imported.
        if foreign := stored.keys() - DESCRIPTORS.keys() - set(asked):
            raise UserError(
                f"the sorter uses the function {min(foreign)}. If you have and trust it, "
                f"say so with --features {','.join(stored)} (`descriptors`)"
            )
        if not set(asked) <= set(CHOICES) and (
            {d.name for d in choose_descriptors(asked, media)} ^ stored.keys()
        ) - {DETAILS, PATCHES}:
            raise UserError(f"the sorter's features are {', '.join(stored)}: ask for no others")
        chosen = choose_descriptors(list(stored), media)
        for descriptor in chosen:
            if stored[descriptor.name].version not in descriptor.versions:
                raise UserError(f"the sorter has another version of {descriptor.name}: {_REMAKE}")
        return chosen

    def encoder_for(self, model: str) -> Encoder:
        """Its own model by name or, if that was a folder, the one in the settings."""
        if not (stored := self.space.encoder) or not stored.model:
            encoder = Encoder.named(model) if model else None
            if stored and encoder and encoder.for_other_machines().revision == stored.revision:
                return encoder
            raise UserError(
                "the sorter's model came from a folder: name a copy of that with --model"
            )
        if model not in ("", stored.model):
            raise UserError(f"the sorter's model is {stored.model}: leave out --model (`model`)")
        # A file from someone else must not name a path.
        if not (_HUB_NAME.fullmatch(stored.model) and _HUB_NAME.fullmatch(stored.revision)):
            raise UserError(f"the sorter's model is no model of Hugging Face: {_REMAKE}")
        # The precision is left out: a model's vectors are nearly the same in all.
        if stored.model == DINOV2.model and stored.revision != DINOV2.revision:
            raise UserError(f"the sorter has another revision of {stored.model}: {_REMAKE}")
        encoder = Encoder(stored.model, stored.revision)
        if not encoder.is_built_in:
            require_deep(f"the sorter's model, {stored.model},")
        return encoder

    def columns_of(self, table: FeatureTable) -> Array:
        """The table's values in the order of its own columns."""
        ours, theirs = self.space.columns, table.columns
        numbered = list(map(str, range(len(ours))))
        if theirs == ours or (len(ours) == len(theirs) and numbered in (ours, theirs)):
            return table.values
        if sorted(ours) == sorted(set(theirs)) and len(ours) == len(theirs):
            return table.values[:, list(map(theirs.index, ours))]
        lacking, extra = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
        if not lacking and not extra:
            raise UserError("the table repeats a heading, so keep the sorter's order of columns")
        faults = [
            f"it {verb} {', '.join(map(repr, list(names)[:3]))}{' and more' * (len(names) > 3)}"
            for verb, names in (("lacks", lacking), ("adds", extra))
            if names
        ]
        raise UserError(f"the table's columns are not the sorter's: {', and '.join(faults)}")


def _in_turns(rows: Indices, labels: Mapping[int, Label]) -> list[int]:
    """One of each class, then another, so that a cut takes from the largest classes."""
    seen: Counter[str] = Counter()
    turns = {}
    for row in rows.tolist():
        seen[labels[row].name] += 1
        turns[row] = seen[labels[row].name]
    return sorted(turns, key=turns.__getitem__)
