"""A microscope's TIFF, whose pages or planes are channels, with a colour for each."""

import colorsys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import ExifTags, Image

from cssc.media.limits import shrink_factor

_MOST_UNDECLARED = 8
_MOST_GAIN = 16
"""Over that of the strongest channel, or a blank one's noise would drown the rest."""
_TWO_COLOURS = (1, 0, 1), (0, 1, 0)
_PAPER = 200


def channels_in(image: Image.Image, file: BinaryIO) -> list[int]:
    """The pages that are channels, in a file that Pillow has opened."""
    if len(image.getbands()) > 1 or image.mode == "1":
        return []
    is_document = _is_document(image)
    with suppress(ValueError), tifffile.TiffFile(file, offset=0) as tiff:
        return channel_pages(tiff, is_document)
    return []


def channel_pages(tiff: tifffile.TiffFile, is_document: bool = False) -> list[int]:
    """Of the first moment and the middle depth."""
    with suppress(ValueError, IndexError):
        series = tiff.series[0]
        axes = series.axes.removesuffix("YX")
        pages = np.arange(len(series)).reshape(series.shape[: len(axes)])
        if "C" in axes:
            places: dict[str, Any] = {"C": slice(None), "Z": pages.shape[axes.find("Z")] // 2}
            return list(pages[tuple(places.get(axis, 0) for axis in axes)].tolist())
        is_declared = tiff.is_imagej or tiff.is_ome or set(axes) - set("IQ")
        is_few = not is_declared and len(tiff.pages) <= _MOST_UNDECLARED
        if is_few and len({page.shape for page in tiff.pages}) == 1 and not is_document:
            return list(range(len(tiff.pages)))
    return []


def composite(planes: Iterable[Image.Image], side: int) -> Image.Image:
    """Shrunk. Each channel is stretched by itself, since their gains have nothing in common."""
    channels = [np.asarray(one.convert("F").reduce(shrink_factor(one, side))) for one in planes]
    values = np.nan_to_num(np.dstack(channels), posinf=0, neginf=0)
    low, high = np.percentile(values, [0.1, 99.9], axis=(0, 1))
    ranges = np.maximum(high - low, (high - low).max() / _MOST_GAIN or 1)
    hues = [colorsys.hsv_to_rgb(number / len(channels), 1, 1) for number in range(len(channels))]
    colours = np.array(_TWO_COLOURS if len(channels) == 2 else hues)
    mixed = ((values - low) / ranges).clip(0, 1) @ colours
    return Image.fromarray(np.rint(255 * mixed / max(mixed.max(), 1)).astype(np.uint8))


def _is_document(image: Image.Image) -> bool:
    is_numbered = ExifTags.Base.PageNumber in image.getexif()
    return image.mode == "L" and (is_numbered or np.median(np.asarray(image)) > _PAPER)
