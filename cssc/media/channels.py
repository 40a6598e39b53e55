"""A microscope's TIFF, whose pages are channels, as one picture in which each has its colour."""

import colorsys
import logging
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import ExifTags, Image

_MOST_UNDECLARED = 8
_MOST_GAIN = 16
"""Over that of the strongest channel, or a blank one's noise would drown the rest."""
_TWO_COLOURS = (1, 0, 1), (0, 1, 0)
_PAPER = 200

logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def channel_pages(image: Image.Image, file: BinaryIO) -> list[int]:
    """Of the first moment and the middle depth. None unless there are several."""
    if len(image.getbands()) > 1 or image.mode == "1":
        return []
    with suppress(ValueError, IndexError):
        file.seek(0)
        with tifffile.TiffFile(file) as tiff:
            series = tiff.series[0]
            axes = series.axes.removesuffix("YX")
            pages = np.arange(len(series)).reshape(series.shape[: len(axes)])
            if "C" in axes:
                places: dict[str, Any] = {"C": slice(None), "Z": pages.shape[axes.find("Z")] // 2}
                return list(pages[tuple(places.get(own, 0) for own in axes)].tolist())
            is_declared = tiff.is_imagej or tiff.is_ome or set(axes) - set("IQ")
            is_few = not is_declared and len(tiff.pages) <= _MOST_UNDECLARED
            if is_few and len({own.shape for own in tiff.pages}) == 1 and not _is_document(image):
                return list(range(len(tiff.pages)))
    return []


def composite(image: Image.Image, pages: list[int], factor: int) -> Image.Image:
    """Each channel is stretched by itself, since their gains have nothing in common."""
    channels = []
    for page in pages:
        image.seek(page)
        channels.append(np.asarray(image.convert("F").reduce(factor)))
    values = np.nan_to_num(np.dstack(channels), posinf=0, neginf=0)
    low, high = np.percentile(values, [0.1, 99.9], axis=(0, 1))
    ranges = np.maximum(high - low, (high - low).max() / _MOST_GAIN or 1)
    hues = [colorsys.hsv_to_rgb(number / len(pages), 1, 1) for number in range(len(pages))]
    colours = np.array(_TWO_COLOURS if len(pages) == 2 else hues)
    mixed = ((values - low) / ranges).clip(0, 1) @ colours
    return Image.fromarray(np.rint(255 * mixed / max(mixed.max(), 1)).astype(np.uint8))


def _is_document(image: Image.Image) -> bool:
    is_numbered = ExifTags.Base.PageNumber in image.getexif()
    return image.mode == "L" and (is_numbered or np.median(np.asarray(image)) > _PAPER)
