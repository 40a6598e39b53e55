"""One scene must move alike at any frame rate, and `movement` must know its direction."""

import cv2
import numpy as np
import pytest
from skimage import data

from cssc.catalog.table import CLIP, Catalog, Item
from cssc.catalog.windows import cut
from cssc.descriptors import jolts, movement, stip
from cssc.descriptors.inputs import Motion
from cssc.features.context import before_and_after

GROUND, THING = data.gravel()[:96, :128] // 3, data.astronaut()[100:164:2, 190:254:2, 1]


def filmed(rate, left):
    """Two seconds, in which `left` gives the thing's place at each time."""
    times = np.arange(2 * rate + 1) / rate
    frames = [
        cv2.warpAffine(
            THING,
            np.array([[1, 0, left(t)], [0, 1, 30.0]]),
            (128, 96),
            GROUND.copy(),
            borderMode=cv2.BORDER_TRANSPARENT,
        )
        for t in times
    ]
    return Motion(np.stack(frames), times.tolist())


def gliding(t):
    return 10 + 30 * t


def swaying(t):
    return 40 + 8 * np.sin(9 * t)


@pytest.mark.parametrize("rate", [10, 15, 25, 30])
def test_the_flow_is_in_pixels_a_twenty_fifth_of_a_second(rate):
    motion = filmed(rate, gliding)
    assert len(motion) == len(motion.frames) == 51
    assert np.median(motion.flow(25)[38:54, 48:64, 0]) == pytest.approx(30 / 25, abs=0.15)


@pytest.mark.parametrize(
    "describe", [jolts.describe, movement.describe, lambda m: stip.describe(m).mean(axis=0)]
)
def test_the_rate_matters_less_than_the_manner(describe):
    slow, fast, other = (
        describe(filmed(*filming)) for filming in ((10, swaying), (30, swaying), (30, gliding))
    )
    assert np.linalg.norm(slow - fast) < 0.7 * np.linalg.norm(other - fast)


def test_movement_knows_coming_from_going_but_not_left_from_right():
    leaving = filmed(25, lambda t: 50 + 20 * t)
    mirrored, reversed_ = (
        Motion(leaving.frames[flip].copy()) for flip in (np.s_[..., ::-1], np.s_[::-1])
    )
    values, of_mirrored, of_reversed = map(movement.describe, (leaving, mirrored, reversed_))
    assert np.abs(values - of_mirrored).max() < 0.6
    assert values[11] > 1 > -1 > of_reversed[11]


def test_before_and_after_stay_within_a_recording():
    files = Catalog.of(Item(name, CLIP) for name in "ab")
    found = before_and_after(np.arange(10.0)[:, None], cut(files, 1, lambda _: (5, 5)))
    np.testing.assert_allclose(3 * found[3:6], [[3, 12], [6, 12], [15, 21]])
