"""Whether a picture can be made from another by cropping, resizing and compressing it.

JPEG rounds each frequency of each 8 x 8 block to a step that the file states. A copy is therefore
within half a step of its original everywhere, and one block that is not makes it another photo.
"""

from collections.abc import Iterator
from typing import Literal

import cv2
import numpy as np
from PIL import Image
from scipy.fft import dct

from cssc.descriptors.copies import place_in
from cssc.support.arrays import Array

_COSINES = dct(np.eye(8, dtype=np.float32), axis=0, norm="ortho")
_TO_FREQUENCIES = np.kron(_COSINES, _COSINES).T
_IS_COARSE = np.maximum(*np.divmod(np.arange(64), 8)) < 4
"""The frequencies that all ways of resizing keep."""
_ROUNDING = 8
"""What whole grey levels and the conversion of colours may leave in a block."""
_SHARE_OF_DETAIL, _SHARE_IF_UNFILTERED = 0.1, 0.25
"""What resizing, and clipping at black and white, may change of a block's contrast."""
_MAX_TINT = 14
_STRIP = 256
_ALIGNING_SIDES = (160, 640)


def misfit(copy: Array, original: Array, steps: Array, original_steps: Array) -> float:
    """The mean difference in grey levels, or infinity if some place differs too much."""
    grey, source = (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in (copy, original))
    for box in _boxes(grey, source):
        if (box[2] - box[0], box[3] - box[1]) == grey.shape[::-1]:
            # Both may have been saved from a third. Resizing averages the original's errors away.
            ways, limits = (
                iter([(_cut(source, box), _SHARE_OF_DETAIL)]),
                (steps + original_steps) / 2,
            )
        else:
            ways, limits = (
                _resizings(source, box, grey.shape),
                np.where(_IS_COARSE, steps / 2, np.inf),
            )
        for remade, share in ways:
            if _is_explained(grey, remade, limits.astype(np.float32), share):
                if _tint(copy, original, box) > _MAX_TINT + steps[0] / 2:
                    return np.inf
                return float(cv2.absdiff(grey, remade).mean())
    return np.inf


def _boxes(copy: Array, original: Array) -> Iterator[Array]:
    """Where the copy may lie, in the original's pixels. It may show nothing beyond them."""
    size = np.tile(original.shape[::-1], 2)
    yield (whole := size * [0, 0, 1, 1])
    if (place := place_in(copy, original)) is None:
        return
    box = place * size
    for side in _ALIGNING_SIDES:
        box = _refined(box.clip(0, size), copy, original, side)
        if np.abs(box - whole).max() < 0.25:
            return
    slack = max(1, (box[2] - box[0]) / copy.shape[1])
    if np.abs(box - box.clip(0, size)).max() > slack:
        return
    box = box.clip(0, size)
    if np.abs(box[2:] - box[:2] - copy.shape[::-1]).max() < slack:  # Cropped only.
        corner = np.rint((box[:2] + box[2:] - copy.shape[::-1]) / 2)
        box = np.concatenate([corner, corner + copy.shape[::-1]]).clip(0, size)
    yield box


def _refined(box: Array, copy: Array, original: Array, side: int) -> Array:
    size = np.rint(np.array(copy.shape[::-1]) * min(side / max(copy.shape), 1)).astype(int)
    a = np.asarray(Image.fromarray(copy).resize(tuple(size), Image.Resampling.LANCZOS))
    b = np.asarray(
        Image.fromarray(original).resize(tuple(size), Image.Resampling.LANCZOS, tuple(box))
    )
    until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-5
    try:
        start = np.eye(2, 3, dtype=np.float32)
        warp = cv2.findTransformECC(a, b, start, cv2.MOTION_AFFINE, until, np.array([]), 3)[1]
    except cv2.error:  # It does not converge.
        return box
    centre, half = (warp @ [*(size - 1) / 2, 1] + 0.5) / size, warp.diagonal() / 2
    return np.asarray(
        box[:2] + np.array([centre - half, centre + half]) * (box[2:] - box[:2])
    ).ravel()


def _resizings(
    original: Array, box: Array, shape: tuple[int, ...]
) -> Iterator[tuple[Array, float]]:
    """Programs resize in ways that differ by more than a faint animal. Each has its share."""
    picture, size, how = Image.fromarray(original), (shape[1], shape[0]), Image.Resampling
    for method in (how.BICUBIC, how.LANCZOS, how.BILINEAR, how.BOX, how.NEAREST):
        share = _SHARE_IF_UNFILTERED if method == how.NEAREST else _SHARE_OF_DETAIL
        yield np.asarray(picture.resize(size, method, tuple(box))), share
    yield cv2.resize(_cut(original, box), size), _SHARE_OF_DETAIL


def _is_explained(copy: Array, remade: Array, limits: Array, share: float) -> bool:
    """A strip at a time, which saves memory and ends at the first difference."""
    for top in range(0, len(copy), _STRIP):
        seen, expected = (grey[top : top + _STRIP].astype(np.float32) for grey in (copy, remade))
        changes = np.abs(_blocks(seen - expected, "constant") @ _TO_FREQUENCIES)
        excess = np.maximum(changes - limits, 0)
        # The lesser, so that an animal does not excuse itself.
        detail = 8 * np.minimum(*(_blocks(strip, "edge").std(axis=1) for strip in (seen, expected)))
        if (np.linalg.norm(excess, axis=1) > _ROUNDING + share * detail).any():
            return False
    return True


def _blocks(grey: Array, filling: Literal["constant", "edge"]) -> Array:
    """A row a block."""
    padded = np.pad(grey, [(0, -side % 8) for side in grey.shape], filling)
    return padded.reshape(len(padded) // 8, 8, -1, 8).swapaxes(1, 2).reshape(-1, 64)


def _tint(copy: Array, original: Array, box: Array) -> float:
    """The largest change of a block's colour, which files keep less exactly than brightness."""
    grid = -(-copy.shape[1] // 8), -(-copy.shape[0] // 8)
    small = (
        cv2.resize(rgb, grid, interpolation=cv2.INTER_AREA) for rgb in (copy, _cut(original, box))
    )
    a, b = (cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)[..., 1:] for rgb in small)
    return float(cv2.absdiff(a, b).max())


def _cut(picture: Array, box: Array) -> Array:
    left, top, right, bottom = np.rint(box).astype(int)
    return picture[top:bottom, left:right]
