"""What moves in a window of a recording: how much, where, and whether it comes or goes.

Sitting down and standing up differ only in such things, which no bag of words holds. None of the
values changes when the picture is turned or mirrored, so a few spans can teach them.
"""

import numpy as np

from cssc.descriptors.inputs import Floats, Motion

_NOISE = 0.1
"""Pixels a frame."""
_FAINT = 2
"""Motion of so little weight has no place or direction to speak of."""
_USUAL_SPREADS = np.array([1.7, 1.7, 1.7, 0.9, 1.7, 0.75, 0.2, 0.13, 0.2, 0.3, 0.13, 0.4, 0.1])
"""They bring the values to one scale."""


def describe(motion: Motion) -> Floats:
    flow = motion.own_flow
    speed = np.hypot(*flow)
    weights = np.maximum(speed - _NOISE, 0)
    totals = weights.sum(axis=(1, 2)) + 1e-6

    def each(values: Floats) -> Floats:
        """For each time, the mean over what moves."""
        return np.asarray((weights * values).sum(axis=(-2, -1)) / totals)

    def overall(by_time: Floats) -> Floats:
        return np.asarray(by_time @ totals / (totals.sum() + _FAINT))

    amounts = np.log(totals / speed[0].size + 0.003)
    half = max(len(amounts) // 2, 1)
    how_much = [
        *(amounts.mean(), amounts.max(), amounts.min()),
        np.log(overall(each(speed)) + 0.1),
        np.log(np.mean(speed > 0.25) + 0.003),
        amounts[-half:].mean() - amounts[:half].mean(),
    ]
    sides = (np.linspace(-1, 1, side) for side in speed.shape[:0:-1])
    places = np.array(np.meshgrid(*sides))[:, None]
    offsets, heading = places - each(places)[..., None, None], flow / (speed + 1e-6)
    from_middle, from_own_middle = (np.hypot(*vectors) + 1e-3 for vectors in (places, offsets))
    turning = (heading[0] * offsets[1] - heading[1] * offsets[0]) / from_own_middle
    where_and_whither = [
        overall(each(from_middle)),
        overall(each(from_own_middle)),
        overall(np.hypot(*each(heading))),  # As one body,
        np.hypot(*overall(each(heading))),  # and on one course.
        overall(each((heading * offsets).sum(axis=0) / from_own_middle)),  # It grows or nears.
        overall(each((heading * places).sum(axis=0) / from_middle)),  # It leaves the picture.
        overall(np.abs(each(turning))),
    ]
    return np.asarray(np.array([*how_much, *where_and_whither]) / _USUAL_SPREADS, np.float32)
