"""Camera RAW files, through LibRaw. The camera's own preview is far quicker than developing."""

import io
from contextlib import suppress
from pathlib import Path

import rawpy
from PIL import Image

from cssc.support.errors import UnreadableError

_QUARTER_TURNS = {3: 2, 5: 1, 6: 3}
"""Anticlockwise, by LibRaw's `flip`."""


def open_raw(path: Path, side: int) -> tuple[Image.Image, int]:
    """A picture with that shorter side at least, if there is one, and the turns that it needs."""
    path.open("rb").close()  # LibRaw does not tell the disk's faults from the file's.
    try:
        with rawpy.imread(str(path)) as raw:
            half = min(raw.sizes.width, raw.sizes.height) // 2
            if (preview := _preview(raw)) and min(preview.size) >= min(side, half):
                return preview, _QUARTER_TURNS.get(raw.sizes.flip, 0)
            developed = raw.postprocess(half_size=side <= half, use_camera_wb=True)
            return Image.fromarray(developed.squeeze()), 0
    except rawpy.LibRawError as error:
        raise UnreadableError(
            "a RAW file that is damaged, or of a camera that LibRaw does not know"
        ) from error


def _preview(raw: rawpy.RawPy) -> Image.Image | None:
    """None if rawpy cannot hand it over: H.265 in a Canon's HDR file, or JPEG XL in a DNG."""
    with suppress(rawpy.LibRawError, NotImplementedError, OSError):
        stored = raw.extract_thumb().data
        if isinstance(stored, bytes):
            return Image.open(io.BytesIO(stored), formats=["JPEG"])
        return Image.fromarray(stored.squeeze())
    return None
