"""Which pictures show their scene and nothing else, found without any label."""

import numpy as np

from cssc.scenes.details import gaps_between
from cssc.support.arrays import Array, Indices

_FEWEST, _MOST, _N_WORST = 24, 128, 3
_WORTH = 4
"""A further background must gain as much as so many typical pictures still lack."""
_KEPT = 0.6


def choose_backgrounds(kinds: Array) -> Indices:
    """From each picture's kinds, shape (pictures, kinds, values).

    All that an empty frame shows is also in every other frame of its scene, and that does not hold
    the other way round. So they are the few pictures that are best contained in all the others.
    """
    missing = _missing(kinds)
    lacking = np.full(len(kinds), np.quantile(missing[np.isfinite(missing)], 0.9))
    chosen: list[int] = []
    while len(chosen) < min(_MOST, max(len(kinds) // 2, 2)):
        gains = np.maximum(lacking - missing, 0).sum(axis=1)
        gains[chosen] = -1
        if len(chosen) >= _FEWEST and gains.max() <= _WORTH * np.median(lacking):
            break
        chosen.append(int(gains.argmax()))
        lacking = np.minimum(lacking, missing[chosen[-1]])
    # One that is another and something more would hide a defect that many pictures share.
    among = missing[np.ix_(chosen, chosen)]
    np.fill_diagonal(among, 0)
    surplus = (among - 2 * among.T).max(axis=1)
    return np.array(chosen)[np.argsort(surplus, kind="stable")[: round(_KEPT * len(chosen))]]


def _missing(kinds: Array) -> Array:
    """How far the row's picture has kinds that the column's picture lacks."""
    missing = np.empty((len(kinds), len(kinds)), np.float32)
    for column, of_picture in enumerate(kinds):
        nearest = gaps_between(of_picture, kinds).min(axis=2)
        missing[:, column] = np.sort(nearest, axis=1)[:, -_N_WORST:].mean(axis=1)
    np.fill_diagonal(missing, np.inf)
    return missing
