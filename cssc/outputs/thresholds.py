"""The probability from which a class takes an item, where a person has moved it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from cssc.arrays import UNLABELLED, Array, Indices
from cssc.files import OWN_FOLDER, read_json, write_json

THRESHOLDS = Path(OWN_FOLDER, "thresholds.json")
EVEN = 0.5
STEPS = (0.02, 0.05, 0.1, 0.2, 0.35, EVEN, 0.65, 0.8, 0.9, 0.95, 0.98)


def load_changes(folder: Path) -> list[tuple[str, float]]:
    """In their order, so that each can be undone."""
    changes = read_json(folder / THRESHOLDS, default={}).get("changes", [])
    return [(name, own) for name, own in changes if own in STEPS]


def save_changes(folder: Path, changes: Sequence[tuple[str, float]]) -> None:
    write_json(folder / THRESHOLDS, {"format": 1, "changes": changes})


def decided(
    named: Array, other: Array, classes: Sequence[str], thresholds: Mapping[str, float]
) -> Indices:
    """From the probabilities of the classes and of none. A threshold t weighs its class by
    (1 - t) / t, so against one rival the class wins from the probability t on.
    """
    own = np.array([thresholds.get(name, EVEN) for name in classes[: named.shape[1]]])
    weighted = named * (1 - own) / own
    return np.where(other > weighted.sum(axis=1), UNLABELLED, weighted.argmax(axis=1))
