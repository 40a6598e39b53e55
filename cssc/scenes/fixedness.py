"""Whether a sample of pictures comes from fixed cameras."""

from collections.abc import Sequence

import numpy as np

from cssc.scenes.details import Details
from cssc.support.arrays import Array, Indices

FEWEST = 6
_LONGEST_BURST = 7
_ALIKE_AS_A_WHOLE, _ALIKE_IN_PLACE = 0.75, 0.64
"""Cosines. Fixed scenes have more than .77 and .67; objects, shelves and sport lack one."""
_STEADY = 0.85
"""The same for a clip's first and last still. A camera that follows the play has about .65."""
_BLANK = 0.65
"""The mean cosine among one picture's patches. Only very even surfaces have as much."""


def may_be_fixed(class_tokens: Array, shares: Array | None = None, least: float = 0.5) -> bool:
    """The part of the test that needs no details. `shares` say how much each picture counts."""
    if len(class_tokens) < FEWEST:
        return False
    are_alike = _companions(class_tokens)[1] > _ALIKE_AS_A_WHOLE
    return bool(np.average(are_alike, weights=shares) > least)


def is_fixed(
    class_tokens: Array,
    pictures: Sequence[Details],
    shares: Array | None = None,
    least: float = 0.5,
    by_nearest: bool = False,
) -> bool:
    """Over the `least` share of the pictures must have a companion that shows the same thing in
    most places, and most clips must hold still.

    `by_nearest` is for a small sample, which has few frames of each of many cameras.
    """
    if len(class_tokens) < FEWEST:
        return False
    companions, cosines = _companions(class_tokens, by_nearest)
    pairs = zip(pictures, map(pictures.__getitem__, companions), strict=True)
    in_place = [np.median((a.kinds @ b.kinds.T)[a.middle, b.middle]) for a, b in pairs]
    steady = [np.median((a.kinds @ a.kinds.T)[a.places[0], a.places[-1]]) for a in pictures]
    passes = np.greater(
        np.array([cosines, in_place, steady]), [[_ALIKE_AS_A_WHOLE], [_ALIKE_IN_PLACE], [_STEADY]]
    )
    return bool((np.average(passes, axis=1, weights=shares) > (least, least, 0.5)).all())


def is_blank(picture: Details) -> bool:
    """Whether its patches are all about alike, as in a white or a black one."""
    return bool(
        picture.mean @ picture.mean > _BLANK * np.vecdot(picture.kinds, picture.kinds).mean()
    )


def _companions(class_tokens: Array, nearest: bool = False) -> tuple[Indices, Array]:
    """For each picture a near one and its cosine. The very nearest may be of its own burst."""
    rows = class_tokens / np.linalg.norm(class_tokens, axis=1, keepdims=True)
    cosines, rank = rows @ rows.T, np.clip(len(rows) // 10, 2, _LONGEST_BURST)
    companions = np.argsort(-cosines, axis=1, kind="stable")[:, 1 if nearest else rank]
    return companions, cosines[np.arange(len(rows)), companions]
