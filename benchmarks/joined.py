"""Long videos made of HockeyFight's clips. Joined clips are not real recordings."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from cssc.catalog.spans import Span
from cssc.support.arrays import Array, Indices

RATE = 25


class JoinedPart(NamedTuple):
    """Where one clip lies."""

    recording: str
    span: Span
    label: int


def hockey_clips(data: Path) -> list[list[Path]]:
    return [sorted((data / "hockeyfight").glob(f"{prefix}*")) for prefix in ("fi", "no")]


def write_joined(
    folder: Path, clips: Sequence[Sequence[Path]], n_recordings: int = 10
) -> list[JoinedPart]:
    """Each clip once, in random order, in runs of three to ten of one class."""
    rng, parts = np.random.default_rng(0), list[JoinedPart]()
    left = [[of_class[n] for n in rng.permutation(len(of_class))] for of_class in clips]
    runs: list[list[tuple[Path, int]]] = []
    while len(left[label := len(runs) % 2]) >= 3:
        count = min(int(rng.integers(3, 11)), len(left[label]))
        runs.append([(left[label].pop(), label) for _ in range(count)])

    def frames(name: str, numbers: Indices) -> Iterator[Array]:
        position = 0
        for clip, label in (entry for number in numbers for entry in runs[number]):
            yield from (frames := _frames(clip, (360, 288)))
            parts.append(
                JoinedPart(name, Span(position / RATE, (position + len(frames)) / RATE), label)
            )
            position += len(frames)

    folder.mkdir(parents=True, exist_ok=True)
    for number, share in enumerate(np.array_split(np.arange(len(runs)), n_recordings)):
        _write(folder / f"{number}.mp4", frames(f"{number}.mp4", share))
    return parts


def write_still_hour(path: Path, clips: Sequence[Path]) -> None:
    """720p with a camera's noise, in which something moves for six seconds of each minute.

    Five different minutes are encoded, and their packets are repeated.
    """
    rng, size = np.random.default_rng(0), (1280, 720)
    noise = rng.integers(0, 5, (7, *size[::-1], 1), np.uint8).repeat(3, axis=3)

    def minutes() -> Iterator[Array]:
        for first in range(0, 20, 4):
            moving = [frame for clip in clips[first : first + 4] for frame in _frames(clip, size)]
            for t in range(60 * RATE):
                yield cv2.add(moving[min(t, 6 * RATE - 1)], noise[rng.integers(len(noise))])

    _write(part := path.with_stem("part"), minutes())
    with av.open(path, "w") as hour:
        for start in range(0, 3600, 300):
            with av.open(part) as source:
                if not start:
                    stream = hour.add_stream_from_template(source.streams.video[0])
                for packet in source.demux():
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        shift = int(start / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = stream
                        hour.mux(packet)
    part.unlink()


def _frames(clip: Path, size: tuple[int, int]) -> list[Array]:
    with av.open(clip) as container:
        return [f.reformat(*size, "rgb24").to_ndarray() for f in container.decode(video=0)]


def _write(path: Path, frames: Iterator[Array]) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"crf": "21", "preset": "veryfast"})
        for number, frame in enumerate(frames):
            if not number:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())
