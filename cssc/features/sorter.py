"""A sorter: a run's feature space and taught rows, with which other folders are sorted."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

import numpy as np

from cssc.arrays import Array, Indices
from cssc.catalog.evidence import Evidence
from cssc.catalog.feature_table import FeatureTable
from cssc.catalog.labels import Label
from cssc.catalog.table import PHOTO, ROW
from cssc.descriptors import CHOICES, DESCRIPTORS, DETAILS, PATCHES, Descriptor
from cssc.encoders.hub import DINOV2
from cssc.errors import UserError
from cssc.features.encoder import Encoder
from cssc.features.space import FeatureSpace, choose_descriptors
from cssc.scenes.scene import Scene

MAX_VALUES = 50_000_000
_MAX_LABELLED, _MAX_PAIRED, _MAX_UNANSWERED = 10_000, 10_000, 5_000
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


@dataclass(frozen=True)
class Sorter:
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

    def trimmed(self) -> "Sorter":
        """To a size that can be sent: labels first, then pairs and denials, then a sample of the rest.

        The rest shows the solver how the classes spread, and which kinds have no name.
        """
        share = MAX_VALUES / self.rows.shape[1] / (_MAX_LABELLED + _MAX_PAIRED + _MAX_UNANSWERED)
        n_labelled, n_paired, n_rest = (
            int(limit * min(share, 1)) for limit in (_MAX_LABELLED, _MAX_PAIRED, _MAX_UNANSWERED)
        )
        order = np.random.default_rng(0).permutation(len(self.rows))
        said = self.evidence
        is_labelled = np.isin(order, list(said.names))
        labelled = _in_turns(order[is_labelled], said.labels)[:n_labelled]
        denied = sorted(said.labels.keys() - said.names.keys())
        paired = [*{row: None for pair in said.pairs for row in pair[:2]}, *denied][:n_paired]
        kept = sorted({*labelled, *paired, *said.strangers, *order[~is_labelled][:n_rest].tolist()})
        places = {row: place for place, row in enumerate(kept)}
        return replace(
            self,
            rows=self.rows[kept],
            evidence=said.renumbered(places),
            links=[(places[a], places[b]) for a, b in self.links if {a, b} <= places.keys()],
            keys=[self.keys[row] for row in kept],
        )

    def descriptors_for(self, asked: Sequence[str], media: Set[str]) -> list[Descriptor]:
        """Its own, if they suit these items and the settings."""
        own = self.space.descriptors
        if (ROW in media) == bool(own):
            made_for = "photos or clips, not a feature table" if own else "a feature table"
            raise UserError(f"the sorter is for {made_for}")
        if PHOTO in media and all(descriptor.takes == "motion" for descriptor in own.values()):
            raise UserError("the sorter goes by the motion in clips, and there are photos")
        # A file from someone else must not choose which code is imported.
        if foreign := own.keys() - DESCRIPTORS.keys() - set(asked):
            raise UserError(
                f"the sorter uses the function {min(foreign)}. If you have and trust it, "
                f"say so with --features {','.join(own)} (`descriptors`)"
            )
        if not set(asked) <= set(CHOICES) and (
            {d.name for d in choose_descriptors(asked, media)} ^ own.keys()
        ) - {DETAILS, PATCHES}:
            raise UserError(f"the sorter's features are {', '.join(own)}: ask for no others")
        chosen = choose_descriptors(list(own), media)
        for descriptor in chosen:
            if own[descriptor.name].version not in descriptor.versions:
                raise UserError(f"the sorter was made with another version of {descriptor.name}")
        return chosen

    def encoder_for(self, model: str) -> Encoder:
        """Its own model by name or, if that was a folder, the one in the settings."""
        own, is_default = self.space.encoder, model == DINOV2.model
        name = own.model if own and is_default and _HUB_NAME.fullmatch(own.model) else model
        encoder = Encoder.named(name)
        if own and encoder.for_other_machines() == own:
            return encoder
        if (
            own
            and own.model == name
            and _HUB_NAME.fullmatch(own.revision)
            and not encoder.is_default
        ):
            return Encoder(name, own.revision)
        if own and own.model:
            raise UserError(f"the sorter's model is {own.model}, not {model}")
        raise UserError("the sorter's model came from a folder: name a copy of that with --model")

    def columns_of(self, table: FeatureTable) -> Array:
        """The table's values in the order of its own columns."""
        own, theirs = self.space.columns, table.columns
        numbered = list(map(str, range(len(own))))
        if theirs == own or (len(own) == len(theirs) and numbered in (own, theirs)):
            return table.values
        if sorted(own) == sorted(set(theirs)) and len(own) == len(theirs):
            return table.values[:, list(map(theirs.index, own))]
        odd = min(set(own) ^ set(theirs), default=own[0])
        raise UserError(
            f"the table's {len(theirs)} columns are not the sorter's {len(own)}: see {odd!r}"
        )


def _in_turns(rows: Indices, labels: Mapping[int, Label]) -> list[int]:
    """One of each class, then another, so that a cut takes from the largest classes."""
    seen: Counter[str] = Counter()
    turns = {}
    for row in rows.tolist():
        seen[labels[row].name] += 1
        turns[row] = seen[labels[row].name]
    return sorted(turns, key=turns.__getitem__)
