"""Video files to upright frames, read once, in order, in bounded memory."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from cssc.errors import UnreadableError
from cssc.media.frames import Frame, has_mirror_flag
from cssc.media.images import MAX_MISSING, Pixels

MOTION_SIDE = 180
STILL_SIDE = 256
SEGMENT_FRAMES = 64
MAX_SEGMENTS = 8
N_STILLS = 3

# Before PyAV 19, a title that is not UTF-8 fails the whole file unless this is given.
_ANY_METADATA: dict[str, Any] = (
    {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
)

T = TypeVar("T")


@dataclass(frozen=True)
class Clip:
    stills: list[Pixels]
    """A few RGB frames, evenly spread."""
    segments: list[Pixels]
    """Runs of consecutive grey frames, each (frames, height, width), evenly spread."""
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


def read_clip(path: Path, motion: bool = True) -> Clip:
    """Stills and, if `motion`, the whole clip in small grey frames (part of a long one)."""
    stills: _EvenSample[Frame] = _EvenSample(12)
    segments: _EvenSample[list[Pixels]] = _EvenSample(MAX_SEGMENTS)
    scaler, size, keep = VideoReformatter(), (0, 0), False
    for position, frame in enumerate(decode_frames(path)):
        stills.offer(position, frame)
        if motion and position % SEGMENT_FRAMES == 0:
            keep = segments.offer(position // SEGMENT_FRAMES, [])
            size = frame.scaled_size(MOTION_SIDE / max(frame.size))
        if keep:
            segments.items[-1].append(frame.to_array(size, "gray", scaler))
    if not stills.items:
        raise UnreadableError("a video without a frame that decodes")
    middles = (np.arange(N_STILLS) + 0.5) * len(stills.items) / N_STILLS
    chosen = [stills.items[index] for index in np.unique(middles.astype(int))]
    runs = [np.stack(run) for run in segments.items]
    return Clip([_still(frame, scaler) for frame in chosen], runs, stills.items)


def decode_frames(path: Path, start: float = 0.0) -> Generator[Frame, None, None]:
    """Every frame that decodes, in order; the stated frame count is not used.

    With a `start`, they begin at a key frame that should be no later than that.
    """
    with _opened(path) as container:
        stream = container.streams.video[0]
        if stream.codec_context is None:
            raise UnreadableError("there is no decoder for its video codec")
        stream.codec_context.thread_count = 1
        pixel_aspect, mirrored = float(stream.sample_aspect_ratio or 1), None
        origin, step = (
            (container.start_time or 0) / av.time_base,
            1 / float(stream.guessed_rate or 25),
        )
        if start:
            container.seek(int((origin + start) * av.time_base))
        time = -step
        for packet in container.demux(stream) if start else _whole_packets(container, stream):
            with suppress(av.InvalidDataError, av.PermissionError):  # A bad frame.
                for stored in stream.decode(packet):
                    if mirrored is None:
                        mirrored = has_mirror_flag(stored)
                    # A bare stream has no timestamps, and those of joined files start again.
                    stamped = -1.0 if stored.time is None else stored.time - origin
                    time = stamped if stamped > time else time + step
                    yield Frame(stored, pixel_aspect, mirrored, time)


def stated_seconds(path: Path) -> float:
    """The length that the header gives; 0 if it gives none."""
    with _opened(path) as container:
        return (container.duration or 0) / av.time_base


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    # A playlist that is named like a clip must not make FFmpeg open other files or addresses.
    options = {"protocol_whitelist": "none"}
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options=options, **_ANY_METADATA) as container,
        ):
            if not container.streams.video:
                raise UnreadableError("no video stream")
            yield container
    except av.FFmpegError as error:
        raise UnreadableError(f"damaged or cut-off video: {error.strerror}") from error


def _whole_packets(container: InputContainer, stream: av.VideoStream) -> Iterator[Any]:
    """The stream's packets, and then an error if much of the file's end is missing."""
    end, n_packets, last_is_cut = 0.0, 0, False
    for packet in container.demux():
        if packet.pts is not None and packet.time_base is not None:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream:
            if packet.size:
                n_packets, last_is_cut = n_packets + 1, packet.is_corrupt
            yield packet
    if last_is_cut and n_packets < (1 - MAX_MISSING) * stream.frames:
        raise UnreadableError(f"cut-off video: {n_packets} frames of {stream.frames}")
    # Matroska drops a cut-off packet silently, so only its stated duration shows the loss.
    stated = (container.duration or 0) / av.time_base
    if "matroska" in container.format.name and end < (1 - MAX_MISSING) * stated - 0.2:
        raise UnreadableError(f"cut-off video: {end:.1f} s of {stated:.1f} s")


def _still(frame: Frame, scaler: VideoReformatter) -> Pixels:
    return frame.to_array(frame.scaled_size(STILL_SIDE / min(frame.size)), "rgb24", scaler)
