"""What the encoder is shown of one item, and what is kept of that."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from cssc.catalog.table import PHOTO, Item
from cssc.descriptors.inputs import is_still
from cssc.encoders.tokens import Tokens
from cssc.scenes import panoramas
from cssc.scenes.details import N_CLOSE_UP_KINDS, N_KINDS, WIDTH, Details
from cssc.support.arrays import Array
from cssc.support.boxes import Box


class Glimpse(NamedTuple):
    whole: Array
    details: bytes
    subject: Box | None
    """A panorama's."""
    wide_patch: Array | None = None
    """The mean patch of a model that is too wide for details."""

    @property
    def mean_patch(self) -> Array:
        """From the details if there are any, since the cache may give it that way too."""
        return Details.unpacked(self.details).mean if self.wide_patch is None else self.wide_patch


class Sight:
    def __init__(self, item: Item, stills: list[Array], with_details: bool) -> None:
        self._n_kinds = with_details * (N_CLOSE_UP_KINDS if item.is_close_up else N_KINDS)
        self._item, self._stills = item, stills
        height, width = self._stills[0].shape[:2]
        is_whole_photo = item.kind == PHOTO and not item.is_close_up
        self._parts = panoramas.parts_of(width, height) if is_whole_photo else []

    @property
    def pictures(self) -> list[Array]:
        return [*self._stills, *(box.cut_from(self._stills[0], 1) for box in self._parts)]

    def repeats(self, earlier: "Sight") -> bool:
        """Whether it is a window in which all is as it was then. Most of a long recording is."""
        stills = [*earlier._stills, *self._stills]
        if not self._item.span or self._item.content != earlier._item.content or len(stills) > 2:
            return False
        is_alike = self._n_kinds == earlier._n_kinds and stills[0].shape == stills[1].shape
        return is_alike and is_still(np.stack(stills))

    def seen(self, encoded: Iterator[Tokens]) -> Glimpse:
        """It takes the tokens of its own pictures, which come next."""
        stills = list(islice(encoded, len(self._stills)))
        whole, subject = np.mean([own.whole for own in stills], axis=0), None
        if self._parts:
            parts = np.array([own.whole for own in islice(encoded, len(self._parts))])
            whole, subject = panoramas.subject_of(whole, parts)
        box = None if subject is None else self._parts[subject]
        if not self._n_kinds:
            return Glimpse(whole, b"", box)
        if (patches := np.array([own.patches for own in stills])).shape[-1] != WIDTH:
            return Glimpse(whole, b"", box, patches[len(patches) // 2].mean(axis=0))
        return Glimpse(whole, Details.of(patches, self._n_kinds).packed(), box)
