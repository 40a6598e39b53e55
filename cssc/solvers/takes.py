"""Takes: stretches of linked rows that show one picture, such as the windows of a calm clip.

Counted one by one, they are each other's only neighbours, and pass for a kind of their own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from cssc.constraints import pair_matrix
from cssc.graph.kernel import squared_distances
from cssc.support.arrays import Array, Indices, Mask, Matrix

_ALIKE = 0.25
"""Of squared distances: a take's rows are twice as near its first as anything outside its chain."""
_N_COMPARED, _BLOCK = 500, 4096


@dataclass(frozen=True)
class Takes:
    numbers: Indices
    """For each row, that of its take. Most takes have one row."""
    firsts: Indices
    """For each take, the row that stands for it."""

    @classmethod
    def of_single_rows(cls, n_rows: int) -> "Takes":
        return cls(np.arange(n_rows), np.arange(n_rows))

    @classmethod
    def find(cls, X: Matrix, links: Indices) -> "Takes":
        """A row is held against the first of the take, so that a slow change ends it too."""
        limits = _ALIKE * _distances_outside_chains(X, links)
        starts, holds = np.arange(X.shape[0]), np.zeros(len(links), bool)
        for number, (earlier, later) in enumerate(links.tolist()):
            gap = X[[later]] - X[[start := starts[earlier]]]
            if (gap * gap).sum() <= min(limits[start], limits[later]):
                starts[later], holds[number] = start, True
        parts = _connected(links[holds], X.shape[0])
        first_of_each_row = np.unique(parts, return_index=True)[1][parts]
        firsts, numbers = np.unique(first_of_each_row, return_inverse=True)
        return cls(numbers, firsts)

    @property
    def joins_rows(self) -> bool:
        return len(self.firsts) < len(self.numbers)

    def by_take(self, by_row: Matrix) -> Matrix:
        return by_row[self.firsts] if self.joins_rows else by_row

    def by_row(self, by_take: Array) -> Array:
        return by_take[self.numbers] if self.joins_rows else by_take

    def are_mixed(self, values: Array) -> Mask:
        """For each row, whether its take has more than one value."""
        return np.isin(self.numbers, self.numbers[values != self.by_row(self.by_take(values))])

    def telling_links(self, links: Indices, answered: Mask) -> Indices:
        """Without those within a take that has no answer: its rows would repeat one opinion."""
        earlier, later = self.numbers[links.T]
        return np.asarray(links[(earlier != later) | np.isin(earlier, self.numbers[answered])])


def _distances_outside_chains(X: Matrix, links: Indices) -> Array:
    """From each linked row to the nearest of a sample of other chains; negative without any."""
    chains, linked = _connected(links, X.shape[0]), np.unique(links)
    # A long chain has no more of the sample than a single row has.
    turns = np.random.default_rng(0).exponential(np.bincount(chains)[chains])
    sample = np.argsort(turns)[:_N_COMPARED]
    found, compared = np.full(X.shape[0], np.inf), X[sample]
    for rows in (linked[start : start + _BLOCK] for start in range(0, len(linked), _BLOCK)):
        distances = squared_distances(X[rows], compared)
        distances[chains[rows, None] == chains[sample]] = np.inf
        found[rows] = distances.min(axis=1)
    return np.where(np.isinf(found), -1, found)


def _connected(links: Indices, n_rows: int) -> Indices:
    return np.asarray(connected_components(pair_matrix(links, n_rows), directed=False)[1])
