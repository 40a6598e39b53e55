"""A decoded video frame, and its pixels as a player shows them."""

from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from cssc.media import hdr
from cssc.media.images import Pixels
from cssc.support.errors import UnreadableError

_BT2020 = 9


def has_mirror_flag(stored: av.VideoFrame) -> bool:
    """Ask once a clip: a frame whose side data was read waits for the garbage collector."""
    if (matrix := stored.side_data.get("DISPLAYMATRIX")) is None:
        return False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return bool(a * d < b * c)


@dataclass(frozen=True)
class Frame:
    stored: av.VideoFrame
    pixel_aspect: float
    is_mirrored: bool
    time: float
    """In seconds from the start, as a player counts them."""

    @property
    def size(self) -> tuple[float, float]:
        """Width and height in square pixels, before any turn."""
        return self.stored.width * self.pixel_aspect, self.stored.height

    @property
    def is_hdr(self) -> bool:
        return self.stored.color_trc in (hdr.PQ, hdr.HLG)

    def scaled_size(self, scale: float) -> tuple[int, int]:
        """The size, times `scale` if that shrinks it."""
        width, height = (max(round(side * min(scale, 1.0)), 1) for side in self.size)
        return width, height

    def to_array(
        self, size: tuple[int, int], pixel_format: str, scaler: VideoReformatter
    ) -> Pixels:
        """Resized, and then turned and mirrored as its flags say."""
        stored, tone_map = self.stored, self.is_hdr and pixel_format == "rgb24"
        try:
            pixels = scaler.reformat(
                stored,
                *size,
                "rgb48le" if tone_map else pixel_format,
                interpolation="AREA",
                threads=1,
            ).to_ndarray()
        except av.FFmpegError as error:
            raise UnreadableError(f"its colours cannot be converted: {error.strerror}") from error
        if tone_map:
            pixels = hdr.to_sdr(pixels / 65535, stored.color_trc, stored.color_primaries == _BT2020)
        if self.is_mirrored:
            pixels = pixels[::-1]
        return np.ascontiguousarray(np.rot90(pixels, round(stored.rotation / 90)), np.uint8)
