"""Made-up DNG files, laid out as cameras do: a JPEG preview, and the mosaic behind it."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image

from cssc.support.arrays import Array

_IDENTITY = (1, 1, 0, 1, 0, 1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, 1, 1)


def write_dng(
    path: Path, rgb: Array, preview: Array | None = None, orientation: int = 1, time: str = ""
) -> Path:
    mosaic = rgb[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    about: list[Any] = [
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
        (50708, "s", 0, "Made up"),  # UniqueCameraModel
        (50721, "2i", 9, _IDENTITY),  # ColorMatrix1
        *[(36867, "s", 0, time)] * bool(time),  # DateTimeOriginal
    ]
    pattern: list[Any] = [
        (33421, "H", 2, (2, 2)),
        (33422, "B", 4, (0, 1, 1, 2)),
        (50717, "H", 1, 65535),
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    with tifffile.TiffWriter(path) as tiff:
        if preview is not None:
            Image.fromarray(preview).save(jpeg := io.BytesIO(), "JPEG", quality=90)
            tiff.write(
                iter([jpeg.getvalue()]),
                shape=preview.shape,
                dtype=np.uint8,
                photometric="rgb",
                compression="zlib",
                rowsperstrip=len(preview),
                subfiletype=1,
                subifds=1,
                extratags=about,
            )
        linear = (65535 * (mosaic / 255) ** 2.2).astype(np.uint16)
        tiff.write(linear, photometric="cfa", extratags=pattern + about * (preview is None))
    if preview is not None:  # tifffile writes no JPEG by itself.
        with tifffile.TiffFile(path, mode="r+") as written:
            written.pages.first.tags["Compression"].overwrite(7)
            written.pages.first.tags["PhotometricInterpretation"].overwrite(6)
    return path
