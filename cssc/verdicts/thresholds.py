"""The probability from which a class takes an item, where a person has moved it."""

from collections.abc import Mapping, Sequence

import numpy as np

from cssc.support.arrays import UNLABELLED, Array, Indices

EVEN = 0.5
STEPS = (0.02, 0.05, 0.1, 0.2, 0.35, EVEN, 0.65, 0.8, 0.9, 0.95, 0.98)


def decided(
    predicted: Indices, chances: Array, classes: Sequence[str], thresholds: Mapping[str, float]
) -> Indices:
    """A class with a low threshold also takes the items that reach it, and one with a high
    threshold keeps only those. The chances have a last column for no named class.
    """
    limits = np.array(
        [*(thresholds.get(name, EVEN) for name in classes[: chances.shape[1] - 1]), EVEN]
    )
    reaches, rows = chances >= limits, np.arange(len(chances))
    allowed = chances * (reaches | (limits <= EVEN))
    is_let_go = ~reaches[rows, predicted] & (limits[predicted] > EVEN) & allowed.any(axis=1)
    taking = chances / limits * (reaches & (limits < EVEN))
    found = np.where(is_let_go, allowed.argmax(axis=1), predicted)
    found = np.where(taking.any(axis=1), taking.argmax(axis=1), found)
    return np.where(found == len(limits) - 1, UNLABELLED, found)
