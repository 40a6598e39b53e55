"""When a file was taken and by which camera, as far as it says so."""

import mmap
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from PIL.ExifTags import IFD, Base

import cssc.media.images  # noqa: F401  It teaches Pillow HEIC.
from cssc.media.reconyx import read_note
from cssc.support.errors import UnreadableError

_OF_RAW = "DateTimeOriginal", "Make", "Model", "BodySerialNumber"


class Capture(NamedTuple):
    time: float | None = None
    """What the camera's clock showed, whatever its zone, in seconds from 1970."""
    model: str = ""
    serial: str = ""
    is_utc: bool = False
    """Whether the time is UTC instead, as most clips state it."""


def photo_capture(path: Path) -> Capture:
    """An editor changes the tag DateTime, so that one counts only if a camera's name is there."""
    with path.open("rb") as file, suppress(Exception):  # Broken EXIF fails in many ways.
        exif = Image.open(file).getexif()
        tags = {**exif, **exif.get_ifd(IFD.Exif)}
        texts = {tag: str(value).strip("\0 ") for tag, value in tags.items()}
        model = " ".join(filter(None, map(texts.get, (Base.Make, Base.Model))))
        stamps = Base.DateTimeOriginal, Base.DateTimeDigitized, *[Base.DateTime] * bool(model)
        times = (_seconds(texts.get(tag, "").replace(":", "-", 2)) for tag in stamps)
        note = tags.get(Base.MakerNote)
        noted_time, noted_serial = read_note(note if isinstance(note, bytes) else b"")
        time = next(filter(None, times), None) or _seconds(noted_time)
        return Capture(time, model, texts.get(Base.BodySerialNumber) or noted_serial)
    return Capture()


def raw_capture(path: Path) -> Capture:
    import exiv2  # Pillow opens only some RAW files.

    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    with path.open("rb") as file, suppress(exiv2.Exiv2Error):
        image = exiv2.ImageFactory.open(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        image.readMetadata()
        texts = {
            entry.tagName(): entry.toString().strip()
            for entry in image.exifData()
            if entry.tagName() in _OF_RAW
        }
        stamp, make, model, serial = (texts.get(name, "") for name in _OF_RAW)
        return Capture(_seconds(stamp.replace(":", "-", 2)), f"{make} {model}".strip(), serial)
    return Capture()


def clip_capture(path: Path) -> Capture:
    from cssc.media.packets import open_video  # Folders of photos need no FFmpeg.

    with suppress(UnreadableError), open_video(path) as packets:
        # The newest FFmpeg joins the values of a tag that a file has twice.
        tags = {name: text.partition(";")[0] for name, text in packets.tags.items()}
        if local := _seconds(tags.get("com.apple.quicktime.creationdate", "")):
            return Capture(local)
        stamp = tags.get("creation_time", "")  # An AVI's has no zone, and is the clock's.
        time = _seconds(stamp)
        return Capture(time, is_utc=bool(time) and stamp.endswith("Z"))
    return Capture()


def _seconds(stamp: str) -> float | None:
    try:
        return max(datetime.fromisoformat(stamp).replace(tzinfo=UTC).timestamp(), 0) or None
    except ValueError:
        return None
