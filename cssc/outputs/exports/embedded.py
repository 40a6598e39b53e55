"""What a photo or clip says of itself, as XMP. The file is only read."""

import mmap
import os
import re
from contextlib import suppress
from pathlib import Path

import exiv2
from PIL import ExifTags, Image

from cssc.catalog.listing import kind_of
from cssc.catalog.table import CLIP
from cssc.media import images  # noqa: F401  It teaches Pillow to open HEIC.
from cssc.media.packets import open_video
from cssc.outputs.exports.keywords import FLAT
from cssc.outputs.exports.properties import parsed, set_texts, texts
from cssc.support.endings import is_raw
from cssc.support.errors import UnreadableError

_IPTC_KEYWORDS, _WINDOWS_KEYWORDS = "Iptc.Application2.Keywords", "Exif.Image.XPKeywords"
_IPTC_KEYWORD_BYTES = 64
# digiKam ignores these older fields once there is a sidecar. The first that is there counts.
_OLDER_FIELDS = {
    "Xmp.dc.title": ("Iptc.Application2.ObjectName",),
    "Xmp.dc.description": ("Iptc.Application2.Caption", "Exif.Image.ImageDescription"),
    "Xmp.dc.creator": ("Iptc.Application2.Byline", "Exif.Image.Artist"),
    "Xmp.dc.rights": ("Iptc.Application2.Copyright", "Exif.Image.Copyright"),
    "Xmp.photoshop.Headline": ("Iptc.Application2.Headline",),
    "Xmp.photoshop.Credit": ("Iptc.Application2.Credit",),
    "Xmp.iptc.Location": ("Iptc.Application2.SubLocation",),
    "Xmp.photoshop.City": ("Iptc.Application2.City",),
    "Xmp.photoshop.State": ("Iptc.Application2.ProvinceState",),
    "Xmp.photoshop.Country": ("Iptc.Application2.CountryName",),
}
_PACKET = re.compile(rb"<x:xmpmeta\b.*?</x:xmpmeta>", re.DOTALL)


def embedded_in(path: Path) -> exiv2.XmpData:
    """Keywords that are not in XMP join the flat list. Damaged metadata counts as none."""
    try:
        data, older = _of_clip(path) if kind_of(path.name) == CLIP else _of_photo(path)
    except (exiv2.Exiv2Error, UnreadableError, OSError, ValueError) as error:
        if cause := getattr(error, "errno", None):  # The disk's fault, not the file's.
            raise UnreadableError(f"{path} cannot be read: {os.strerror(cause)}") from error
        return exiv2.XmpData()
    for key, sources in _OLDER_FIELDS.items():
        found = (text for source in sources for text in older.get(source, ()) if text)
        if key not in data and (text := next(found, "")):
            with suppress(exiv2.Exiv2Error):  # It takes a leading `lang=` or `type=` for its own.
                data[key] = text
    flat = texts(data, FLAT.key)
    stunted = {form for keyword in flat for form in _as_iptc_holds(keyword)}
    others = [keyword for keyword in older.get(_IPTC_KEYWORDS, ()) if keyword not in stunted]
    others += [
        keyword.strip()
        for joined in older.get(_WINDOWS_KEYWORDS, ())
        for keyword in joined.split(";")
    ]
    set_texts(data, FLAT.key, FLAT.kind, [*flat, *filter(None, others)])
    return data


def _of_photo(path: Path) -> tuple[exiv2.XmpData, dict[str, list[str]]]:
    """Its XMP, and the texts of its IPTC and Exif fields by Exiv2's keys."""
    # Mapped, since Exiv2 opens only some names on Windows.
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if content[:3] == b"GIF":  # Exiv2 reads no metadata of these.
        return _from_packet(match[0] if (match := _PACKET.search(content)) else b""), {}
    if content[4:8] == b"ftyp" and not is_raw(path.name):
        return _of_heif(path)
    image = exiv2.ImageFactory.open(content)
    image.readMetadata()
    wanted = {_IPTC_KEYWORDS, _WINDOWS_KEYWORDS}.union(*_OLDER_FIELDS.values())
    older: dict[str, list[str]] = {}
    for fields in (image.iptcData(), image.exifData()):
        for datum in fields:
            if (key := datum.key()) in wanted:
                older.setdefault(key, []).append(_text(key, _bytes_of(datum)))
    return image.xmpData(), older


def _bytes_of(datum: exiv2.Metadatum) -> bytes:
    if datum.typeId() in (exiv2.TypeId.unsignedByte, exiv2.TypeId.undefined):
        return bytes(map(int, datum.toString().split()))
    return datum.toString().encode(errors="surrogateescape")


def _of_heif(path: Path) -> tuple[exiv2.XmpData, dict[str, list[str]]]:
    """Exiv2 finds nothing in the HEIC files that libheif writes."""
    with path.open("rb") as file, Image.open(file) as image:
        older = {}
        with suppress(Exception):  # Broken EXIF fails in many ways.
            for number, value in image.getexif().items():
                key = f"Exif.Image.{ExifTags.TAGS.get(number)}"
                if isinstance(value, str | bytes):  # Pillow decodes any text as Latin-1.
                    stored = value.encode("latin-1") if isinstance(value, str) else value
                    older[key] = [_text(key, stored)]
        return _from_packet(image.info.get("xmp") or b""), older


def _of_clip(path: Path) -> tuple[exiv2.XmpData, dict[str, list[str]]]:
    """QuickTime's keywords take the place of IPTC's."""
    with open_video(path, export_xmp="1") as packets:
        tags = {name.lower(): text for name, text in packets.tags.items()}
    listed = tags.get("com.apple.quicktime.keywords") or tags.get("keywords", "")
    keywords = [keyword.strip() for keyword in listed.split(",")]
    return _from_packet(tags.get("xmp", "").encode(errors="replace")), {_IPTC_KEYWORDS: keywords}


def _from_packet(packet: bytes) -> exiv2.XmpData:
    try:
        return parsed(packet.decode(errors="replace").rstrip("\0"))
    except exiv2.Exiv2Error:
        return exiv2.XmpData()


def _text(key: str, stored: bytes) -> str:
    """Few programs say which encoding they used, and hardly any other text is valid UTF-8."""
    try:
        text = stored.decode("utf-16-le" if key == _WINDOWS_KEYWORDS else "utf-8")
    except UnicodeError:
        text = stored.decode("cp1252", errors="replace")
    return text.partition("\0")[0].strip()


def _as_iptc_holds(keyword: str) -> set[str]:
    """Cut short, or with `?` for what its encoding lacks. Neither is a keyword of its own."""
    forms = (keyword.encode(encoding, "replace") for encoding in ("utf-8", "cp1252"))
    return {_text(_IPTC_KEYWORDS, form[:_IPTC_KEYWORD_BYTES]) for form in forms}
