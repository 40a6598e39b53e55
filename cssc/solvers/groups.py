"""Which group of rows is worth most of a person's time: errors saved for each second."""

from dataclasses import dataclass

import numpy as np

from cssc.arrays import Array, Indices, Mask
from cssc.solvers.likeness import kernel
from cssc.solvers.questions import still_open
from cssc.solvers.supervision import Supervision

# What we assume that a person takes.
GROUP_SECONDS, TILE_SECONDS, CLICK_SECONDS, NAMING_SECONDS = 2.0, 0.25, 0.7, 2.0
SPILL, SHARPNESS = 0.7, 7.0
"""An answer removes this share of the doubt of a row just like it, and less by this kernel."""
DISCOVERY, PATIENCE = 3, 4
"""A new class settles more than its nearest rows: this is the factor. It falls to a quarter when
so many rows have been called other."""
NAMING_SIZE = 12
"""More examples of a new class add little, and are more often mixed."""
WORTH = 0.3
"""A tile is added while it saves this share of the group's errors a second."""
UNEXPLAINED = 0.3
"""The probability of no named class from which a row may join a group that has none."""
ALIKE = 0.5
"""The least cosine to its first row in a group that has no class."""
_POOL = 400
_N_CLASSES_TRIED = 5


@dataclass(frozen=True)
class _Group:
    state: int
    rows: Indices
    rate: float


def choose_group(
    embedded: Array, supervision: Supervision, beliefs: Array, size: int, askable: Mask
) -> tuple[int, Indices]:
    """A state, or -1 when nothing is left to ask, and the rows to check against it."""
    _, possible, undecided = still_open(supervision)
    runner_up = np.partition(np.pad(beliefs, ((0, 0), (1, 0))), -2, axis=1)[:, -2:-1]
    # The answer to "is it of this class?" saves an error only if it changes the decision.
    gains = (np.minimum(beliefs, runner_up) + 1e-6) * (possible & (undecided & askable)[:, None])
    totals = (gains[:, : supervision.n_classes] ** 2).sum(axis=0)
    groups = [
        _class_group(embedded, int(number), gains[:, number], beliefs[:, number], size)
        for number in np.argsort(-totals, kind="stable")[:_N_CLASSES_TRIED]
        if totals[number] > 0
    ]
    strange = beliefs[:, supervision.n_classes :].sum(axis=1) * (askable & ~supervision.known)
    if strange.max() > UNEXPLAINED:
        groups.append(_unmatched_group(embedded, supervision, strange, size))
    best = max(groups, key=lambda group: group.rate, default=_Group(-1, np.empty(0, np.intp), 0))
    return best.state, best.rows


def _class_group(embedded: Array, number: int, gains: Array, fits: Array, size: int) -> _Group:
    """Rows are added greedily, each for what it settles that the earlier ones do not.

    An answer teaches as far as it is in doubt itself, so a sure row settles few neighbours.
    """
    pool, stakes = _sample(gains)
    doubts, influence = gains[pool], _influence(embedded, pool, pool)
    # An unlikely tile costs less than a click, since "none" and a few ticks will do as well.
    seconds = TILE_SECONDS + 0.3 * CLICK_SECONDS * (1 - fits[pool])
    chosen: list[int] = []
    saved, spent = 0.0, GROUP_SECONDS
    while len(chosen) < min(size, len(pool)):
        savings = doubts * (influence @ (stakes / doubts))
        savings[chosen] = -1
        best = int((savings / seconds).argmax())
        if savings[best] / seconds[best] < WORTH * saved / spent:
            break
        chosen.append(best)
        saved, spent = saved + savings[best], spent + seconds[best]
        stakes *= 1 - influence[best]
    rows = pool[chosen]
    rate = saved / group_seconds(len(rows), fits[rows].sum())
    return _Group(number, rows[np.argsort(-fits[rows], kind="stable")], rate)


def _unmatched_group(
    embedded: Array, supervision: Supervision, strange: Array, size: int
) -> _Group:
    """The rows around the densest spot that no class explains, away from the answers."""
    known, candidates = np.flatnonzero(supervision.known), np.flatnonzero(strange > UNEXPLAINED)
    pool, stakes = _sample((strange > UNEXPLAINED) * strange**2)
    stakes *= DISCOVERY / (1 + len(supervision.others) / PATIENCE) ** 2
    examples = embedded[known[:: len(known) // _POOL + 1]]
    stakes *= 1 - kernel(embedded[pool], examples, SHARPNESS).max(axis=1, initial=0)
    centre = pool[(_influence(embedded, pool, pool) @ stakes).argmax()]
    cosines = (embedded @ embedded[centre])[candidates]
    cosines[candidates == centre] = np.inf
    nearest = np.argsort(-cosines, kind="stable")[: min(size, NAMING_SIZE)]
    rows = candidates[nearest[cosines[nearest] > ALIKE]]
    saved = stakes @ (1 - np.prod(1 - _influence(embedded, rows, pool), axis=0))
    seconds = group_seconds(len(rows), 0.8 * len(rows)) + NAMING_SECONDS
    return _Group(supervision.n_classes, rows, saved / seconds)


def group_seconds(n_tiles: int, n_fitting: float) -> float:
    """The person unticks what does not fit or, if quicker, clears all and ticks the rest."""
    clicks = min(n_tiles - n_fitting, n_fitting + 1)
    return GROUP_SECONDS + TILE_SECONDS * n_tiles + CLICK_SECONDS * clicks


def _influence(embedded: Array, asked: Indices, rows: Indices) -> Array:
    spill = SPILL * kernel(embedded[asked], embedded[rows], SHARPNESS)
    return np.where(asked[:, None] == rows, 1, spill)


def _sample(gains: Array) -> tuple[Indices, Array]:
    """Priority sampling: a bounded pool of rows, and weights by which it stands for them all."""
    rows = np.flatnonzero(gains > 0)
    if len(rows) <= _POOL:
        return rows, gains[rows].astype(np.float32)
    priorities = gains[rows] / (1 - np.random.default_rng(0).random(len(rows)))
    order = np.argpartition(-priorities, _POOL)
    pool = rows[order[:_POOL]]
    return pool, np.maximum(gains[pool], priorities[order[_POOL]]).astype(np.float32)
