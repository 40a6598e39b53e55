"""A fast diffusion that is exactly linear, so that a row's own share can be taken out again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import inv

from cssc.graph.regions import coarsen
from cssc.graph.weights import normalise
from cssc.support.arrays import Array, Indices, Sparse

_N_REGIONS, _N_FAR_REGIONS = 2048, 256
_BLOCK = 512


@dataclass(frozen=True)
class Smoother:
    """G = (I - αM)^-1, written as I + αM + α² M G M, with the inner G solved between regions.

    So a vote's first and last step follow the graph's own edges. Up to `_N_REGIONS` rows each is
    a region and G is exact; beyond that the regions grow with the data.
    """

    graph: Sparse
    """M."""
    alpha: float
    to_regions: Sparse
    between_regions: Array
    nodes: Indices | None = None
    """If several rows speak and hear at one node of the graph, each row's node."""

    @classmethod
    def fit(cls, weights: Sparse, alpha: float, far_share: float, far_hops: float) -> "Smoother":
        """`far_share` of a diffusion over `far_hops` larger regions is added."""
        graph = normalise(weights).astype(np.float32, copy=False)
        regions, coarse, volumes = coarsen(graph, weights.sum(axis=1), _N_REGIONS)
        between = _resolvent(coarse, alpha)
        larger, coarser, _ = coarsen(coarse, volumes, min(_N_FAR_REGIONS, len(volumes) // 4 + 1))
        leak = max(1 - float(coarser.diagonal().mean()), 1e-3) / far_hops
        far = leak / (1 + leak) * _resolvent(coarser.astype(float), 1 / (1 + leak))
        between += larger @ (larger @ (far * far_share / (1 - alpha)).astype(np.float32)).T
        between[np.abs(between) < 1e-20] = 0  # Denormal numbers are very slow.
        return cls(graph, alpha, graph @ (alpha * regions), between)

    def __call__(self, sources: Array, rows: Indices | None = None) -> Array:
        """What every row hears. `rows` says where the sources are, if not at all rows."""
        sources = np.ascontiguousarray(sources, np.float32)
        edges, to_regions = self.graph, self.to_regions
        if self.nodes is not None:
            rows = self.nodes if rows is None else self.nodes[rows]
        if rows is not None:
            edges, to_regions = edges[rows], to_regions[rows]
        heard = self.to_regions @ (self.between_regions @ (to_regions.T @ sources))
        heard += edges.T @ (self.alpha * sources)
        if rows is None:
            heard += sources
        else:
            np.add.at(heard, rows, sources)
        return self._by_row(heard)

    def among(self, rows: Indices) -> "Smoother":
        """What these rows hear of each other. The votes still travel over all rows."""
        nodes = None
        if self.nodes is not None:
            rows, nodes = np.unique(self.nodes[rows], return_inverse=True)
        graph = self.graph[rows][:, rows]
        return Smoother(graph, self.alpha, self.to_regions[rows], self.between_regions, nodes)

    @cached_property
    def own_shares(self) -> Array:
        """The diagonal of G."""
        starts = range(0, self.graph.shape[0], _BLOCK)
        blocks = (self.to_regions[start : start + _BLOCK] for start in starts)
        inner = [_quadratic_forms(block, self.between_regions) for block in blocks]
        return self._by_row(1 + np.concatenate(inner))

    def _by_row(self, by_node: Array) -> Array:
        return np.asarray(by_node if self.nodes is None else by_node[self.nodes])


def _quadratic_forms(rows: Sparse, matrix: Array) -> Array:
    """x A xᵀ for each row x, summed over the pairs of its few entries."""
    sizes = np.diff(rows.indptr)
    owners = np.arange(len(sizes)).repeat(sizes)
    n_partners = sizes[owners]
    first = np.arange(rows.nnz).repeat(n_partners)
    second = np.arange(len(first)) + (rows.indptr[owners + 1] - n_partners.cumsum())[first]
    terms = rows.data[first] * rows.data[second] * matrix[rows.indices[first], rows.indices[second]]
    return np.bincount(owners[first], terms, len(sizes)).astype(np.float32)


def _resolvent(graph: Sparse, alpha: float) -> Array:
    matrix = np.eye(graph.shape[0], dtype=graph.dtype) - alpha * graph.toarray()
    return np.ascontiguousarray(inv(matrix, overwrite_a=True, check_finite=False))
