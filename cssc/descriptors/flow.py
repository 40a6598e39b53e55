"""The manner of the motion, whatever it is that moves: how steady, how even and how fast.

Visual words need many labels before they tell such things apart from the scene.
"""

import numpy as np
from scipy.ndimage import uniform_filter

from cssc.descriptors.inputs import Floats, Motion

N_VALUES = 9
_NOISE = 0.25
"""Pixels a frame."""
_SURROUNDINGS = ((2, 1, 1), (5, 1, 1), (13, 1, 1), (1, 5, 5), (1, 13, 13))
"""In samples along t, y and x."""


def describe(motion: Motion) -> Floats:
    """What is left once the camera's pan is taken out, weighted by its energy.

    For each surroundings, the share of the speed that cancels out in it; the share that is
    vertical; then how much of the picture exceeds three speeds.
    """
    if motion.is_still:
        return np.zeros(N_VALUES, np.float32)
    flow = motion.own_flow
    speed = np.hypot(*flow)
    energy = np.where(speed > _NOISE, speed**2, 0)
    weights = energy / (energy.sum() + 1)
    shares = [
        1 - np.hypot(*uniform_filter(flow, (1, *size))) / (uniform_filter(speed, size) + 1e-6)
        for size in _SURROUNDINGS
    ]
    shares.append(np.abs(flow[1]) / (speed + 1e-6))
    manner = [np.sqrt(max(np.vdot(weights, share), 0)) for share in shares]
    extent = [0.5 * np.mean(speed > limit) ** 0.25 for limit in (0.25, 1, 4)]
    return np.array([*manner, *extent], np.float32)
