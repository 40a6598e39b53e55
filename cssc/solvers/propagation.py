"""Equation 5 of Gong et al. (2014), (1 - α)(I - αM)^-1 W⁰, in dense and in sparse form."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from scipy import sparse

from cssc.graph.diffusion import diffuse
from cssc.graph.paths import partition
from cssc.support.arrays import Array, Indices, Sparse

_REGION_ROWS = 96
_LOCAL_ROWS = 2000
_COLUMNS = 64


class DensePropagator:
    """The inverse depends on no label or pair, so it is computed once."""

    def __init__(self, graph: Sparse, alpha: float) -> None:
        self._kernel = (1 - alpha) * np.linalg.inv(np.eye(graph.shape[0]) - alpha * graph.toarray())

    def __call__(self, initial: Sparse) -> Array:
        return np.asarray(initial @ self._kernel).T  # Both factors are symmetric.


class SparsePropagator:
    """The same, without the entries that are too small to pass the threshold ε.

    For a row with no label or pair, W⁰'s column is the identity's, and what survives of its
    diffusion lies close by: it is solved once, on the part of the graph around the row. The other
    columns, which γ can make large everywhere, are solved on the whole graph.
    """

    def __init__(self, graph: Sparse, alpha: float, epsilon: float) -> None:
        self._graph, self._alpha = graph.astype(np.float32), alpha
        self._floor = epsilon / 4  # Averaging with the transpose can lift an entry over ε.
        n_rows = graph.shape[0]
        parts = []
        for rows, around in self._neighbourhoods():
            sources = (around[:, None] == rows).astype(np.float32)
            parts.append(
                (around, rows, self._diffuse(self._graph[around][:, around], sources, 1e-3))
            )
        self._kernel = _assemble(parts, n_rows)

    def __call__(self, initial: Sparse) -> Sparse:
        n_rows = initial.shape[0]
        constrained = np.diff(initial.indptr) > 1
        columns, parts = np.flatnonzero(constrained), []
        for start in range(0, len(columns), _COLUMNS):
            block = columns[start : start + _COLUMNS]
            sources = np.ascontiguousarray(initial[block].toarray().T, np.float32)
            parts.append((np.arange(n_rows), block, self._diffuse(self._graph, sources, 1e-6)))
        plain = self._kernel @ sparse.diags_array(~constrained, dtype=np.float32)
        return (plain + _assemble(parts, n_rows) if parts else plain).astype(float)

    def _diffuse(self, graph: Sparse, sources: Array, tolerance: float) -> Sparse:
        spread = (1 - self._alpha) * diffuse(graph, sources, self._alpha, tolerance)
        return sparse.coo_array(spread * (np.abs(spread) >= self._floor))

    def _neighbourhoods(self) -> Iterator[tuple[Indices, Indices]]:
        """Small regions of the graph, each with the rows that its diffusion reaches most."""
        n_rows = self._graph.shape[0]
        regions = partition(self._graph, n_rows // _REGION_ROWS + 1)
        by_region = np.argsort(regions, kind="stable")
        whole = np.split(by_region, np.flatnonzero(np.diff(regions[by_region])) + 1)
        pieces = (
            piece
            for rows in whole
            for piece in np.array_split(rows, len(rows) // (2 * _REGION_ROWS) + 1)
        )
        while batch := list(islice(pieces, _COLUMNS)):
            members = np.zeros((n_rows, len(batch)), np.float32)
            for column, rows in enumerate(batch):
                members[rows, column] = 1
            closeness = diffuse(self._graph, members, self._alpha, 1e-2) + 1e6 * members
            for column, rows in enumerate(batch):
                closest = np.argpartition(-closeness[:, column], min(_LOCAL_ROWS, n_rows - 1))
                yield rows, np.sort(closest[:_LOCAL_ROWS])


def _assemble(parts: Sequence[tuple[Indices, Indices, Sparse]], n_rows: int) -> Sparse:
    """One matrix from blocks, each given with the rows and the columns that it belongs to."""
    values = np.concatenate([block.data for _, _, block in parts])
    rows = np.concatenate([rows.astype(np.int32)[block.row] for rows, _, block in parts])
    columns = np.concatenate([columns.astype(np.int32)[block.col] for _, columns, block in parts])
    return sparse.csr_array((values, (rows, columns)), shape=(n_rows, n_rows))
