"""Rows as unit vectors in which a cluster is tight and a stray row stays apart."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from cssc.arrays import Array, Sparse
from cssc.graph.neighbours import Neighbours
from cssc.graph.weights import mostly_mutual, normalise, reciprocal

N_NEIGHBORS = 10
N_STEPS = 8
ONE_SIDED = 0.05
OWN_SHARE = 0.3
_SAMPLE = 10_000


@dataclass(frozen=True)
class Embedding:
    projection: Array
    rows: Array
    pulls: Array
    """How strongly each row draws a new neighbour towards itself."""
    reaches: Array
    """The squared distance within which each row would list a new one."""

    @classmethod
    def fit(cls, components: Array, neighbours: Neighbours, rank: int) -> "Embedding":
        """Each row is summed with all that a short walk on the graph reaches from it."""
        near = _nearest_few(neighbours)
        weights = mostly_mutual(near.matrix(np.ones(near.indices.shape, np.float32)), ONE_SIDED)
        graph = normalise(weights)
        projection = _projection(components, graph, rank)
        rows = own = _unit(components @ projection)[0]
        for _ in range(N_STEPS):
            rows = graph @ rows
            rows += own
        rows, lengths = _unit(rows)
        pulls = lengths[:, 0] / np.sqrt(weights.sum(axis=1))
        return cls(projection, _joined(rows, own), pulls, near.squared_distances[:, -1].copy())

    def apply(self, components: Array, neighbours: Neighbours) -> Array:
        """The walk's last step for new rows."""
        near = _nearest_few(neighbours)
        weights = np.where(near.squared_distances <= self.reaches[near.indices], 1, ONE_SIDED)
        weights *= self.pulls[near.indices] / np.sqrt(weights.sum(axis=1, keepdims=True))
        own = _unit(components @ self.projection)[0]
        walked = near.matrix(weights) @ self.rows[:, : own.shape[1]] / (1 - OWN_SHARE) ** 0.5
        return _joined(_unit(own + walked)[0], own)


@dataclass(frozen=True)
class PlainEmbedding:
    """The strongest components as they are: it costs nothing, and is less discerning."""

    rows: Array

    @classmethod
    def fit(cls, components: Array, neighbours: Neighbours, rank: int) -> "PlainEmbedding":
        return cls(_unit(components[:, -rank:].copy())[0])

    def apply(self, components: Array, neighbours: Neighbours) -> Array:
        return self.fit(components, neighbours, self.rows.shape[1]).rows


def _nearest_few(neighbours: Neighbours) -> Neighbours:
    """Fewer in a tiny folder, where the walk would otherwise reach everything."""
    return neighbours.first(min(N_NEIGHBORS, neighbours.n_rows // 12 + 2))


def _joined(walked: Array, own: Array) -> Array:
    """A row's own part keeps apart the small classes that the walk runs together."""
    walked *= (1 - OWN_SHARE) ** 0.5
    own *= OWN_SHARE**0.5
    return np.hstack([walked, own])


def _projection(components: Array, graph: Sparse, rank: int) -> Array:
    """Shrinks the directions in which neighbours differ, then keeps those in which they agree."""
    sample = slice(None, None, len(components) // _SAMPLE + 1)
    own, edges = components[sample], graph[sample]
    agreement = (own.T @ (edges @ components)).astype(float)
    agreement = (agreement + agreement.T) / 2
    variances, directions = eigh((own.T * edges.sum(axis=1)) @ own - agreement)
    variances = np.maximum(variances, 0)
    whiten = directions / np.sqrt(1 + variances * len(variances) / (variances.sum() or 1))
    return np.asarray(whiten @ eigh(whiten.T @ agreement @ whiten)[1][:, -rank:], np.float32)


def _unit(rows: Array) -> tuple[Array, Array]:
    lengths = np.sqrt(np.vecdot(rows, rows))[:, None]
    rows *= reciprocal(lengths)
    return rows, lengths
