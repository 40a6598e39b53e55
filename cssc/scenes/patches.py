"""What the solver is shown of each picture's patches: a record a picture, in a structured array."""

from collections.abc import Sequence

import numpy as np

from cssc.scenes.details import GRID, N_KINDS, WIDTH, kinds_from_bits
from cssc.support.arrays import Array

N_VALUES, N_SPOTS = 160, 12
_N_WORST = 3
_STEPS, _USUAL_RARITY = 127, 0.5
MARKS = np.dtype(
    [
        # Each patch's kind.
        ("places", "u1", GRID**2),
        # The rarest kinds, the rarest first: each along the scene's axes, and then its rarity.
        ("spots", "i1", (N_SPOTS, N_VALUES + 1)),
        # How many patches each has. All are 0 for a clip, whose class may lie in its motion,
        # and where a sorter has dropped the record.
        ("spot_sizes", "u1", N_SPOTS),
        ("amount", "<f4"),
        ("is_of_other_scene", "?"),
    ]
)
"""The part that depends on the scene."""
PATCHES_RECORD = np.dtype([*MARKS.descr, ("kinds", "u1", (N_KINDS, WIDTH // 4))])
"""With all the kinds, as the cache has them. Nothing was fitted to these, so distances between
them are the same for an example as for a picture that comes later."""


def marks_of(kinds: Array, rarities: Array, places: Array, amount: float, is_other: bool) -> Array:
    """From one picture's kinds along the scene's axes."""
    sizes = np.bincount(places, minlength=len(kinds)).clip(0, _N_WORST)
    rarest = np.lexsort([-rarities, sizes == 0])[:N_SPOTS]
    spots = np.column_stack([kinds[rarest], rarities[rarest] - _USUAL_RARITY]).clip(-1, 1)
    return np.array((places, np.rint(_STEPS * spots), sizes[rarest], amount, is_other), MARKS)


def with_kinds(marks: Array, packed: Sequence[bytes]) -> Array:
    """From each picture's packed details."""
    patches = np.empty(len(marks), PATCHES_RECORD)
    patches[list(MARKS.names or ())] = marks
    for kinds, content in zip(patches["kinds"], packed, strict=True):
        kinds[:] = np.frombuffer(content, np.uint8, kinds.size, 1).reshape(kinds.shape)
    return patches


def are_present(patches: Array) -> Array:
    return np.asarray(patches["spot_sizes"].any(axis=1))


def kinds_in(patches: Array) -> Array:
    """Shape (pictures, kinds, values)."""
    return kinds_from_bits(patches["kinds"]).reshape(len(patches), N_KINDS, WIDTH)


def spots_in(patches: Array) -> Array:
    """Shape (pictures, spots, values)."""
    return np.asarray(patches["spots"] * np.float32(1 / _STEPS))


def rarities_in(patches: Array) -> Array:
    """Shape (pictures, spots)."""
    return np.asarray(patches["spots"][..., -1] / _STEPS + _USUAL_RARITY)


def of_worst_patches(values: Array, sizes: Array) -> Array:
    """The mean over each picture's three highest patches, from a value and a size for each kind."""
    order = np.argsort(-values, axis=-1, kind="stable")
    counted = np.take_along_axis(sizes, order, -1).cumsum(axis=-1).clip(0, _N_WORST)
    shares = np.diff(counted, prepend=0) / _N_WORST
    return np.asarray(np.vecdot(shares, np.take_along_axis(values, order, -1)))
