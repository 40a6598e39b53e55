"""The files that an earlier cssc showed the model differently. `revision` is that decoder's."""

from contextlib import closing
from itertools import islice
from pathlib import Path

from PIL import Image

from cssc.endings import is_raw
from cssc.errors import UnreadableError
from cssc.media.ground import WHITE, ground_for
from cssc.media.images import SIDE, channels_of, orientation, pillow_misreads
from cssc.media.limits import shrink_factor
from cssc.scenes.panoramas import is_panorama

_N_COMPARED, _USUAL_RATE = 4, 25


def photo_has_changed(path: Path, revision: int) -> bool:
    """Up to revision 6, Pillow read all but RAW files."""
    with path.open("rb") as file:
        if not is_raw(path.name) and pillow_misreads(file):
            return True
    return revision < 6 and _changed_before_6(path, revision)


def _changed_before_6(path: Path, revision: int) -> bool:
    """Only a picture with transparency is decoded to find out."""
    with path.open("rb") as file, Image.open(file) as image:
        if revision < 2 and (
            image.mode.startswith("I;16") or (image.format == "TIFF" and orientation(image) != 1)
        ):
            return True
        if len(channels_of(image, file)) > 1:
            return True
        if revision < 4 and is_panorama(*image.size):
            return True
        if revision >= 3 or not image.has_transparency_data:
            return False
        return ground_for(image.convert("RGBA").reduce(shrink_factor(image, SIDE))) != WHITE


def clip_has_changed(path: Path, revision: int) -> bool:
    from cssc.media.video import decode_frames  # Folders of photos need no FFmpeg.

    if revision >= 5:
        return False
    try:
        with closing(decode_frames(path)) as frames:
            first, *later = islice(frames, _N_COMPARED)
    except (UnreadableError, ValueError):
        return True
    if revision < 2 and (first.is_hdr or first.is_mirrored or first.pixel_aspect != 1):
        return True
    # Motion was measured from frame to frame, and is now measured in time.
    ticks = (_USUAL_RATE * (own.time - first.time) for own in later)
    return any(abs(tick - number) > 0.05 for number, tick in enumerate(ticks, 1))
