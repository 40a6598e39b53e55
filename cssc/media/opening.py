"""Which library opens a picture. Its content decides, and only Pillow is loaded beforehand."""

import logging
from collections.abc import Callable
from typing import BinaryIO

import pillow_heif
from PIL import Image

from cssc.media.depth import picture_of

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF", "JPEG2000", "PPM")
_JPEG_XL = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
_TIFF = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_DEEP_PNG = b"\x10\x02", b"\x10\x04", b"\x10\x06"
"""In a PNG's header: 16 bits of colour, of grey with opacity, or of colour with opacity."""

pillow_heif.register_heif_opener()
for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def open_image(file: BinaryIO, side: int) -> Image.Image:
    """As stored. Pillow reads only the header so far, and the other libraries all of it."""
    return (other_reader(file) or _by_pillow)(file, side)


def other_reader(file: BinaryIO) -> Callable[[BinaryIO, int], Image.Image] | None:
    """For a file that Pillow would refuse, or not show as it is. Only the header is read."""
    file.seek(0)
    start = file.read(26)
    if start.startswith(_JPEG_XL):
        return _jpeg_xl
    if start.startswith(b"\x89PNG") and start[24:] in _DEEP_PNG:
        return _deep_png
    if start.startswith(_TIFF):
        from cssc.media import tiff

        return tiff.read_tiff if tiff.is_beyond_pillow(file) else None
    return None


def _by_pillow(file: BinaryIO, _side: int) -> Image.Image:
    return Image.open(file, formats=_FORMATS)


def _jpeg_xl(file: BinaryIO, _side: int) -> Image.Image:
    from cssc.media.jpeg_xl import read_jpeg_xl

    file.seek(0)
    picture = read_jpeg_xl(file.read())
    picture.format = "JXL"
    return picture


def _deep_png(file: BinaryIO, side: int) -> Image.Image:
    """Pillow keeps only the upper 8 bits. It still checks the file, and reads its Exif."""
    import imagecodecs

    with _by_pillow(file, side) as stored:
        stored.load()
        file.seek(0)
        picture = picture_of(imagecodecs.png_decode(file.read()))
        picture.info = {key: said for key, said in stored.info.items() if key != "transparency"}
    return picture
