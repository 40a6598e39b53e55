"""One item, decoded once for all its descriptors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from cssc.catalog.table import CLIP, Item
from cssc.descriptors import Descriptor
from cssc.descriptors.inputs import Floats, Motion, Picture, is_still
from cssc.descriptors.words import count_words
from cssc.media.images import SIDE, Pixels, brightened, read_image
from cssc.support.boxes import Box
from cssc.support.errors import UserError

if TYPE_CHECKING:
    from cssc.media.recording import Recording
    from cssc.media.video import Clip

PREVIEW_SIDE = 128


@dataclass(frozen=True)
class Decoded:
    stills: list[Pixels]
    motions: Sequence[Motion] = ()
    glimpses: Sequence[Any] = ()
    box: Box | None = None
    """A close-up's."""

    @classmethod
    def read(cls, folder: Path, item: Item, descriptors: Sequence[Descriptor] = ()) -> "Decoded":
        box = Box.parse(item.box) if item.is_close_up else None
        if item.kind != CLIP:
            return cls.of_photo(partial(read_image, folder / item.file), box)
        has_motion = any(descriptor.takes == "motion" for descriptor in descriptors)
        stills = (clip := _clip(folder, item, has_motion, _side_for(box))).stills
        stills = [box.cut_from(stills[int(box.moment * len(stills))])] if box else stills
        return cls(stills, [Motion(*segment) for segment in clip.segments], clip.glimpses, box)

    @classmethod
    def of_photo(cls, read: Callable[[int], Pixels], box: Box | None = None) -> "Decoded":
        """`read` takes the least length of the shorter side."""
        still = read(_side_for(box))
        return cls([box.cut_from(still) if box else still], box=box)

    @cached_property
    def pictures(self) -> list[Picture]:
        return [Picture(still) for still in self.stills]

    @property
    def distinct_stills(self) -> list[Pixels]:
        """One will do where nothing moves."""
        stills = self.stills
        if len(stills) > 1 and len({still.shape for still in stills}) == 1:
            return [stills[len(stills) // 2]] if is_still(np.stack(stills)) else stills
        return stills

    def describe(self, descriptor: Descriptor) -> list[Floats]:
        """Its values for each still, or for each segment."""
        function = descriptor.load()
        if descriptor.takes == "rgb":
            return [_checked(function(still.copy()), descriptor.name) for still in self.stills]
        return list(map(function, self.motions if descriptor.takes == "motion" else self.pictures))

    def vector(self, descriptor: Descriptor, vocabulary: Floats | None) -> Floats:
        """Word counts are square-rooted: as shares for pictures, and per frame for motion.

        How much moves is a good part of what tells two actions apart, and shares would hide it.
        """
        parts, is_motion = self.describe(descriptor), descriptor.takes == "motion"
        n_frames = list(map(len, self.motions)) if is_motion else None
        if vocabulary is None:
            return np.asarray(np.average(parts, axis=0, weights=n_frames))
        counts = count_words(np.concatenate(parts), vocabulary)
        return np.sqrt(counts / (sum(n_frames) if n_frames else max(counts.sum(), 1)))

    def preview(self) -> bytes:
        still = self.stills[len(self.stills) // 2]
        return preview_of(brightened(still) if self.box else still)

    def animation(self) -> bytes:
        """A preview of a clip's motion; empty for a photo."""
        if not self.glimpses:
            return b""
        from cssc.media.playback import animation

        return animation(self.glimpses, PREVIEW_SIDE, self.box)


def preview_of(still: Pixels) -> bytes:
    """A small JPEG for the report."""
    rgb = Picture(still).rgb
    scale = min(PREVIEW_SIDE / max(rgb.shape), 1)
    small = cv2.cvtColor(cv2.resize(rgb, None, fx=scale, fy=scale), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 72))[1].tobytes()


def _side_for(box: Box | None) -> int:
    return round(SIDE * box.zoom) if box else SIDE


def _clip(folder: Path, item: Item, motion: bool, side: int) -> "Clip":
    from cssc.media import video  # Jobs on photos start faster without FFmpeg.

    if not item.span:
        return video.read_clip(folder / item.file, motion, side)
    frames = _recording(folder / item.file, item.signature).frames(*item.span)
    return video.clip_of(frames, motion, side)


@lru_cache(maxsize=1)  # The next window goes on where this one ends.
def _recording(path: Path, _signature: str) -> "Recording":
    from cssc.media.recording import Recording

    return Recording(path)


def _checked(returned: object, name: str) -> Floats:
    values = np.asarray(returned)
    if values.dtype.kind not in "fiub" or not values.size:
        raise UserError(f"the descriptor {name} must return numbers, not {type(returned).__name__}")
    values = values.astype(np.float32).ravel()
    if not np.isfinite(values).all():
        raise ValueError(f"the descriptor {name} gives NaN or infinity")
    return values
