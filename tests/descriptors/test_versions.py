"""Cached features are found by a descriptor's version, so its values may change only with it."""

from importlib import import_module

import numpy as np
import pytest
from skimage import data

from cssc.descriptors import DESCRIPTORS
from cssc.descriptors.inputs import Motion, Picture

PINNED = {
    ("phog", 1): [1, 15.824, 0.0825, 0.0585, 0.0499],
    ("sift", 1): [1336, 11.3033, 0.0974, 0.0187, 0.0356],
    ("covariance", 1): [1, -3.2326, -0.1351, -1.3808, -0.2275],
    ("lbp", 1): [1, 14.0704, 0.2577, 0.1313, -0.0131],
    ("stip", 2): [68, 10.5886, 0.0866, 0.2287, 0.0765],
    ("mosift", 2): [155, 12.3453, -0.3072, -0.0915, -0.0148],
    ("flow", 1): [1, 2.4153, 0.7543, -0.1047, 0.7854],
    ("jolts", 1): [1, 1.3806, -0.2968, 0.0692, 1.3413],
    ("movement", 1): [1, 1.5498, 0.1264, 0.6851, -1.5924],
    ("thumbnail", 2): [1, 22.6616, 0.2401, -0.0397, 0.5024],
}


def summary(name):
    """The number of rows, and four fixed projections of their mean."""
    if DESCRIPTORS[name].takes == "motion":
        frames = np.tile(data.camera()[100:196, 150:278], (24, 1, 1))
        for t, frame in enumerate(frames):
            left = 20 + 4 * abs(t % 16 - 8)
            frame[30:62, left : left + 32] = data.astronaut()[100:164:2, 190:254:2, 1]
        given = Motion(frames)
    else:
        given = Picture(data.astronaut()[:200, 150:400])
    values = np.atleast_2d(import_module(f"cssc.descriptors.{name}").describe(given))
    mean = values.mean(axis=0)
    waves = np.cos(np.outer([0, 1, 2.3, 0.37], np.arange(len(mean))))
    return [len(values), *(waves @ mean / np.linalg.norm(mean))]


@pytest.mark.parametrize(
    "name", [n for n, descriptor in DESCRIPTORS.items() if not descriptor.uses_encoder]
)
def test_values_are_those_of_their_version(name):
    expected = PINNED[name, DESCRIPTORS[name].version]
    np.testing.assert_allclose(summary(name), expected, rtol=0.002, atol=0.01)
