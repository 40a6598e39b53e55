"""A fast diffusion that is exactly linear, so that a row's own share can be taken out again."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import joblib
import numpy as np
from scipy import sparse

from cssc.arrays import Array, Indices, Sparse
from cssc.graph.paths import partition
from cssc.graph.weights import normalise, reciprocal

_N_REGIONS = 256
_REGION_HOPS = 100
_FAR_SHARE = 0.15
_ROWS_PER_THREAD = 8000


class Smoother:
    """(I - αM)^-1 as a Chebyshev polynomial of fixed degree, plus a faint long-range term.

    The polynomial reaches only `n_steps` edges. The long-range term is the same diffusion, solved
    exactly between a few hundred regions of the graph, and carries labels along thin manifolds.
    """

    def __init__(self, weights: Sparse, alpha: float, n_steps: int) -> None:
        self.graph = normalise(weights).astype(np.float32).tocsr()
        self.alpha, self.n_steps = alpha, n_steps
        self._regions = _regions(weights)
        between = (self._regions.T @ (self.graph @ self._regions)).toarray().astype(float)
        leak = max(1 - np.trace(between) / len(between), 1e-3) / _REGION_HOPS
        far = leak * np.linalg.inv((1 + leak) * np.eye(len(between)) - between)
        self._far = (far * _FAR_SHARE / (1 - alpha)).astype(np.float32)

    def __call__(self, sources: Array) -> Array:
        sources = np.ascontiguousarray(sources, np.float32)
        return np.asarray(
            self._near(sources) + self._regions @ (self._far @ (self._regions.T @ sources))
        )

    def own_shares(self, rows: Indices, n_probes: int) -> Array:
        """The operator's diagonal: measured at `rows`, a lower bound elsewhere.

        The rows share `n_probes` columns, in turn and with random signs. That is exact for few
        rows; otherwise the error is about 1/sqrt(n_probes) of what a row hears from the others.
        """
        n_rows = self.graph.shape[0]
        shares = 1 + self.alpha**2 * self.graph.power(2).sum(axis=1)
        columns = np.arange(len(rows)) % n_probes
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), len(rows))
        probes = np.zeros((n_rows, min(n_probes, len(rows))), np.float32)
        probes[rows, columns] = signs
        shares[rows] = signs * self(probes)[rows, columns]
        return np.asarray(shares)

    def _near(self, sources: Array) -> Array:
        """Chebyshev's acceleration of x <- αMx + sources."""
        n_threads = max(min(_usable_threads(), len(sources) // _ROWS_PER_THREAD), 1)
        bounds = np.linspace(0, len(sources), n_threads + 1).astype(int)
        blocks = [(slice(a, b), _row_block(self.graph, a, b)) for a, b in pairwise(bounds)]
        previous, current, weight = np.zeros_like(sources), sources.copy(), 2.0

        def advance(block: tuple[slice, Sparse]) -> None:
            rows, graph = block
            step = graph @ current
            step *= self.alpha
            step += sources[rows]
            step -= previous[rows]
            step *= weight
            previous[rows] += step

        with ThreadPoolExecutor(n_threads) as pool:
            for _ in range(self.n_steps):
                weight = 1 / (1 - self.alpha**2 * weight / 4)
                list((pool.map if n_threads > 1 else map)(advance, blocks))
                previous, current = current, previous
        return current


def _usable_threads() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdigit() else int(joblib.cpu_count())


def _row_block(graph: Sparse, start: int, stop: int) -> Sparse:
    """Like graph[start:stop], without copying the edges."""
    block = sparse.csr_array((stop - start, graph.shape[1]), dtype=graph.dtype)
    edges = slice(graph.indptr[start], graph.indptr[stop])
    block.data, block.indices = graph.data[edges], graph.indices[edges]
    block.indptr = graph.indptr[start : stop + 1] - graph.indptr[start]
    return block


def _regions(weights: Sparse) -> Sparse:
    """Orthonormal columns, one a region, in which the normalised graph's constant vector lies."""
    n_rows = weights.shape[0]
    n_regions = min(_N_REGIONS, n_rows // 4 + 1)
    all_regions = partition(weights, n_regions)
    rows = np.flatnonzero(all_regions >= 0)
    regions = all_regions[rows]
    degrees = weights.sum(axis=1)[rows]
    entries = np.sqrt(degrees * reciprocal(np.bincount(regions, degrees))[regions])
    return sparse.csr_array((entries.astype(np.float32), (rows, regions)), (n_rows, n_regions))
