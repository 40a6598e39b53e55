"""Image files to upright 8-bit RGB arrays."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, TiffImagePlugin, UnidentifiedImageError

from cssc.media.ground import ground_for
from cssc.media.limits import MAX_MEGAPIXELS, shrink_factor
from cssc.media.opening import open_image, other_reader
from cssc.support.endings import is_raw
from cssc.support.errors import UnreadableError

Pixels = NDArray[np.uint8]

SIDE = 256
MAX_MISSING = 0.1
"""The share of a JPEG or a clip that may be cut off."""
_DAMAGE = OSError, ValueError, SyntaxError, EOFError, RuntimeError
_BRIGHT, _MOST_GAIN = 150, 4
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

warnings.filterwarnings("ignore", module=r"PIL\.")


def read_image(path: Path, side: int = SIDE, mends: bool = True) -> Pixels:
    """The first frame as a viewer shows it, shape (height, width, 3).

    A large picture is shrunk by a whole factor that keeps its shorter side at least `side`
    (less for a panorama). JPEG does most of that inside the decoder. A JPEG that lacks
    a little of its end is read, if it `mends`.
    """
    try:
        if is_raw(path.name):
            return _decode_raw(path, side)
        # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles a turned one.
        with path.open("rb") as file:
            try:
                return _decode(file, side)
            except UnidentifiedImageError as error:
                raise UnreadableError("not an image, or its header is damaged") from error
            except OSError as error:
                if (
                    error.errno
                    or not mends
                    or (mended := _decode_unfinished_jpeg(file, side)) is None
                ):
                    raise
                return mended
    except Image.DecompressionBombError as error:
        raise UnreadableError(f"larger than the limit of {MAX_MEGAPIXELS} megapixels") from error
    except _DAMAGE as error:
        if getattr(error, "errno", None):  # The disk's fault, not the picture's.
            raise
        raise UnreadableError(f"damaged image: {str(error).strip()}") from error


def pixels_of(image: Image.Image, side: int = SIDE) -> Pixels:
    """The same for an image that a caller has opened, which is left as it is."""
    return _upright(_to_rgb(image, shrink_factor(image, side)), image)


def _decode(file: BinaryIO, side: int) -> Pixels:
    with open_image(file, side) as stored:
        if len(pages := channels_of(stored, file)) > 1:
            from cssc.media.channels import composite

            return _upright(composite(_at(stored, pages), side), stored)
        return _upright(_shrunk(stored, side), stored)


def pillow_misreads(file: BinaryIO) -> bool:
    """Whether Pillow alone refuses the file or gives another picture. Few files are decoded."""
    if not other_reader(file):
        return False
    try:
        with Image.open(file) as stored:
            return not np.array_equal(_upright(_shrunk(stored, SIDE), stored), _decode(file, SIDE))
    except _DAMAGE as error:
        if getattr(error, "errno", None):
            raise
        return True


def _upright(image: Image.Image, stored: Image.Image) -> Pixels:
    turn = _UPRIGHT.get(orientation(stored))
    return np.asarray(image if turn is None else image.transpose(turn))


def _at(stored: Image.Image, pages: list[int]) -> Iterator[Image.Image]:
    for page in pages:
        stored.seek(page)
        yield stored


def _decode_raw(path: Path, side: int) -> Pixels:
    from cssc.media.raw import open_raw  # Other folders need no LibRaw.

    stored, quarter_turns = open_raw(path, side)
    return np.ascontiguousarray(np.rot90(np.asarray(_shrunk(stored, side)), quarter_turns))


def _shrunk(stored: Image.Image, side: int) -> Image.Image:
    factor = shrink_factor(stored, side)
    stored.draft(None, (max(stored.width // factor, 1), max(stored.height // factor, 1)))
    stored.load()
    return _to_rgb(stored, shrink_factor(stored, side))


def channels_of(stored: Image.Image, file: BinaryIO) -> list[int]:
    """The pages of a microscope's TIFF."""
    if not isinstance(stored, TiffImagePlugin.TiffImageFile) or not stored.is_animated:
        return []
    from cssc.media.channels import channels_in  # Slow to import.

    return channels_in(stored, file)


def _decode_unfinished_jpeg(file: BinaryIO, side: int) -> Pixels | None:
    """With an end marker added, the decoder paints what is missing in middle grey."""
    file.seek(0)
    if (start := file.read(2)) != b"\xff\xd8":
        return None
    pixels = _decode(io.BytesIO(start + file.read() + b"\xff\xd9"), side)
    grey = (pixels == 128).all(axis=2)
    missing = max(grey.all(axis=0).mean(), grey.all(axis=1).mean())
    return pixels if missing <= MAX_MISSING else None


def orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken EXIF fails in many ways, and none of them spoils the pixels.
        return 1


def _to_rgb(image: Image.Image, factor: int) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        return _deep_grey(image, factor).convert("RGB")
    if image.has_transparency_data:
        small = image.convert("RGBA").reduce(factor)
        ground = Image.new("RGBA", small.size, ground_for(small))
        return Image.alpha_composite(ground, small).convert("RGB")
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    small = image.reduce(factor) if factor > 1 else image
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        with contextlib.suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            small = (
                ImageCms.profileToProfile(small, io.BytesIO(profile), srgb, outputMode="RGB")
                or small
            )
    return small if small.mode == "RGB" else small.convert("RGB")


def _deep_grey(image: Image.Image, factor: int) -> Image.Image:
    """32-bit data is stretched over its own range, and so is 16-bit that uses little of it."""
    values = np.nan_to_num(np.asarray(image.convert("F").reduce(factor)), posinf=0, neginf=0)
    low, high = values.min(), values.max()
    if image.mode.startswith("I;16"):
        low, high = np.percentile(values, [0.1, 99.9])  # Sensors have dead and hot pixels.
        if not 0 < high - low < 2**14:
            low, high = 0, 65535
    scaled = (values - low) * (255 / ((high - low) or 1))
    return Image.fromarray(np.rint(scaled).clip(0, 255).astype(np.uint8))


def brightened(pixels: Pixels) -> Pixels:
    """For showing a close-up of a night frame, in which a person would see nothing."""
    gain = min(_BRIGHT / max(float(np.quantile(pixels, 0.99)), 1), _MOST_GAIN)
    return pixels if gain <= 1 else np.minimum(pixels * gain, 255).astype(np.uint8)
