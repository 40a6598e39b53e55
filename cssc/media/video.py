"""Video files to upright frames, read once, in order, in bounded memory."""

import math
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from cssc.media.frames import Frame, has_mirror_flag
from cssc.media.images import Pixels
from cssc.media.packets import open_video
from cssc.support.errors import UnreadableError

MOTION_SIDE = 180
STILL_SIDE = 256
SEGMENT_SECONDS = 2.559
"""64 frames at 25 a second."""
_SHORTEST_STEP = 0.03
"""Seconds. Of a faster camera, only every second or fourth frame is looked at for motion."""
MAX_SEGMENTS = 8
N_STILLS = 3

T = TypeVar("T")


class Segment(NamedTuple):
    frames: Pixels
    """Grey, shape (frames, height, width)."""
    seconds: list[float]


@dataclass(frozen=True)
class Clip:
    stills: list[Pixels]
    """A few RGB frames, evenly spread."""
    segments: list[Segment]
    """Runs of consecutive frames, evenly spread."""
    glimpses: list[Frame]
    """Up to twelve frames from the start to the end, for a preview."""


class _EvenSample(Generic[T]):
    """At most `capacity` evenly spaced items of a stream whose length is not known."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.stride = capacity, 1
        self.items: list[T] = []

    def offer(self, position: int, item: T) -> bool:
        if position % self.stride == 0 and len(self.items) == self.capacity:
            self.items, self.stride = self.items[::2], self.stride * 2
        if position % self.stride:
            return False
        self.items.append(item)
        return True


def read_clip(path: Path, motion: bool = True, side: int = STILL_SIDE) -> Clip:
    return clip_of(decode_frames(path), motion, side)


def clip_of(frames: Iterable[Frame], motion: bool, side: int = STILL_SIDE) -> Clip:
    """Stills and, if `motion`, the whole clip in small grey frames (part of a long one)."""
    stills: _EvenSample[Frame] = _EvenSample(12)
    segments: _EvenSample[dict[float, Pixels]] = _EvenSample(MAX_SEGMENTS)
    scaler, size, keep = VideoReformatter(), (0, 0), False
    n_segments, start, last = 0, -math.inf, -math.inf
    for position, frame in enumerate(frames):
        stills.offer(position, frame)
        if motion and frame.time >= start + SEGMENT_SECONDS:
            keep, n_segments = segments.offer(n_segments, {}), n_segments + 1
            start, last = frame.time, -math.inf
            size = frame.scaled_size(MOTION_SIDE / max(frame.size))
        if keep and frame.time >= last + _SHORTEST_STEP:
            segments.items[-1][last := frame.time] = frame.to_array(size, "gray", scaler)
    if not stills.items:
        raise UnreadableError("a video without a frame that decodes")
    middles = (np.arange(N_STILLS) + 0.5) * len(stills.items) / N_STILLS
    chosen = [stills.items[index] for index in np.unique(middles.astype(int))]
    runs = [Segment(np.stack([*run.values()]), [*run]) for run in segments.items]
    return Clip([_still(frame, side, scaler) for frame in chosen], runs, stills.items)


def decode_frames(path: Path, start: float | None = None) -> Generator[Frame, None, None]:
    """Every frame that decodes, in order; the stated frame count is not used.

    With a `start`, they begin no later than that, and a cut-off end is no error.
    """
    with open_video(path) as packets:
        stream = packets.stream
        if stream.codec_context is None:
            raise UnreadableError("there is no decoder for its video codec")
        stream.codec_context.thread_count = 1
        pixel_aspect, mirrored = float(stream.sample_aspect_ratio or 1), None
        time = -packets.frame_seconds
        for packet in packets.whole() if start is None else packets.since(start):
            with suppress(av.InvalidDataError, av.PermissionError):  # A bad frame.
                for stored in stream.decode(packet):
                    if mirrored is None:
                        mirrored = has_mirror_flag(stored)
                    stamped = packets.time_of(stored)
                    time = stamped if stamped > time else time + packets.frame_seconds
                    yield Frame(stored, pixel_aspect, mirrored, time)


def _still(frame: Frame, side: int, scaler: VideoReformatter) -> Pixels:
    return frame.to_array(frame.scaled_size(side / min(frame.size)), "rgb24", scaler)
