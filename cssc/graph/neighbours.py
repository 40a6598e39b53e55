"""Nearest neighbours: exact for small data, from an inverted-file index for large."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.decomposition import TruncatedSVD
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import row_norms

from cssc.graph.cells import search_cells
from cssc.graph.threads import usable_threads
from cssc.support.arrays import Array, Indices, Matrix, Sparse

EXACT_LIMIT = 10_000
_MAX_INDEX_WIDTH = 128
_FEW_QUERIES, _SPARE = 16, 4


@dataclass(frozen=True)
class Neighbours:
    """For each query, its nearest rows in order; both arrays have shape (queries, neighbours)."""

    indices: Indices
    squared_distances: Array
    n_rows: int

    def first(self, count: int) -> "Neighbours":
        return Neighbours(self.indices[:, :count], self.squared_distances[:, :count], self.n_rows)

    def matrix(self, weights: Array) -> Sparse:
        """The directed graph, shape (queries, rows), with these weights on its edges."""
        n_queries, n_neighbors = self.indices.shape
        starts = np.arange(n_queries + 1, dtype=np.int32) * n_neighbors
        parts = (weights.flatten(), self.indices.flatten().astype(np.int32), starts)
        return sparse.csr_array(parts, shape=(n_queries, self.n_rows))


def nearest(X: Matrix, n_neighbors: int, queries: Matrix | None = None) -> Neighbours:
    """The nearest rows of X to each query or, without queries, to each other row."""
    n_rows = X.shape[0]
    n_neighbors = min(n_neighbors, n_rows - (queries is None))
    if queries is not None:
        queries = sparse.csr_array(queries) if sparse.issparse(X) else _dense(queries)
    if min(n_rows, n_rows if queries is None else queries.shape[0]) <= EXACT_LIMIT:
        return _exact(X, n_neighbors, queries)
    return _approximate(X, n_neighbors, queries)


def nearest_to_each(X: Matrix, n_neighbors: int, queries: Matrix) -> Neighbours:
    """As `nearest`, but quick for one query, and rounded alike whichever others come with it."""
    n_rows, queries = (
        X.shape[0],
        sparse.csr_array(queries) if sparse.issparse(X) else _dense(queries),
    )
    count = min(n_neighbors + _SPARE, n_rows)
    if queries.shape[0] > _FEW_QUERIES:
        candidates = nearest(X, count, queries).indices
    else:
        rough = row_norms(X, squared=True) - 2 * _dense(X @ queries.T).T
        candidates = np.argpartition(rough, count - 1, axis=1)[:, :count]
    distances, indices = _rerank(X, queries, np.sort(candidates), min(n_neighbors, n_rows))
    return Neighbours(indices, distances.astype(float), n_rows)


def _exact(X: Matrix, n_neighbors: int, queries: Matrix | None) -> Neighbours:
    with config_context(working_memory=64):
        search = NearestNeighbors(n_neighbors=n_neighbors, algorithm="brute").fit(X)
        distances, indices = search.kneighbors(queries)
    return Neighbours(indices, distances**2, X.shape[0])


def _approximate(X: Matrix, n_neighbors: int, queries: Matrix | None) -> Neighbours:
    """Search the few k-means cells nearest to each query; wide rows are projected for that."""
    (n_rows, width), is_self_search = X.shape, queries is None
    queries = X if queries is None else queries
    if width > _MAX_INDEX_WIDTH:
        svd = TruncatedSVD(_MAX_INDEX_WIDTH, n_iter=2, random_state=0).fit(X[:: n_rows // 3000])
        projected = X @ svd.components_.T
        asked = projected if is_self_search else queries @ svd.components_.T
        candidates = search_cells(projected, asked, 2 * n_neighbors + is_self_search)[1]
        distances, indices = _rerank(X, queries, candidates, n_neighbors + is_self_search)
    else:
        rows = _dense(X)
        distances, indices = search_cells(
            rows, rows if is_self_search else _dense(queries), n_neighbors + is_self_search
        )
    if is_self_search:
        # Among identical rows, a row need not come first in its own list, or be in it at all.
        is_self = indices == np.arange(n_rows)[:, None]
        is_self[~is_self.any(axis=1), -1] = True
        distances, indices = (array[~is_self].reshape(n_rows, -1) for array in (distances, indices))
    return Neighbours(indices, np.maximum(distances, 0), n_rows)


def _dense(X: Matrix) -> Array:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)


def _rerank(X: Matrix, queries: Matrix, candidates: Indices, count: int) -> tuple[Array, Indices]:
    """The candidates that are nearest in the full rows."""
    distances = np.empty(candidates.shape, np.float32)
    step = 512 if sparse.issparse(X) else 16

    def measure(starts: Indices) -> None:
        for start in starts:
            rows = slice(start, start + step)
            distances[rows] = _squared_gaps(X, queries[rows], candidates[rows])

    if len(starts := np.arange(0, len(candidates), step)) == 1:
        measure(starts)
    else:
        with ThreadPoolExecutor(usable_threads()) as pool:
            list(pool.map(measure, np.array_split(starts, usable_threads())))
    best = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(distances, best, 1), np.take_along_axis(candidates, best, 1)


def _squared_gaps(X: Matrix, queries: Matrix, candidates: Indices) -> Array:
    if sparse.issparse(X):
        repeated = queries[np.arange(candidates.size) // candidates.shape[1]]
        return row_norms(X[candidates.ravel()] - repeated, squared=True).reshape(candidates.shape)
    gaps = X.take(candidates, axis=0)
    gaps -= queries[:, None]
    return np.vecdot(gaps, gaps)
