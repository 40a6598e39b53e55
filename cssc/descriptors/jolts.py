"""How much of the motion goes to and fro, or against itself: as a rule, and at its worst."""

import numpy as np
from scipy.ndimage import uniform_filter

from cssc.descriptors.inputs import Floats, Motion

_NOISE = 0.25
"""Pixels a frame."""
_SURROUNDINGS = ((2, 1, 1), (5, 1, 1), (13, 1, 1), (1, 3, 3), (1, 5, 5))
"""In samples along t, y and x."""
_WORST = 0.995
_SCALE_OF_THE_WORST = 0.12


def describe(motion: Motion) -> Floats:
    """For each surroundings, the share of the speed that cancels out, and the most that does."""
    flow, values = motion.own_flow, []
    speed = np.hypot(*flow)
    weights = np.where(speed > _NOISE, speed, 0)
    weights /= weights.sum() + 1
    for size in _SURROUNDINGS:
        around = uniform_filter(speed, size)
        cancelled = np.maximum(around - np.hypot(*uniform_filter(flow, (1, *size))), 0)
        values.append(np.sqrt(np.vdot(weights, cancelled / (around + 1e-6))))
        values.append(_SCALE_OF_THE_WORST * np.log(np.quantile(cancelled, _WORST) + 0.02))
    return np.array(values, np.float32)
