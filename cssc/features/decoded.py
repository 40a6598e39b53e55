"""One item, decoded once for all its descriptors."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from cssc.datasets.listing import CLIP, Item
from cssc.descriptors import DESCRIPTORS
from cssc.descriptors.inputs import Floats, Motion, Picture
from cssc.descriptors.words import count_words
from cssc.media.images import read_image

PREVIEW_SIDE = 128


class Decoded:
    def __init__(self, folder: Path, item: Item, descriptors: list[str]) -> None:
        if item.kind == CLIP:
            from cssc.media.video import read_clip  # Jobs on photos start faster without FFmpeg.

            moving = any(DESCRIPTORS[name].takes == "motion" for name in descriptors)
            clip = read_clip(folder / item.path, moving)
            self.stills, self.motions = clip.stills, [Motion(frames) for frames in clip.segments]
        else:
            self.stills, self.motions = [read_image(folder / item.path)], []

    @cached_property
    def pictures(self) -> list[Picture]:
        return [Picture(still) for still in self.stills]

    def describe(self, name: str) -> list[Floats]:
        """The descriptor of each still, or of each segment."""
        descriptor = DESCRIPTORS[name]
        return list(
            map(descriptor.load(), self.motions if descriptor.takes == "motion" else self.pictures)
        )

    def vector(self, name: str, vocabulary: Floats | None) -> Floats:
        """Word counts are square-rooted: as shares for pictures, and per frame for motion.

        How much moves is a good part of what tells two actions apart, and shares would hide it.
        """
        parts = self.describe(name)
        if vocabulary is None:
            return np.asarray(np.mean(parts, axis=0))
        counts = count_words(np.concatenate(parts), vocabulary)
        n_frames = sum(len(motion.frames) for motion in self.motions)
        return np.sqrt(
            counts / (n_frames if DESCRIPTORS[name].takes == "motion" else max(counts.sum(), 1))
        )

    def preview(self) -> bytes:
        """A small JPEG for the report."""
        rgb = self.pictures[len(self.pictures) // 2].rgb
        scale = min(PREVIEW_SIDE / max(rgb.shape), 1)
        small = cv2.cvtColor(cv2.resize(rgb, None, fx=scale, fy=scale), cv2.COLOR_RGB2BGR)
        return cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 72))[1].tobytes()
