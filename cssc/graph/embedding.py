"""Rows as unit vectors in which a cluster is tight and a stray row stays apart."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from cssc.graph.neighbours import Neighbours
from cssc.graph.weights import mostly_mutual, normalise, reciprocal
from cssc.support.arrays import Array, Sparse

_SAMPLE = 10_000


@dataclass(frozen=True)
class Walk:
    n_neighbors: int
    n_steps: int
    one_sided: float
    """What is left of an edge that only one of its ends lists."""
    own_share: float
    """The part of the final vector that stays the row's own."""


@dataclass(frozen=True)
class Embedding:
    walk: Walk
    projection: Array
    rows: Array
    pulls: Array
    """How strongly each row draws a new neighbour towards itself."""
    reaches: Array
    """The squared distance within which each row would list a new one."""

    @classmethod
    def fit(cls, components: Array, neighbours: Neighbours, rank: int, walk: Walk) -> "Embedding":
        """Each row is summed with all that a short walk on the graph reaches from it."""
        near = neighbours.first(walk.n_neighbors)
        weights = mostly_mutual(
            near.matrix(np.ones(near.indices.shape, np.float32)), walk.one_sided
        )
        graph = normalise(weights)
        projection = _projection(components, graph, rank)
        rows = unwalked = _unit(components @ projection)[0]
        for _ in range(walk.n_steps):
            rows = graph @ rows
            rows += unwalked
        rows, lengths = _unit(rows)
        pulls = lengths[:, 0] / np.sqrt(weights.sum(axis=1))
        reaches = near.squared_distances[:, -1].copy()
        return cls(walk, projection, _joined(rows, unwalked, walk.own_share), pulls, reaches)

    def apply(self, components: Array, neighbours: Neighbours) -> Array:
        """The walk's last step for new rows."""
        walk, near = self.walk, neighbours.first(self.walk.n_neighbors)
        weights = np.where(near.squared_distances <= self.reaches[near.indices], 1, walk.one_sided)
        weights *= self.pulls[near.indices] / np.sqrt(weights.sum(axis=1, keepdims=True))
        unwalked = _unit(components @ self.projection)[0]
        walked = (
            near.matrix(weights) @ self.rows[:, : unwalked.shape[1]] / (1 - walk.own_share) ** 0.5
        )
        return _joined(_unit(unwalked + walked)[0], unwalked, walk.own_share)


def _joined(walked: Array, unwalked: Array, own_share: float) -> Array:
    walked *= (1 - own_share) ** 0.5
    unwalked *= own_share**0.5
    return np.hstack([walked, unwalked])


def _projection(components: Array, graph: Sparse, rank: int) -> Array:
    """Shrinks the directions in which neighbours differ, then keeps those in which they agree."""
    sample = slice(None, None, len(components) // _SAMPLE + 1)
    sampled, edges = components[sample], graph[sample]
    agreement = (sampled.T @ (edges @ components)).astype(float)
    agreement = (agreement + agreement.T) / 2
    variances, directions = eigh((sampled.T * edges.sum(axis=1)) @ sampled - agreement)
    variances = np.maximum(variances, 0)
    whiten = directions / np.sqrt(1 + variances * len(variances) / (variances.sum() or 1))
    return np.asarray(whiten @ eigh(whiten.T @ agreement @ whiten)[1][:, -rank:], np.float32)


def _unit(rows: Array) -> tuple[Array, Array]:
    lengths = np.sqrt(np.vecdot(rows, rows))[:, None]
    rows *= reciprocal(lengths)
    return rows, lengths
