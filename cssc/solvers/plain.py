"""The plain class of a fixed scene, such as good or empty: it has no patch that its examples lack.

Published methods of this kind are PatchCore (Roth et al. 2022) and AnomalyDINO (Damm et al. 2025).
"""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cssc.scenes.details import GRID
from cssc.scenes.patches import are_present, kinds_in
from cssc.support.arrays import Array, Indices

_MOST_COMPARED, _N_NEAREST, _N_WORST = 32, 3, 4
_IN_PLACE = 0.5
"""The weight of "not found in the same place", against "found nowhere in an example"."""
_QUARTER = GRID**2 // 4
_ANOTHER_SCENE = 0.8
"""Even the best quarter of a picture's patches is so far away. In one scene it is about 0.5."""


class Gaps(NamedTuple):
    scores: Array
    """The logarithm of the squared distance of each picture's worst patches. NaN without any."""
    is_elsewhere: Array
    """Whether no example shows its scene."""


@dataclass(frozen=True)
class PlainExamples:
    patches: Array
    groups: Indices

    def gaps(self, patches: Array, groups: Indices | None = None) -> Gaps:
        """Fitted rows come with their groups, and are not compared within them."""
        scores, is_elsewhere = np.full(len(patches), np.nan), np.zeros(len(patches), bool)
        places, examples = self.patches["places"].T, np.arange(len(self.groups))
        # One at a time, so that none is rounded differently beside others.
        for row in np.flatnonzero(are_present(patches)):
            others = examples if groups is None else examples[self.groups != groups[row]]
            if not len(others):
                continue
            kinds, kind_at = kinds_in(patches[row : row + 1])[0], patches["places"][row]
            squares = kinds @ self._doubled + self._squares + np.vecdot(kinds, kinds)[:, None]
            squares = squares.reshape(len(kinds), -1, len(examples))
            anywhere = squares.min(axis=1)[:, others]
            in_place = squares[kind_at[:, None], places[:, others], others]
            changes = _of_the_nearest(anywhere)[kind_at] + _IN_PLACE * _of_the_nearest(in_place)
            scores[row] = np.log(max(np.sort(changes)[-_N_WORST:].mean(), 1e-6))
            is_elsewhere[row] = np.sort(anywhere.min(axis=1)[kind_at])[_QUARTER] > _ANOTHER_SCENE
        return Gaps(scores, is_elsewhere)

    @cached_property
    def _doubled(self) -> Array:
        """A column for each kind of each example, and the examples change fastest."""
        kinds = kinds_in(self.patches).transpose(2, 1, 0)
        return np.asarray(-2 * kinds.reshape(len(kinds), -1))

    @cached_property
    def _squares(self) -> Array:
        return np.asarray(np.einsum("vk,vk->k", self._doubled, self._doubled) / 4)


class PlainComparisons:
    """Of the fitted rows. The last are kept, since most answers leave the compared examples."""

    def __init__(self, patches: Array) -> None:
        self._patches = patches
        self._last: tuple[bytes, PlainExamples, Gaps] | None = None

    def distinct(self, examples: Indices) -> Indices:
        """Without copies, and in an order that depends on the pictures alone."""
        checksums = [zlib.crc32(self._patches["kinds"][row]) for row in examples]
        return np.asarray(examples[np.unique(checksums, return_index=True)[1]])

    def with_examples(self, examples: Indices, groups: Indices) -> tuple[PlainExamples, Gaps]:
        compared = examples[:_MOST_COMPARED]
        firsts = np.unique(groups, return_index=True, return_inverse=True)
        groups = np.where(np.isin(groups, groups[compared]), firsts[1][firsts[2]], -1)
        key = compared.tobytes() + groups.tobytes()
        if not self._last or self._last[0] != key:
            plain = PlainExamples(self._patches[compared], groups[compared])
            self._last = key, plain, plain.gaps(self._patches, groups)
        return self._last[1:]


def _of_the_nearest(distances: Array) -> Array:
    """The mean over a few examples, so that one with a flaw does not excuse that flaw."""
    return np.asarray(np.sort(distances, axis=1)[:, :_N_NEAREST].mean(axis=1))
