"""The files that an earlier cssc showed the model differently. `revision` is that decoder's."""

from contextlib import closing
from pathlib import Path

from PIL import Image

from cssc.errors import UnreadableError
from cssc.media.ground import WHITE, ground_for
from cssc.media.images import SIDE, orientation, shrink_factor
from cssc.scenes.panoramas import is_panorama


def photo_has_changed(path: Path, revision: int) -> bool:
    """Only a picture with transparency is decoded to find out."""
    with path.open("rb") as file, Image.open(file) as image:
        if revision < 2 and (
            image.mode.startswith("I;16") or (image.format == "TIFF" and orientation(image) != 1)
        ):
            return True
        if is_panorama(*image.size):
            return True
        if revision >= 3 or not image.has_transparency_data:
            return False
        return ground_for(image.convert("RGBA").reduce(shrink_factor(image, SIDE))) != WHITE


def clip_has_changed(path: Path, revision: int) -> bool:
    if revision >= 2:
        return False
    from cssc.media.video import decode_frames  # Folders of photos need no FFmpeg.

    try:
        with closing(decode_frames(path)) as frames:
            first = next(frames)
    except (UnreadableError, StopIteration):
        return True
    return first.is_hdr or first.is_mirrored or first.pixel_aspect != 1
