"""A graph's rows merged into regions along its strongest edges."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cssc.support.arrays import Array, Indices, Sparse

_MERGING = 0.7
"""Only this share joins at a time, the smallest, so that the regions stay about even."""


def coarsen(graph: Sparse, volumes: Array, limit: int) -> tuple[Sparse, Sparse, Array]:
    """At most `limit` regions of a normalised graph whose rows have these degrees.

    Returns R, the graph RᵀMR between the regions, and their degrees. R has an orthonormal column a
    region, proportional to sqrt(degree), which is what diffusion leaves unchanged. No region
    crosses from one component to another, so with too many components the smallest get none.
    """
    basis = sparse.eye_array(len(volumes), dtype=np.float32, format="csr")
    while len(volumes) > limit:
        regions = _merged(graph, volumes, min(len(volumes) - limit, int(_MERGING * len(volumes))))
        merged = np.bincount(regions, volumes)
        entries = np.sqrt(volumes / merged[regions]).astype(np.float32)
        step = sparse.csr_array((entries, regions, np.arange(len(regions) + 1, dtype=np.int32)))
        if len(merged) == len(volumes):
            largest = np.argsort(-merged, kind="stable")[:limit]
            step, merged = step[:, largest], merged[largest]
        basis, graph, volumes = basis @ step, step.T.tocsr() @ graph @ step, merged
    return basis, graph, volumes


def _merged(graph: Sparse, volumes: Array, n_merges: int) -> Indices:
    """A region for each row, when each of the smallest joins the far end of its strongest edge."""
    n_rows = graph.shape[0]
    starts = np.arange(n_rows, dtype=np.int32).repeat(np.diff(graph.indptr))
    strengths = graph.data * (starts != graph.indices)
    strongest = np.zeros(n_rows, strengths.dtype)
    np.maximum.at(strongest, starts, strengths)
    edges = np.flatnonzero((strengths == strongest[starts]) & (strengths > 0))
    edges = edges[np.unique(starts[edges], return_index=True)[1]]
    edges = edges[np.argsort(volumes[starts[edges]], kind="stable")[:n_merges]]
    joins = sparse.coo_array((strengths[edges], (starts[edges], graph.indices[edges])), graph.shape)
    return np.asarray(connected_components(joins, directed=False)[1])
