"""The feature space: all that an item's vector depends on, besides its content."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cssc.catalog.table import CLIP, PHOTO, ROW, WINDOW, Catalog
from cssc.descriptors import (
    CHOICES,
    CLIP_DESCRIPTORS,
    DETAILS,
    MOVEMENT,
    PAPERS,
    PATCHES,
    PHOTO_DESCRIPTORS,
    RECOMMENDED,
    WHOLE,
    Descriptor,
    find_descriptor,
)
from cssc.features.encoder import Encoder
from cssc.support.arrays import Array
from cssc.support.errors import UserError
from cssc.support.files import read_json

DECODING_VERSION = 1
"""Raise it when `cssc.media` gives other pixels for most files: all is then extracted again."""
DECODER_REVISION = 7
"""For a change to only some files, which `cssc.migrate` must know."""
CHANGE, CLOSE_CHANGE, CLOSE_UP = SCENE_BLOCKS = "change", "change, close up", "close-up"
"""The blocks of the matrix that stand in the place of the descriptor `details`."""
CONTEXT = "before and after"
"""The block that holds the `movement` of a window's neighbours."""


class BlockScaling(NamedTuple):
    """A descriptor's values lose the centre, and are then divided by the length."""

    centre: list[float]
    length: float
    weight: float = 1
    """They are multiplied by it at the end."""


@dataclass(frozen=True)
class FeatureSpace:
    descriptors: dict[str, Descriptor]
    """By name. A feature table has none."""
    vocabularies: dict[str, str]
    """For each descriptor that counts visual words, its vocabulary's name."""
    encoder: Encoder | None
    scalings: dict[str, BlockScaling] = field(default_factory=dict)
    """By block of the matrix, once they are fitted."""
    columns: list[str] = field(default_factory=list)
    """A feature table's headings."""

    @classmethod
    def load(cls, path: Path) -> "FeatureSpace":
        return cls.from_plain(read_json(path))

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "FeatureSpace":
        """The inverse of `dataclasses.asdict`."""
        descriptors = {name: Descriptor(**fields) for name, fields in plain["descriptors"].items()}
        encoder = Encoder(**plain["encoder"]) if plain["encoder"] else None
        scalings = {
            name: BlockScaling(*fields) for name, fields in plain.get("scalings", {}).items()
        }
        return cls(descriptors, plain["vocabularies"], encoder, scalings, plain.get("columns", []))

    @property
    def blocks(self) -> list[int] | None:
        """The blocks' widths in the matrix, if there are several to weigh."""
        return (
            [len(scaling.centre) for scaling in self.scalings.values()]
            if len(self.scalings) > 1
            else None
        )

    @property
    def close_up(self) -> int | None:
        """In a fixed scene, the block that best tells what a changed thing is. It is the last."""
        return len(self.scalings) - 1 if CHANGE in self.scalings else None

    @property
    def has_details(self) -> bool:
        return DETAILS in self.descriptors

    @property
    def block_names(self) -> list[str]:
        context = [CONTEXT] * (MOVEMENT in self.descriptors)
        return [*self.without_details().descriptors, *context, *SCENE_BLOCKS * self.has_details]

    def amounts_in(self, rows: Array) -> Array:
        """How much has changed in each row's item. All are 1 unless the scene is fixed."""
        if self.close_up is None or not self.blocks:
            return np.ones(len(rows))
        return np.asarray(np.linalg.norm(rows[:, -self.blocks[-1] :], axis=1))

    def without_details(self) -> "FeatureSpace":
        return self.without({DETAILS})

    def without(self, names: Set[str]) -> "FeatureSpace":
        kept = {
            name: descriptor for name, descriptor in self.descriptors.items() if name not in names
        }
        return replace(self, descriptors=kept)

    def of_close_ups(self) -> "FeatureSpace":
        seen = {name: self.descriptors[name] for name in (WHOLE, DETAILS)}
        return FeatureSpace(seen, {}, self.encoder)

    def settings(self, name: str) -> list[str]:
        """What a descriptor's values depend on besides its version; then what will do as well."""
        if self.encoder and self.descriptors[name].uses_encoder:
            return self.encoder.identities()
        return [self.vocabularies.get(name, "")]


def choose_descriptors(asked: Sequence[str], media: Set[str]) -> list[Descriptor]:
    if ROW in media:
        return []
    if RECOMMENDED in asked:
        motion = [*CLIP_DESCRIPTORS, "jolts"] * (CLIP in media) + [MOVEMENT] * (WINDOW in media)
        asked = [WHOLE, DETAILS, *motion, *(name for name in asked if name not in CHOICES)]
    elif not asked or PAPERS in asked:
        paper = PHOTO_DESCRIPTORS if PHOTO in media else CLIP_DESCRIPTORS
        asked = [*paper, *(name for name in asked if "." in name or ":" in name)]
    if DETAILS in asked or PATCHES in asked:
        asked = [WHOLE, *asked]
    chosen = [find_descriptor(name) for name in dict.fromkeys(asked)]
    if PHOTO in media and all(descriptor.takes == "motion" for descriptor in chosen):
        which = "photos as well as clips" if CLIP in media else "photos"
        raise UserError(
            f"{chosen[0].name} describes only clips, and there are {which}: choose auto or dinov2"
        )
    if [descriptor.name for descriptor in chosen] == [MOVEMENT]:
        raise UserError(f"{MOVEMENT} describes only windows: name another descriptor beside it")
    return chosen


def described_rows(descriptor: Descriptor, catalog: Catalog) -> Sequence[int]:
    """A photo has no motion, and a whole clip no before and after."""
    if descriptor.takes != "motion":
        return range(len(catalog))
    if descriptor.name == MOVEMENT:
        return [row for row, end in enumerate(catalog.columns["end"]) if end]
    return [row for row, item in enumerate(catalog) if item.has_motion]


def described_keys(descriptor: Descriptor, catalog: Catalog) -> set[str]:
    return {catalog.keys[row] for row in described_rows(descriptor, catalog)} - {""}
