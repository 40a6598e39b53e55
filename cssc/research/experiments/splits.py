"""What a method is told in a trial. It depends only on the classes, the seed and the trial."""

from dataclasses import dataclass

import numpy as np

from cssc.arrays import UNLABELLED, Indices, Mask
from cssc.constraints import AnsweredPairs

KEPT_OUT_SHARE = 0.2
_LABELS, _PAIRS, _KEPT_OUT, _MISTAKES = range(4)
_CHUNK = 4096


@dataclass(frozen=True)
class Split(AnsweredPairs):
    labels: Indices
    """The true class, or -1 where it is hidden."""
    pairs: Indices
    same: Mask


@dataclass(frozen=True)
class Trial:
    """More labels or pairs extend fewer, so the points of a curve differ only by what is added."""

    classes: Indices
    seed: int
    number: int

    def labelled(self, n_labels: int) -> Indices:
        """Random rows, at least one of each class."""
        order = self._rng(_LABELS).permutation(len(self.classes))
        firsts = np.unique(self.classes[order], return_index=True)[1]
        return np.concatenate([order[firsts], np.delete(order, firsts)])[:n_labels]

    def labelled_per_class(self, count: int) -> Indices:
        order = self._rng(_LABELS).permutation(len(self.classes))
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
        rows = np.arange(len(self.classes)) if among is None else np.flatnonzero(among)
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
        return Split(labels, pairs, same ^ (self._rng(_MISTAKES).random(len(pairs)) < error_rate))

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.number, purpose])
