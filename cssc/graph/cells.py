"""An inverted-file search: each query is compared with the rows of a few k-means cells.

It is NumPy's work, since faiss brings an OpenMP runtime that macOS cannot load beside
scikit-learn's.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from cssc.graph.threads import usable_threads
from cssc.support.arrays import Array, Indices

_PROBES = 6
_ROUNDS = 5
_QUERIES_A_TASK = 36_000
_SAMPLE_A_CELL = 32
_BLOCK_VALUES = 250_000
"""Distances that are worked on at a time: they stay in the processor's cache."""


def search_cells(X: Array, queries: Array, count: int) -> tuple[Array, Indices]:
    """Squared distances and row numbers, shape (queries, count), the nearest first."""
    is_self_search, n_threads = queries is X, usable_threads()
    X, queries = (np.ascontiguousarray(array, np.float32) for array in (X, queries))
    distances = np.empty((len(queries), count), np.float32)
    rows = np.empty((len(queries), count), np.int32)
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(n_threads) as pool:
        centres = _fit_centres(X, int(len(X) ** (2 / 3) / 3.2), pool)
        probes = _nearest_centres(queries, centres, min(_PROBES, len(centres)), pool)
        homes = (probes if is_self_search else _nearest_centres(X, centres, 1, pool))[:, 0]
        members = _grouped(homes, len(centres))

        def search(asking: Indices) -> None:
            distances[asking], rows[asking] = _search(
                X, queries[asking], probes[asking], members, count
            )

        by_cell = np.argsort(probes[:, 0], kind="stable")
        list(pool.map(search, np.array_split(by_cell, 2 * (len(by_cell) // _QUERIES_A_TASK + 1))))
    if len(short := np.flatnonzero(rows[:, -1] < 0)):  # Their cells held too few rows.
        one_cell: list[Indices] = [np.arange(len(X))]
        found = _search(X, queries[short], np.zeros((len(short), 1), int), one_cell, count)
        distances[short], rows[short] = found
    return distances, rows


def _search(
    X: Array, queries: Array, probes: Indices, members: list[Indices], count: int
) -> tuple[Array, Indices]:
    """A query's own cell bounds its distances, and few rows of its other cells are within that."""
    gaps = np.full((len(queries), count), np.inf, np.float32)
    rows = np.full((len(queries), count), -1, np.int32)
    for asking, candidates, found in _compare(X, queries, probes[:, :1], members):
        kept = np.argpartition(found, min(count, len(candidates)) - 1, axis=1)[:, :count]
        gaps[asking, : kept.shape[1]] = np.take_along_axis(found, kept, 1)
        rows[asking, : kept.shape[1]] = candidates[kept]
    bounds = gaps.max(axis=1, keepdims=True)
    hits: list[tuple[Array, ...]] = [
        (np.arange(len(queries)).repeat(count), rows.ravel(), gaps.ravel())
    ]
    for asking, candidates, found in _compare(X, queries, probes[:, 1:], members):
        within = np.flatnonzero(found < bounds[asking])
        query, candidate = np.divmod(within, len(candidates))
        hits.append((asking[query], candidates[candidate], found.take(within)))
    asked, rows, gaps = map(np.concatenate, zip(*hits, strict=True))
    distances = np.maximum(gaps + np.vecdot(queries, queries)[asked], 0)
    # The bits of floats that are not negative sort as the floats do.
    order = np.argsort(asked.astype(np.int64) << 32 | distances.view(np.int32))
    sizes = np.bincount(asked)
    nearest = order[(np.cumsum(sizes) - sizes)[:, None] + np.arange(count)]
    return distances[nearest], rows[nearest]


def _compare(
    X: Array, queries: Array, probes: Indices, members: list[Indices]
) -> Iterator[tuple[Indices, Indices, Array]]:
    """Queries, the rows of a cell that they probe, and the squared distances less |query|²."""
    for candidates, places in zip(members, _grouped(probes.ravel(), len(members)), strict=True):
        if len(places) and len(candidates):
            points, asking = X.take(candidates, axis=0), places // probes.shape[1]
            squares, doubled = np.vecdot(points, points), -2 * points.T
            step = _BLOCK_VALUES // len(candidates) + 1
            for start in range(0, len(asking), step):
                gaps = queries.take(asking[start : start + step], axis=0) @ doubled
                gaps += squares
                yield asking[start : start + step], candidates, gaps


def _fit_centres(X: Array, n_cells: int, pool: ThreadPoolExecutor) -> Array:
    """A few rounds of k-means on a sample: the cells need only be roughly even."""
    sample = X[np.random.default_rng(0).permutation(len(X))[: n_cells * _SAMPLE_A_CELL]]
    centres = sample[:n_cells].copy()
    for _ in range(_ROUNDS):
        cells = _nearest_centres(sample, centres, 1, pool)[:, 0]
        sizes = np.bincount(cells, minlength=n_cells)
        entries = np.ones(len(sample), np.float32), (cells, np.arange(len(sample)))
        sums = sparse.csr_array(entries, (n_cells, len(sample))) @ sample
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
    return centres


def _nearest_centres(X: Array, centres: Array, count: int, pool: ThreadPoolExecutor) -> Indices:
    found = np.empty((len(X), count), np.int32)
    squares, doubled = np.vecdot(centres, centres), np.ascontiguousarray(-2 * centres.T)
    step = _BLOCK_VALUES // len(centres) + 1

    def find(start: int) -> None:
        gaps = X[start : start + step] @ doubled
        gaps += squares
        for rank in range(count):
            found[start : start + step, rank] = nearest = gaps.argmin(axis=1)
            gaps[np.arange(len(gaps)), nearest] = np.inf

    list(pool.map(find, range(0, len(X), step)))
    return found


def _grouped(cells: Indices, n_cells: int) -> list[Indices]:
    """For each cell, the positions that name it."""
    ends = np.cumsum(np.bincount(cells, minlength=n_cells))
    return np.split(np.argsort(cells, kind="stable"), ends[:-1])
