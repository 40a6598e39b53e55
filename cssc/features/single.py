"""One photo's row in a sorter's feature space, without a cache and without another process."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cssc.catalog.table import PHOTO, Item
from cssc.descriptors import MOVEMENT, PATCHES, WHOLE
from cssc.encoders.tokens import LoadedModel
from cssc.features.decoded import Decoded
from cssc.features.focus import shrinking
from cssc.features.matrix import scale_block
from cssc.features.sight import Glimpse, Sight, look_at
from cssc.features.sorter import StoredSorter
from cssc.features.space import CHANGE, CLOSE_CHANGE, CLOSE_UP, SCENE_BLOCKS
from cssc.media.images import Pixels
from cssc.scenes.details import Details
from cssc.scenes.patches import with_kinds
from cssc.support.arrays import Array
from cssc.support.boxes import Box


class PhotoFeatures(NamedTuple):
    values: Array
    """Shape (1, columns)."""
    box: Box
    patches: Array | None = None
    heat: Array | None = None
    """Only a fixed scene has these two."""


@dataclass(frozen=True)
class PhotoDescriber:
    sorter: StoredSorter
    model: LoadedModel | None

    def describe(self, read: Callable[[int], Pixels], key: str) -> PhotoFeatures:
        """`read` is as for `Decoded`, and `key` is the content's if that is known."""
        space, scene, decoded = self.sorter.space, self.sorter.scene, Decoded.of_photo(read)
        blocks = {
            name: decoded.vector(descriptor, self.sorter.vocabularies.get(name))
            for name, descriptor in space.descriptors.items()
            if descriptor.takes in ("picture", "rgb")
        }
        found, length = PhotoFeatures(np.empty(0), Box()), 1.0
        if self.model:
            blocks[WHOLE], subject, packed, _ = glimpse = self._glimpse(decoded, self.model)
            found = found._replace(box=Box.parse(subject.text if subject else ""))
        if PATCHES in space.descriptors:
            blocks[PATCHES] = glimpse.mean_patch
        if self.model and scene:
            change = scene.change(Details.unpacked(packed), key)
            box, patches = Box.parse(change.box.text), with_kinds(change.marks[None], [packed])
            close_up = self._glimpse(Decoded.of_photo(read, box), self.model)
            blocks[CHANGE], blocks[CLOSE_UP] = change.what, close_up.whole
            blocks[CLOSE_CHANGE] = scene.foreign_part(Details.unpacked(close_up.details), key)
            length = shrinking(scene, MOVEMENT in space.descriptors) * change.amount
            found = found._replace(box=box, patches=patches, heat=change.heat)
        parts = [self._scaled(name, blocks.get(name), length) for name in space.scalings]
        return found._replace(values=np.hstack(parts))

    def _glimpse(self, decoded: Decoded, model: LoadedModel) -> Glimpse:
        space, item = self.sorter.space, Item("", PHOTO, is_close_up=bool(decoded.box))
        with_details = space.has_details or PATCHES in space.descriptors
        return next(look_at([Sight(item, decoded.stills, with_details, model.side)], model))

    def _scaled(self, name: str, values: Array | None, length: float) -> Array:
        """A photo has zeros for motion."""
        space = self.sorter.space
        if values is None:
            return np.zeros((1, len(space.scalings[name].centre)), np.float32)
        scale_block(block := np.array([values], np.float32), space, name)
        return block * np.float32(length) if name in SCENE_BLOCKS else block
