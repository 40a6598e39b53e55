"""Pictures for torchvision's ImageFolder, of the files that it would pass over or fail on."""

import io
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from av.video.reformatter import VideoReformatter
from PIL import Image

from cssc.catalog.companions import twins_among
from cssc.catalog.table import CLIP, Item
from cssc.media.images import Pixels, channels_of, pillow_misreads, read_image
from cssc.media.packets import length_of
from cssc.media.recording import Recording
from cssc.outputs.exports.verdicts import Verdict
from cssc.support.boxes import Box
from cssc.support.endings import ending_of, is_raw
from cssc.support.errors import UnreadableError
from cssc.support.progress import track

_LISTED_ENDINGS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")
"""ImageFolder lists only these, in any case, and opens them with a plain Pillow."""
_NEED_A_PLUGIN = ("HEIF", "AVIF")
_JPEG = ("JPEG", "MPO")
_END_OF_JPEG = b"\xff\xd9"


class Form(NamedTuple):
    """How a file arrives in the training set."""

    added_ending: str = ""
    is_converted: bool = False


_AS_IT_IS, _NEW_JPEG = Form(), Form(".jpg", True)


def forms_of(verdicts: Sequence[Verdict], source: Path) -> Iterator[tuple[Verdict, Form]]:
    """A clip or a RAW file comes as it is and as a still, unless it has one beside it."""
    items, placed = (
        list({verdict.item: None for verdict in verdicts}),
        {verdict[:2] for verdict in verdicts},
    )
    stills = {items[row]: items[still] for still, row in twins_among(items)}
    for verdict in track(verdicts, "checking the formats"):
        if verdict.item.kind != CLIP and not is_raw(verdict.item.file):
            yield verdict, _form_of(source / verdict.item.file)
            continue
        yield verdict, _AS_IT_IS
        if (stills.get(verdict.item), verdict.label) not in placed:
            yield verdict, _NEW_JPEG


def still_of(source: Path, item: Item, place: str) -> bytes:
    """The photo as cssc sees it, or the frame of a clip that shows its class, at full size."""
    original, moment = source / item.file, Box.parse(item.box).moment
    try:
        is_clip = item.kind == CLIP
        pixels = _frame_at(original, moment) if is_clip else read_image(original, side=sys.maxsize)
    except UnreadableError as error:
        raise UnreadableError(f"{original} cannot be converted: {error}") from error
    output = io.BytesIO()
    Image.fromarray(pixels).save(output, "PNG" if place.endswith(".png") else "JPEG", quality=95)
    return output.getvalue()


def _form_of(photo: Path) -> Form:
    with photo.open("rb") as file:
        if pillow_misreads(file):
            return _NEW_JPEG if ending_of(photo.name) == "jxl" else Form(".png", True)
        image, is_listed = Image.open(file), photo.name.lower().endswith(_LISTED_ENDINGS)
        if len(channels_of(image, file)) > 1:  # Pillow would give only the first.
            return Form(".png", True)
        if image.format in _NEED_A_PLUGIN:
            return _NEW_JPEG
        if image.format not in _JPEG:
            return _AS_IT_IS if is_listed else Form(".png", True)
        file.seek(-len(_END_OF_JPEG), io.SEEK_END)
        if file.read() != _END_OF_JPEG and not _loads(image):
            return _NEW_JPEG
        return _AS_IT_IS if is_listed else Form(".jpg")


def _loads(jpeg: Image.Image) -> bool:
    jpeg.draft(None, (1, 1))
    try:
        jpeg.load()
    except OSError:
        return False
    return True


def _frame_at(clip: Path, share: float) -> Pixels:
    moment = share * length_of(clip).seconds
    with closing(Recording(clip)) as recording:
        if (frame := next(recording.frames(moment, math.inf), None)) is None:
            raise UnreadableError("a video without a frame that decodes")
        return frame.to_array(frame.scaled_size(1), "rgb24", VideoReformatter())
