"""Shortest paths over a weighted graph, on which a strong edge is a short one."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from cssc.support.arrays import Array, Indices, Sparse


def nearest_source(weights: Sparse, sources: Indices) -> Indices:
    """For each row of a symmetric graph, the nearest one's position in sorted `sources`, or -1."""
    lengths = sparse.csr_array(weights, copy=True)
    lengths.eliminate_zeros()
    lengths.data = np.abs(lengths.data) ** -0.5
    found = dijkstra(lengths, indices=sources, min_only=True, return_predecessors=True)[2]
    return np.where(found >= 0, np.searchsorted(sources, found), -1)


def partition(weights: Sparse, n_regions: int) -> Indices:
    """Regions around random seeds; -1 for the rows of a component that got no seed."""
    seeds = np.random.default_rng(0).permutation(weights.shape[0])[:n_regions]
    return nearest_source(weights, np.sort(seeds))


def fill_outward(weights: Sparse, scores: Array) -> Array:
    """Rows whose scores rounded to zero take those of the nearest row that has some.

    So a row stays zero only if no path joins it to a label.
    """
    scored = np.flatnonzero(np.abs(scores).max(axis=1) > 1e-290)
    if len(scored) in (0, len(scores)):
        return scores
    source = nearest_source(weights, scored)
    return np.where(source[:, None] >= 0, scores[scored[source]], 0)
