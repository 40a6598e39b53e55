"""Samples of any depth and type, as a picture that Pillow can hold."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cssc.support.arrays import Array

_SENSOR_BITS = 8, 10, 12, 14, 16
_JUDGED_SIDE, _ROWS_AT_ONCE = 1000, 256


def picture_of(samples: Array, mode: str = "") -> Image.Image:
    """From shape (height, width, samples). Without a mode, the number of samples tells it.

    Deep grey stays deep, since it is stretched once it has been shrunk.
    """
    mode = mode or ("L", "LA", "RGB", "RGBA")[samples.shape[2] - 1]
    if mode == "L" and samples.dtype != np.uint8:
        grey = samples[..., 0]
        return Image.fromarray(grey if grey.dtype == np.uint16 else grey.astype(np.float32))
    if samples.dtype != np.uint8:
        samples = _in_8_bits(samples, _whites(samples, mode))
    return Image.frombytes(mode, samples.shape[1::-1], np.ascontiguousarray(samples).data)


def _whites(samples: Array, mode: str) -> list[float]:
    """For each sample, the value that fills it. Colours share one, which keeps their hues."""
    step = max(min(samples.shape[:2]) // _JUDGED_SIDE, 1)
    judged = np.nan_to_num(samples[::step, ::step].astype(np.float32), posinf=0, neginf=0)
    is_float = samples.dtype.kind == "f"
    if mode == "CMYK":  # Little ink is a pale picture, not a dark one.
        return [1 if is_float else np.iinfo(samples.dtype).max + 1] * 4
    n_colours = len(mode.rstrip("Aa"))
    top = float(np.percentile(judged[..., :n_colours], 99.9))  # Sensors have hot pixels.
    tops = [top] * n_colours + [float(judged[..., -1].max())] * (len(mode) - n_colours)
    if is_float:
        return [1 if 0.25 < top <= 1 or top <= 0 else top for top in tops]
    return [next((2**bits for bits in _SENSOR_BITS if top < 2**bits), top) for top in tops]


def _in_8_bits(samples: Array, whites: list[float]) -> NDArray[np.uint8]:
    """In bands, since a large picture as floats would take gigabytes."""
    gains, result = 256 / np.array(whites, np.float32), np.empty(samples.shape, np.uint8)
    for row in range(0, len(samples), _ROWS_AT_ONCE):
        band = np.nan_to_num(samples[row : row + _ROWS_AT_ONCE].astype(np.float32))
        result[row : row + _ROWS_AT_ONCE] = band.clip(0, 255 / gains) * gains + 1e-3
    return result
