"""A fast diffusion that is exactly linear, so that a row's own share can be taken out again."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from cssc.arrays import Array, Indices, Sparse
from cssc.graph.paths import partition
from cssc.graph.threads import usable_threads
from cssc.graph.weights import normalise

_N_REGIONS = 256
_REGION_HOPS = 100
_FAR_SHARE = 0.15
_BLOCK_ROWS = 6000


class Smoother:
    """(I - αM)^-1 as a Chebyshev polynomial of fixed degree, plus a faint long-range term.

    The polynomial reaches only `n_steps` edges. The long-range term is the same diffusion, solved
    exactly between a few hundred regions of the graph, and carries labels along thin manifolds.
    """

    def __init__(self, weights: Sparse, alpha: float, n_steps: int) -> None:
        self.graph = normalise(weights).astype(np.float32, copy=False)
        self.alpha, self.n_steps = alpha, n_steps
        n_regions = min(_N_REGIONS, weights.shape[0] // 4 + 1)
        regions = partition(weights, n_regions)
        self._regions = _orthonormal_regions(regions, n_regions, weights.sum(axis=1))
        between = (self._regions.T.tocsr() @ (self.graph @ self._regions)).toarray().astype(float)
        leak = max(1 - np.trace(between) / len(between), 1e-3) / _REGION_HOPS
        far = leak * np.linalg.inv((1 + leak) * np.eye(len(between)) - between)
        self._far = (far * _FAR_SHARE / (1 - alpha)).astype(np.float32)
        # Sorted by region and cut into blocks, a row's neighbours are found in the cache.
        self._order = np.argsort(regions, kind="stable")
        self._places = np.argsort(self._order).astype(np.int32)
        self._blocks = [
            self._block(slice(start, start + _BLOCK_ROWS))
            for start in range(0, len(regions), _BLOCK_ROWS)
        ]

    def __call__(self, sources: Array) -> Array:
        sources = np.ascontiguousarray(sources, np.float32)
        return self._near(sources) + self._regions @ (self._far @ (self._regions.T @ sources))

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
        sources = sources.take(self._order, axis=0)
        previous, current, weight = np.zeros_like(sources), sources.copy(), 2.0

        def advance(block: tuple[slice, Sparse]) -> None:
            rows, damped_graph = block
            step = damped_graph @ current
            step += sources[rows]
            step -= previous[rows]
            step *= weight
            previous[rows] += step

        n_threads = min(usable_threads(), len(self._blocks))
        with ThreadPoolExecutor(n_threads) as pool:
            for _ in range(self.n_steps):
                weight = 1 / (1 - self.alpha**2 * weight / 4)
                list((pool.map if n_threads > 1 else map)(advance, self._blocks))
                previous, current = current, previous
        return current.take(self._places, axis=0)

    def _block(self, rows: slice) -> tuple[slice, Sparse]:
        part = self.graph[self._order[rows]]
        edges = (
            part.data * np.float32(self.alpha),
            self._places[part.indices],
            part.indptr.astype(np.int32),
        )
        return rows, sparse.csr_array(edges, part.shape)


def _orthonormal_regions(regions: Indices, n_regions: int, degrees: Array) -> Sparse:
    """A column a region, proportional to sqrt(degree): what diffusion leaves unchanged."""
    rows = np.flatnonzero(regions >= 0)
    volumes = np.bincount(regions[rows], degrees[rows])
    entries = np.sqrt(degrees[rows] / volumes[regions[rows]]).astype(np.float32)
    return sparse.csr_array((entries, (rows, regions[rows])), (len(regions), n_regions))
