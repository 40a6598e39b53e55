"""The TIFF files that Pillow cuts to 8 bits, scrambles or refuses, through tifffile."""

import struct
from typing import BinaryIO

import numpy as np
import tifffile
from PIL import ExifTags, Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from cssc.media.channels import channel_pages, composite
from cssc.media.depth import picture_of
from cssc.media.limits import require_within_limit
from cssc.support.arrays import Array

_MODES = {
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
}
_ALPHAS = {EXTRASAMPLE.ASSOCALPHA: "a", EXTRASAMPLE.UNASSALPHA: "A"}
_PILLOWS_GREYS = "uint8", "uint16", "int16", "int32", "float32"
_DAMAGE = tifffile.TiffFileError, ValueError, LookupError, TypeError, ArithmeticError, struct.error
"""What tifffile raises for tags that are missing or make no sense."""


def is_beyond_pillow(file: BinaryIO) -> bool:
    """From the header alone. Pillow keeps palettes, faxes, and whatever has 8 bits of colour."""
    try:
        with tifffile.TiffFile(file, offset=0) as tiff:
            page = tiff.pages.first
            if page.photometric not in _MODES or page.dtype is None or page.bitspersample < 8:
                return False
            if page.samplesperpixel == 1:
                return page.dtype.name not in _PILLOWS_GREYS
            return page.bitspersample > 8 or _mode_of(page) == "L"
    except _DAMAGE:
        return False


def read_tiff(file: BinaryIO, side: int) -> Image.Image:
    """The first page or all channels, as stored, with the orientation and the colour profile."""
    try:
        with tifffile.TiffFile(file, offset=0) as tiff:
            page = tiff.pages.first
            require_within_limit(page.size // min(page.samplesperpixel, 4))
            picture = _picture(tiff, side)
            picture.getexif()[ExifTags.Base.Orientation] = page.tags.valueof("Orientation", 1)
            picture.info["icc_profile"] = page.iccprofile
            return picture
    except _DAMAGE as error:
        raise ValueError(str(error)) from error


def _picture(tiff: tifffile.TiffFile, side: int) -> Image.Image:
    first = tiff.pages.first
    if first.samplesperpixel == 1 and len(pages := channel_pages(tiff)) > 1:
        planes = (_samples(tiff.pages[number].aspage()) for number in pages)
        return composite(map(picture_of, planes), side)
    samples, mode = _samples(first), _mode_of(first)
    if mode == "L" and first.samplesperpixel > 1:
        return composite(map(picture_of, np.split(samples, samples.shape[2], axis=2)), side)
    picture = picture_of(samples[..., : len(mode)], mode)
    return picture.convert(mode.upper()) if mode.endswith("a") else picture


def _samples(page: tifffile.TiffPage) -> Array:
    """Shape (height, width, samples), whether the file has a plane for each or interleaves them."""
    stored = page.asarray(squeeze=False, maxworkers=1)  # Planes, depth, height, width, samples.
    middle = stored[:, stored.shape[1] // 2]
    samples = middle[0] if len(middle) == 1 else np.moveaxis(middle[..., 0], 0, 2)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        grey = samples[..., 0]
        samples[..., 0] = ~grey if grey.dtype.kind == "u" else -grey
    return samples


def _mode_of(page: tifffile.TiffPage) -> str:
    """A further sample is opacity unless the file says that it is something else."""
    mode = _MODES[PHOTOMETRIC(page.photometric)]
    if page.samplesperpixel != len(mode) + 1 or mode == "CMYK":
        return mode
    return mode + (_ALPHAS.get(EXTRASAMPLE(page.extrasamples[0]), "") if page.extrasamples else "A")
