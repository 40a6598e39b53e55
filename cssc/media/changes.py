"""The files that an earlier cssc decoded to other pixels, known by their headers."""

from contextlib import closing
from pathlib import Path

from PIL import Image

from cssc.errors import UnreadableError
from cssc.media.images import orientation


def photo_has_changed(path: Path) -> bool:
    with Image.open(path) as image:
        return image.mode.startswith("I;16") or (image.format == "TIFF" and orientation(image) != 1)


def clip_has_changed(path: Path) -> bool:
    from cssc.media.video import decode_frames  # Folders of photos need no FFmpeg.

    try:
        with closing(decode_frames(path)) as frames:
            first = next(frames)
    except (UnreadableError, StopIteration):
        return True
    return first.is_hdr or first.is_mirrored or first.pixel_aspect != 1
