"""Whether two small pictures are one photo, resized, recompressed or lightly cropped."""

import cv2
import numpy as np

from cssc.arrays import Array

_SIDE = 64
_LEVELS = ((16, 15, 0.9), (32, 10, 0.93), (_SIDE, 5, 0.9))
"""A side, the steps of alignment at that size, and the correlation that they must reach."""
_MAX_DISTORTION = 0.35
_SAME_DETAIL = 0.9


def sketch(picture: Array) -> Array:
    """Blurred brightness and colour on a 6 x 6 grid, which a light crop hardly changes."""
    small = _resized(picture, 18).astype(np.float32)
    grid = cv2.GaussianBlur(small, (0, 0), 1.5)[1::3, 1::3]
    brightness = grid.mean(axis=2, keepdims=True)
    return np.concatenate([brightness.ravel(), 2 * (grid - brightness)[..., ::2].ravel()])


def is_copy(first: Array, second: Array) -> bool:
    """Once aligned, their fine detail must agree: that of two like subjects does not."""
    a, b = (_resized(p, _SIDE).mean(axis=2, dtype=np.float32) for p in (first, second))
    if (warp := _alignment(a, b)) is None:
        return False
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    aligned = _detail(cv2.warpAffine(b, warp, (_SIDE, _SIDE), flags=flags, borderValue=np.nan))
    shared = np.isfinite(aligned)
    x, y = _detail(a)[shared], aligned[shared]
    return bool(shared.mean() > 0.3 and x @ y > _SAME_DETAIL * np.sqrt((x @ x) * (y @ y)))


def _alignment(a: Array, b: Array) -> Array | None:
    """The affine map from a's pixels to b's (Evangelidis and Psarakis 2008), coarse to fine."""
    warp: Array = np.eye(2, 3, dtype=np.float32)
    earlier_side = _LEVELS[0][0]
    for side, n_steps, needed in _LEVELS:
        # Only a's middle is looked for, since b may lack the rest.
        margin, stretch = side // 8, warp[:, :2].sum(axis=1)
        corner = (warp[:, 2] + (1 - stretch) / 2) * side / earlier_side
        warp[:, 2] = corner - (1 - stretch) / 2 + margin * stretch
        middle = _resized(a, side)[margin:-margin, margin:-margin]
        until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, n_steps, 3e-4
        try:
            fit, warp = cv2.findTransformECC(
                middle, _resized(b, side), warp, cv2.MOTION_AFFINE, until, np.array([]), 3
            )
        except cv2.error:  # It does not converge.
            return None
        if fit < needed:
            return None
        warp[:, 2] -= margin * warp[:, :2].sum(axis=1)
        earlier_side = side
    return warp if np.abs(warp[:, :2] - np.eye(2)).max() < _MAX_DISTORTION else None


def _detail(grey: Array) -> Array:
    return cv2.GaussianBlur(grey, (5, 5), 0.8) - cv2.GaussianBlur(grey, (7, 7), 1.6)


def _resized(picture: Array, side: int) -> Array:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
