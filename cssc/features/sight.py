"""What the encoder is shown of one item, and what is kept of that."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from cssc.catalog.table import PHOTO, Item
from cssc.descriptors.inputs import is_still
from cssc.encoders.pixels import squeezed
from cssc.encoders.tokens import LoadedModel
from cssc.scenes import panoramas
from cssc.scenes.details import N_CLOSE_UP_KINDS, N_KINDS, WIDTH, Details
from cssc.support.arrays import Array, on_host
from cssc.support.boxes import Box


class Glimpse(NamedTuple):
    whole: Array
    subject: Box | None
    """A panorama's."""
    details: bytes = b""
    wide_patch: Array | None = None
    """The mean patch of a model that is too wide for details."""

    @property
    def mean_patch(self) -> Array:
        """From the details if there are any, since the cache may give it that way too."""
        return Details.unpacked(self.details).mean if self.wide_patch is None else self.wide_patch


class Sight:
    """It may travel to another process, so it keeps no pixels that nothing reads."""

    def __init__(self, item: Item, stills: list[Array], with_details: bool, side: int) -> None:
        self.n_kinds = with_details * (N_CLOSE_UP_KINDS if item.is_close_up else N_KINDS)
        self.n_stills, self._recording = len(stills), item.span and item.content
        height, width = stills[0].shape[:2]
        is_whole_photo = item.kind == PHOTO and not item.is_close_up
        self._parts = panoramas.parts_of(width, height) if is_whole_photo else []
        pictures = *stills, *(box.cut_from(stills[0], 1) for box in self._parts)
        self.squares = [squeezed(picture, side) for picture in pictures]
        self.still = stills[0] if self._parts or self._recording else np.empty(0)
        """A panorama, or a window's first."""

    def repeats(self, earlier: "Sight") -> bool:
        """Whether it is a window in which all is as it was then. Most of a long recording is."""
        if not self._recording or self._recording != earlier._recording:
            return False
        is_alike = self.n_kinds == earlier.n_kinds and self.still.shape == earlier.still.shape
        are_calm = self.n_stills == earlier.n_stills == 1
        return is_alike and are_calm and is_still(np.stack([earlier.still, self.still]))

    def glimpse(self, class_tokens: Array) -> Glimpse:
        """From those of its squares."""
        whole = class_tokens[: self.n_stills].mean(axis=0)
        if not self._parts:
            return Glimpse(whole, None)
        whole, subject = panoramas.subject_of(whole, class_tokens[self.n_stills :])
        return Glimpse(whole, None if subject is None else self._parts[subject])


def look_at(sights: Sequence[Sight], model: LoadedModel) -> Iterator[Glimpse]:
    for start in range(0, len(sights), model.batch_size):
        yield from _look_at_batch(sights[start : start + model.batch_size], model)


def _look_at_batch(sights: Sequence[Sight], model: LoadedModel) -> list[Glimpse]:
    """Items of one shape have their patches summarised together, where the model left them."""
    squares = [square for sight in sights for square in sight.squares]
    tokens = model.encode(squares, with_patches=any(sight.n_kinds for sight in sights))
    starts = [0, *accumulate(len(sight.squares) for sight in sights)]
    glimpses, by_shape = [], defaultdict(list)
    for number, sight in enumerate(sights):
        glimpses.append(sight.glimpse(tokens.whole[starts[number] : starts[number + 1]]))
        if sight.n_kinds:
            by_shape[sight.n_stills, sight.n_kinds].append(number)
    for (n_stills, n_kinds), numbers in by_shape.items():
        patches = tokens.patches[np.add.outer(np.take(starts, numbers), range(n_stills))]
        for number, summary in zip(numbers, _summaries(patches, n_kinds), strict=True):
            glimpses[number] = glimpses[number]._replace(**summary)
    return glimpses


def _summaries(patches: Any, n_kinds: int) -> list[dict[str, Any]]:
    """From the shape (items, stills, patches, values), a field of each item's `Glimpse`."""
    if patches.shape[-1] == WIDTH:
        return [{"details": row.tobytes()} for row in Details.of(patches, n_kinds).packed()]
    return [{"wide_patch": row} for row in on_host(patches[:, patches.shape[1] // 2].mean(1))]
