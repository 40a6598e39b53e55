"""Finding all of a kind, and the kinds that nobody has named."""

import numpy as np
from scipy.linalg import solve

from cssc.graph.kernel import squared_distances
from cssc.scenes.patches import are_present
from cssc.solvers.examples import CloseUps
from cssc.solvers.geometry import Geometry, thinned
from cssc.solvers.spots import SpotScorers, fit_scorer
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices, Mask, Matrix

_POOL, _MOST_ANSWERED, _N_SAMPLED = 2000, 400, 300
_BLOCK = 4096


class Search:
    """It needs no fit, so an answer improves the very next page. Nothing in it ever changes.

    In large data, the kernel components first choose a pool of rows for the exact kernel.
    """

    def __init__(
        self, geometry: Geometry, close_ups: CloseUps | None, patches: Array | None, tuning: Tuning
    ) -> None:
        self._components, self._patches, self._tuning = geometry.components[:, :-1], patches, tuning
        self._amounts = close_ups.amounts if close_ups else None
        views = geometry.rows, geometry.embedding.rows, close_ups.rows if close_ups else None
        self._views = [
            (rows, weight, _typical_distance(rows))
            for rows, weight in zip(views, tuning.search_weights, strict=False)
            if rows is not None
        ]

    def likeliest(self, members: Indices, others: Indices, askable: Mask, size: int) -> Indices:
        """By a kernel ridge regression of the answers, which falls to 0 away from all of them."""
        members, pool = thinned(members, _MOST_ANSWERED), np.flatnonzero(askable)
        if not len(members) or not len(pool):
            return pool[:0]
        if len(others) > _MOST_ANSWERED:  # Those that look most like members teach most.
            likeness = self._components[others] @ self._components[members].T
            others = others[_highest(likeness.max(axis=1), _MOST_ANSWERED)]
        answered = np.concatenate([members, others]).astype(np.intp)
        targets, width = np.arange(len(answered)) < len(members), self._tuning.search_width
        by_spots = self._by_spots(members, others)
        if len(pool) > _POOL:
            known = self._components[answered]
            direction = self._fitted(known @ known.T, targets) @ known
            pool = pool[_highest((self._components @ direction + by_spots)[pool], _POOL)]
        weights = self._fitted(self._kernel(answered, answered, width), targets)
        return pool[_highest(self._kernel(pool, answered, width) @ weights + by_spots[pool], size)]

    def new(self, seen: Mask, askable: Mask, size: int) -> Indices:
        """Each is the farthest from all that was seen or is picked, so a kind comes only once.

        A row with no near neighbour is more often a flaw than a kind, and counts less.
        """
        known, pool = thinned(np.flatnonzero(seen), _POOL), np.flatnonzero(askable & ~seen)
        if len(pool) > _POOL:
            pool = pool[_highest(-self._rough_nearness(pool, known), _POOL)]
        if not len(pool):
            return pool
        tuning, picked = self._tuning, list[int]()
        alike = self._kernel(pool, pool, tuning.new_width)
        nearness = np.zeros(len(pool))
        if len(known):
            nearness = self._kernel(pool, known, tuning.new_width).max(axis=1)
        company = np.sort(alike, axis=1)[:, -min(tuning.new_company, len(pool))]
        worth = 1 if self._amounts is None else np.exp(self._amounts[pool])
        while len(picked) < min(size, len(pool)):
            gains = (1 - nearness - tuning.new_loneliness * (1 - company)) * worth
            gains[picked] = -np.inf
            picked.append(int(gains.argmax()))
            nearness = np.maximum(nearness, alike[picked[-1]])
        return pool[picked]

    def _by_spots(self, members: Indices, others: Indices) -> Array:
        """In a fixed scene, by a scorer of patches."""
        patches, tuning, n_rows = self._patches, self._tuning, len(self._components)
        if patches is None:
            return np.zeros(n_rows)
        members, others = (rows[are_present(patches)[rows]] for rows in (members, others))
        if not len(members):
            return np.zeros(n_rows)
        weights = fit_scorer(patches, members, others, np.ones(n_rows), tuning)
        scores = SpotScorers(weights[:, None].astype(np.float32)).scores(patches)[:, 0]
        return np.asarray(tuning.search_weights[-1] * scores)

    def _rough_nearness(self, rows: Indices, known: Indices) -> Array:
        if not len(known):
            return np.random.default_rng(0).random(len(rows))
        examples = self._components[thinned(known, _MOST_ANSWERED)].T
        parts = (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
        return np.concatenate([(self._components[part] @ examples).max(axis=1) for part in parts])

    def _kernel(self, rows: Indices, others: Indices, width: float) -> Array:
        """The width is in typical squared distances."""
        parts = (
            weight * np.exp(squared_distances(view[rows], view[others]) / (-width * typical))
            for view, weight, typical in self._views
        )
        return np.asarray(sum(parts) / sum(weight for _, weight, _ in self._views))

    def _fitted(self, gram: Array, targets: Mask) -> Array:
        gram = gram + self._tuning.search_noise * np.eye(len(gram))
        return np.asarray(solve(gram, targets.astype(float), assume_a="pos"), np.float32)


def _typical_distance(rows: Matrix) -> float:
    sample = rows[thinned(np.arange(rows.shape[0]), _N_SAMPLED)]
    return float(squared_distances(sample, sample).mean()) or 1.0


def _highest(values: Array, count: int) -> Indices:
    return np.argsort(-values, kind="stable")[:count]
