"""What a method is told in a trial. It depends only on the classes, the seed and the trial."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cssc.constraints import AnsweredPairs
from cssc.support.arrays import UNLABELLED, Indices, Mask

KEPT_OUT_SHARE = 0.2
_LABELS, _PAIRS, _KEPT_OUT, _MISTAKES, _RECORDINGS = range(5)
_CHUNK = 4096


@dataclass(frozen=True)
class Split(AnsweredPairs):
    labels: Indices
    """The true class, or -1 where it is hidden."""
    pairs: Indices
    same: Mask
    scored: Mask
    """The rows on which a method is judged."""


@dataclass(frozen=True)
class Trial:
    """More labels or pairs extend fewer, so the points of a curve differ only by what is added."""

    classes: Indices
    seed: int
    number: int
    recordings: Indices | None = None
    """A number for each row. Rows that share one give each other's class away."""

    @cached_property
    def taught(self) -> Mask:
        """The rows that may get labels and pairs: half of the recordings, with every class."""
        if self.recordings is None:
            return np.ones(len(self.classes), bool)
        turns = self._rng(_RECORDINGS).permutation(self.recordings.max() + 1)[self.recordings]
        chosen: list[int] = []
        for number in np.argsort(np.bincount(self.classes), kind="stable"):
            if (
                len(of_class := turns[self.classes == number])
                and not np.isin(of_class, chosen).any()
            ):
                chosen.append(of_class.min())
        rest = np.setdiff1d(turns, chosen)
        n_more = max((len(rest) - len(chosen)) // 2, 0)
        return np.isin(turns, [*chosen, *rest[:n_more]])

    def labelled(self, n_labels: int) -> Indices:
        """Random rows, at least one of each class."""
        order = self._shuffled()
        firsts = np.unique(self.classes[order], return_index=True)[1]
        return np.concatenate([order[firsts], np.delete(order, firsts)])[:n_labels]

    def labelled_per_class(self, count: int) -> Indices:
        order = self._shuffled()
        return np.concatenate(
            [order[self.classes[order] == c][:count] for c in np.unique(self.classes)]
        )

    def kept_out(self) -> Mask:
        """A fifth of the rows, to be in no pair."""
        n_rows = len(self.classes)
        return self._rng(_KEPT_OUT).permutation(n_rows) < KEPT_OUT_SHARE * n_rows

    def pairs(
        self, n_pairs: int, among: Mask | None = None, different_only: bool = False
    ) -> Indices:
        """Distinct random pairs of the allowed rows; all of them if there are no more."""
        rows = np.flatnonzero(self.taught if among is None else self.taught & among)
        sizes = np.bincount(self.classes[rows]) if different_only else np.ones(len(rows), int)
        n_pairs = min(n_pairs, (len(rows) ** 2 - int(sizes @ sizes)) // 2)
        rng, chunk, pairs = self._rng(_PAIRS), _CHUNK, np.empty((0, 2), np.intp)
        while len(pairs) < n_pairs:
            drawn = np.sort(rows[rng.integers(len(rows), size=(chunk, 2))], axis=1)
            first, second = (self.classes[drawn] if different_only else drawn).T
            pairs = np.concatenate([pairs, drawn[first != second]])
            pairs = pairs[np.sort(np.unique(pairs @ [len(self.classes), 1], return_index=True)[1])]
            chunk *= 2
        return pairs[:n_pairs]

    def split(self, labelled: Indices, pairs: Indices, error_rate: float = 0.0) -> Split:
        """The labels of these rows and the answers to these pairs, that share of them wrong."""
        labels = np.full(len(self.classes), UNLABELLED)
        labels[labelled] = self.classes[labelled]
        same = self.classes[pairs[:, 0]] == self.classes[pairs[:, 1]]
        same ^= self._rng(_MISTAKES).random(len(pairs)) < error_rate
        scored = labels == UNLABELLED if self.recordings is None else ~self.taught
        return Split(labels, pairs, same, scored)

    def _shuffled(self) -> Indices:
        order = self._rng(_LABELS).permutation(len(self.classes))
        return order[self.taught[order]]

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.number, purpose])
