"""Which group of rows is worth most of a person's time: errors saved for each second."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cssc.solvers.likeness import kernel
from cssc.solvers.questions import Doubts
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask

# What we assume that a person takes.
GROUP_SECONDS, TILE_SECONDS, CLICK_SECONDS, NAMING_SECONDS = 2.0, 0.25, 0.7, 2.0
_POOL = 400
_N_CLASSES_TRIED = 5


@dataclass(frozen=True)
class _Candidate:
    state: int
    rows: Indices
    rate: float


class Stakes(NamedTuple):
    """What a fit leaves open about each row."""

    gains: Array
    """For each class or tag, the errors that an answer about it would save."""
    fits: Array
    """Its probability."""
    strange: Array
    """The probability that a row without an answer has none."""
    known: Mask
    n_others: int

    @classmethod
    def of(cls, doubts: Doubts) -> "Stakes":
        supervision = doubts.supervision
        named, other = np.hsplit(doubts.beliefs, [supervision.n_classes])
        # The answer to "is it of this class?" saves an error only if it changes the decision.
        gains = np.minimum(named, doubts.runner_up[:, None]) + 1e-6
        gains *= doubts.possible[:, : supervision.n_classes]
        gains[~doubts.undecided] = 0
        strange = other.sum(axis=1) * ~supervision.known
        return cls(gains, named, strange, supervision.known, len(supervision.others))


class GroupChooser:
    """It keeps what one fit's groups share, since a page asks for several."""

    def __init__(self, embedded: Array, stakes: Stakes, tuning: Tuning) -> None:
        self._embedded, self._tuning = embedded, tuning
        gains, self._beliefs, self._strange, self._known, self._n_others = stakes
        self._gains = np.ascontiguousarray(gains.T, np.float32)
        self._squared_gains = self._gains**2
        self._luck = 1 / (1 - np.random.default_rng(0).random(len(gains), np.float32))

    def choose(self, size: int, askable: Mask) -> tuple[int, Indices]:
        """A class, or -1 for rows that match none, and the rows to check against it."""
        totals = self._squared_gains @ askable.astype(np.float32)
        groups = [
            self._class_group(int(number), size, askable)
            for number in np.argsort(-totals, kind="stable")[:_N_CLASSES_TRIED]
            if totals[number] > 0
        ]
        if (unexplained := askable & (self._strange > self._tuning.unexplained)).any():
            groups.append(self._unmatched_group(size, unexplained))
        nothing = _Candidate(UNLABELLED, np.empty(0, np.intp), 0)
        best = max(groups, key=lambda group: group.rate, default=nothing)
        return best.state, best.rows

    def _class_group(self, number: int, size: int, askable: Mask) -> _Candidate:
        """Rows are added greedily, each for what it settles that the earlier ones do not.

        An answer teaches as far as it is in doubt itself, so a sure row settles few neighbours.
        """
        pool, stakes = self._sample(self._gains[number] * askable)
        doubts, fits = self._gains[number, pool], self._beliefs[pool, number]
        influence = self._influence(pool)
        seconds = TILE_SECONDS + self._tuning.unlikely_tile_clicks * CLICK_SECONDS * (1 - fits)
        tiles: list[int] = []
        saved, spent = 0.0, GROUP_SECONDS
        while len(tiles) < min(size, len(pool)):
            savings = doubts * (influence @ (stakes / doubts))
            savings[tiles] = -1
            best = int((savings / seconds).argmax())
            if savings[best] / seconds[best] < self._tuning.tile_worth * saved / spent:
                break
            tiles.append(best)
            saved, spent = saved + savings[best], spent + seconds[best]
            stakes *= 1 - influence[best]
        rate = saved / group_seconds(len(tiles), fits[tiles].sum())
        return _Candidate(number, pool[tiles][np.argsort(-fits[tiles], kind="stable")], rate)

    def _unmatched_group(self, size: int, unexplained: Mask) -> _Candidate:
        """The rows around the densest spot that no class explains, away from the answers."""
        embedded, tuning = self._embedded, self._tuning
        known, candidates = np.flatnonzero(self._known), np.flatnonzero(unexplained)
        pool, stakes = self._sample(unexplained * self._strange**2)
        stakes *= tuning.discovery / (1 + self._n_others / tuning.patience) ** 2
        examples = embedded[known[:: len(known) // _POOL + 1]]
        stakes *= 1 - kernel(embedded[pool], examples, tuning.spill_sharpness).max(1, initial=0)
        centre = pool[(self._influence(pool) @ stakes).argmax()]
        cosines = (embedded @ embedded[centre])[candidates]
        cosines[candidates == centre] = np.inf
        alike = np.flatnonzero(cosines > tuning.naming_cosine)
        nearest = alike[np.argsort(-cosines[alike], kind="stable")]
        rows = candidates[nearest[: min(size, tuning.naming_size)]]
        spill = tuning.spill * kernel(embedded[rows], embedded[pool], tuning.spill_sharpness)
        saved = stakes @ (1 - np.prod(np.where(rows[:, None] == pool, 0, 1 - spill), axis=0))
        seconds = group_seconds(len(rows), tuning.naming_purity * len(rows)) + NAMING_SECONDS
        return _Candidate(UNLABELLED, rows, saved / seconds)

    def _influence(self, pool: Indices) -> Array:
        """The share of each row's doubt that an answer about each other row removes."""
        embedded = self._embedded[pool]
        influence = kernel(embedded, embedded, self._tuning.spill_sharpness)
        influence *= self._tuning.spill
        np.fill_diagonal(influence, 1)
        return influence

    def _sample(self, gains: Array) -> tuple[Indices, Array]:
        """Priority sampling: a bounded pool of rows, and weights by which it stands for all."""
        priorities = gains * self._luck
        least = np.partition(priorities, -_POOL)[-_POOL] if len(gains) > _POOL else 0
        pool = np.flatnonzero((priorities >= least) & (gains > 0))
        return pool, np.maximum(gains[pool], least).astype(np.float32)


def group_seconds(n_tiles: int, n_fitting: float) -> float:
    """The person unticks what does not fit or, if quicker, clears all and ticks the rest."""
    clicks = min(n_tiles - n_fitting, n_fitting + 1)
    return GROUP_SECONDS + TILE_SECONDS * n_tiles + CLICK_SECONDS * clicks
