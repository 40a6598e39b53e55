"""JPEG XL (ISO 18181), through the libjxl of imagecodecs."""

import struct

import imagecodecs
import numpy as np
from PIL import Image

from cssc.media.depth import picture_of
from cssc.media.limits import require_within_limit

_CODESTREAM = b"\xff\x0a"
_BOXES_WITH_CODE = {b"jxlc": 0, b"jxlp": 4}
"""By type, the bytes before the code."""
_SIDE_BITS = 9, 13, 18, 30
_ASPECTS = (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)


def read_jpeg_xl(content: bytes) -> Image.Image:
    """The first frame, upright."""
    width, height = stated_size(content)
    require_within_limit(width * height)
    samples = np.atleast_3d(imagecodecs.jpegxl_decode(content, index=0))
    if sorted(samples.shape[:2]) != sorted((width, height)):  # Grey with more channels is planar.
        samples = samples[0, ..., None]
    if samples.dtype == np.uint8 and 0 < (top := int(samples.max())) < 16:
        samples *= 255 // (2 ** top.bit_length() - 1)  # A scan of 1 to 4 bits comes unscaled.
    return picture_of(samples)


def stated_size(content: bytes) -> tuple[int, int]:
    """Width and height. The library tells them only by decoding, and a tiny file can be huge."""
    start = _start_of_code(content) + len(_CODESTREAM)
    bits = int.from_bytes(content[start : start + 9], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 2**count)
        return value

    def side(is_small: int) -> int:
        return 8 * (take(5) + 1) if is_small else take(_SIDE_BITS[take(2)]) + 1

    height = side(is_small := take(1))
    if not (aspect := take(3)):
        return side(is_small), height
    across, down = _ASPECTS[aspect - 1]
    return height * across // down, height


def _start_of_code(content: bytes) -> int:
    if content.startswith(_CODESTREAM):
        return 0
    place = 0
    while place + 16 <= len(content):
        size, kind, long_size = struct.unpack_from(">I4sQ", content, place)
        size, header = (long_size, 16) if size == 1 else (size, 8)
        if kind in _BOXES_WITH_CODE:
            return place + header + _BOXES_WITH_CODE[kind]
        place += max(size, header)
    raise ValueError("a JPEG XL container without a picture")
