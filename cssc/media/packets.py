"""A video file's packets and their times, without decoding them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.format import Flags

from cssc.media.images import MAX_MISSING
from cssc.support.errors import UnreadableError

_BREAK_SECONDS = 10
"""A longer step in a transport stream's clock is a join, as it is to FFmpeg."""

# Before PyAV 19, a title that is not UTF-8 fails the whole file unless this is given.
_ANY_METADATA: dict[str, Any] = (
    {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
)


class Length(NamedTuple):
    seconds: float
    """To the end of the last picture."""
    stated: float
    """More only if the file is cut off."""


class Packets:
    """Those of the first video stream. Each way to read them needs a file that was just opened."""

    def __init__(self, container: InputContainer) -> None:
        self._container, self.stream = container, container.streams.video[0]
        self.tags = container.metadata
        self.stated_seconds = (container.duration or 0) / av.time_base
        self.frame_seconds = 1 / float(self.stream.guessed_rate or 25)
        self._origin = (container.start_time or 0) / av.time_base
        self._tick = float(self.stream.time_base or 1)
        flags = Flags(container.format.flags)
        self._may_jump = Flags.ts_discont in flags
        self._can_seek = bool(self.stated_seconds) and not (
            self._may_jump or Flags.no_timestamps in flags
        )

    def time_of(self, stamped: Any) -> float:
        """Of a packet or a frame, as a player counts. -1 if it has none."""
        stamp = stamped.dts if stamped.pts is None else stamped.pts
        return -1.0 if stamp is None else float(stamp * self._tick - self._origin)

    def whole(self) -> Iterator[Any]:
        """All, and then an error if much of the file's end is missing."""
        end, n_packets, last_is_cut = 0.0, 0, False
        for packet in self._demux():
            end = max(end, _end_of(packet))
            if packet.stream is self.stream:
                if packet.size:
                    n_packets, last_is_cut = n_packets + 1, packet.is_corrupt
                yield packet
        if last_is_cut and n_packets < (1 - MAX_MISSING) * self.stream.frames:
            raise UnreadableError(f"cut-off video: {n_packets} frames of {self.stream.frames}")
        # Matroska drops a cut-off packet silently, so only its stated duration shows the loss.
        stated = self.stated_seconds
        if "matroska" in self._container.format.name and end < (1 - MAX_MISSING) * stated - 0.2:
            raise UnreadableError(f"cut-off video: {end:.1f} s of {stated:.1f} s")

    def since(self, start: float) -> Iterator[Any]:
        """From a key frame that is no later than `start`, if there is one."""
        packets = (packet for packet in self._demux_near(start) if packet.stream is self.stream)
        needed: list[Any] = []
        for packet in packets:
            if (time := self.time_of(packet)) <= start and packet.is_keyframe:
                needed.clear()
            needed.append(packet)
            if time >= start:
                break
        return chain(needed, packets)

    def length(self) -> Length:
        """By the timestamps, since a header's duration may be missing or wrong."""
        picture = anything = self._origin
        for packet in self._demux_near(self.stated_seconds):
            anything = max(anything, _end_of(packet))
            if packet.stream is self.stream and packet.size and not packet.is_discard:
                extra = 0 if packet.duration else self.frame_seconds
                picture = max(picture, _end_of(packet) + extra)
        seconds = round(picture - self._origin, 3)
        is_cut = self._can_seek and anything < self.stated_seconds - 1
        return Length(seconds, round(self.stated_seconds, 3) if is_cut else seconds)

    def _demux_near(self, start: float) -> Iterator[Any]:
        """A seek is checked, and made again further back if it lands too late."""
        if not self._can_seek or not start:
            return self._demux()
        margin = 0
        while margin < start:
            with suppress(av.FFmpegError):
                self._container.seek(int((self._origin + start - margin) * av.time_base))
                packets = self._demux()
                first = next((p for p in packets if p.stream is self.stream and p.size), None)
                if first is not None and first.is_keyframe and 0 <= self.time_of(first) <= start:
                    return chain([first], packets)
            margin = 4 * margin + 1
        self._container.seek(int((self._origin - 1) * av.time_base))
        return self._demux()

    def _demux(self) -> Iterator[Any]:
        packets = self._container.demux()
        return packets if self._can_seek else self._on_one_clock(packets)

    def _on_one_clock(self, packets: Iterable[Any]) -> Iterator[Any]:
        """A bare stream has no timestamps, and those of joined files start again."""
        longest = _BREAK_SECONDS / self._tick if self._may_jump else float("inf")
        shift, last, step = 0, None, round(self.frame_seconds / self._tick)
        for packet in packets:
            if packet.stream is self.stream and packet.size:
                expected = round(self._origin / self._tick) if last is None else last + step
                if packet.dts is None and packet.pts is None:
                    packet.dts = expected - shift
                if packet.dts is not None:
                    if last is not None and not 0 <= packet.dts + shift - last <= longest:
                        shift = expected - packet.dts
                    last = packet.dts = packet.dts + shift
                if packet.pts is not None:
                    packet.pts += shift
            yield packet


@contextmanager
def open_video(path: Path, **options: str) -> Iterator[Packets]:
    # A playlist that is named like a clip must not make FFmpeg open other files or addresses.
    options["protocol_whitelist"] = "none"
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options=options, **_ANY_METADATA) as container,
        ):
            if not container.streams.video:
                raise UnreadableError("no video stream")
            yield Packets(container)
    except av.FFmpegError as error:
        raise UnreadableError(f"damaged or cut-off video: {error.strerror}") from error


def length_of(path: Path) -> Length:
    with open_video(path) as packets:
        return packets.length()


def _end_of(packet: Any) -> float:
    stamp = packet.dts if packet.pts is None else packet.pts
    if stamp is None or packet.time_base is None:
        return 0.0
    return float((stamp + (packet.duration or 0)) * packet.time_base)
