"""Whether two previews may show one photo. They are too small to prove it."""

import cv2
import numpy as np

from cssc.support.arrays import Array

_SIDE = 64
_LEVELS = ((16, 15, 0.9), (32, 10, 0.93), (_SIDE, 5, 0.9))
"""A side, the steps of alignment at that size, and the correlation that they must reach."""
_EVENLY = np.full((3, 1), 1 / 3, np.float32)
_MAX_DISTORTION = 0.35
_SAME_DETAIL = 0.9
_MAX_LOCAL_CHANGE = 25
"""In grey levels of the first picture, averaged over a spot of a few pixels."""


def decoded_preview(jpeg: bytes, is_halved: bool = False) -> Array:
    flags = cv2.IMREAD_REDUCED_COLOR_2 if is_halved else cv2.IMREAD_COLOR
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), flags))


def sketch(picture: Array) -> Array:
    """Blurred brightness and colour on a 6 x 6 grid, which a light crop hardly changes."""
    small = _resized(picture, 18).astype(np.float32)
    grid = cv2.GaussianBlur(small, (0, 0), 1.5)[1::3, 1::3]
    brightness = grid @ _EVENLY
    return np.concatenate([brightness.ravel(), 2 * (grid - brightness)[..., ::2].ravel()])


def zoom_between(first: Array, second: Array) -> float | None:
    """By what share one is enlarged, if their detail agrees. A fixed camera's frames pass, too."""
    a, b = _grey(first), _grey(second)
    if (warp := _alignment(a, b)) is None or not _have_same_detail(a, _warped(b, warp)):
        return None
    return float(np.abs(warp.diagonal() - 1).max())


def is_retouched(old: Array, new: Array) -> bool:
    """They look alike, and nothing large has come or gone. A small animal passes for a blemish."""
    a, b = _grey(old), _grey(new)
    if (warp := _alignment(a, b)) is None:
        return False
    aligned = _warped(b, warp)
    return _have_same_detail(a, aligned) and _worst_change(a, aligned) < _MAX_LOCAL_CHANGE


def place_in(part: Array, whole: Array) -> Array | None:
    """The left, top, right and bottom of one picture in another, as shares of that one's sides."""
    if (warp := _alignment(_grey(part), _grey(whole))) is None:
        return None
    centre = warp @ [(_SIDE - 1) / 2, (_SIDE - 1) / 2, 1] + 0.5
    return np.concatenate(
        [centre / _SIDE - warp.diagonal() / 2, centre / _SIDE + warp.diagonal() / 2]
    )


def _warped(b: Array, warp: Array) -> Array:
    """b on a's pixels, with NaN where it has none."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(b, warp, (_SIDE, _SIDE), flags=flags, borderValue=np.nan)


def _have_same_detail(a: Array, aligned: Array) -> bool:
    detail = _detail(aligned)
    shared = np.isfinite(detail)
    x, y = _detail(a)[shared], detail[shared]
    return bool(shared.mean() > 0.3 and x @ y > _SAME_DETAIL * np.sqrt((x @ x) * (y @ y)))


def _worst_change(a: Array, aligned: Array) -> float:
    """What the best tone curve leaves, less what a slight shift makes of an edge."""
    a, aligned = (cv2.GaussianBlur(grey, (5, 5), 1) for grey in (a, aligned))
    shared = np.isfinite(aligned)
    powers = np.vander(aligned[shared] / 255, 4)
    toned = a.copy()
    toned[shared] = powers @ np.linalg.lstsq(powers, a[shared])[0]
    ranges = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5))) for grey in (a, toned))
    return float(np.max(np.abs(toned - a) - 0.6 * np.minimum(*ranges)))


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


def _grey(picture: Array) -> Array:
    small = _resized(picture, _SIDE).astype(np.float32)
    return small if small.ndim == 2 else cv2.transform(small, _EVENLY.T)


def _resized(picture: Array, side: int) -> Array:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
