"""A fit as a function of one new row. It holds only arrays and numbers, so a sorter can keep it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from cssc.constraints import pair_matrix
from cssc.graph.embedding import Embedding
from cssc.graph.kernel import KernelMap
from cssc.graph.neighbours import nearest_to_each
from cssc.graph.scaling import Scaling
from cssc.graph.weights import adaptive_weights
from cssc.solvers.examples import CloseUps, ExampleChecks, RowViews, Unusualness, with_strangeness
from cssc.solvers.inference import Rule
from cssc.solvers.links import Chain
from cssc.solvers.reach import Reach
from cssc.support.arrays import Array, Indices, Mask, Matrix


class Judged(NamedTuple):
    beliefs: Array
    """A column for each class and, in an open set, one for no named class."""
    unusualness: Array
    description: Array
    """Each row's kernel components and its embedding, side by side."""


@dataclass(frozen=True)
class FrozenFit:
    scaling: Scaling
    rows: Array
    """The fitted ones that a new row may have as neighbours, scaled."""
    n_neighbors: int
    edge_sharpness: float
    kernel_map: KernelMap
    embedding: Embedding
    densities: Array
    is_reached: Mask
    """These three are of those rows too."""
    rule: Rule | None
    """None if there is only one state."""
    other_if_unreached: float | None
    """None in a closed set."""
    reach: Reach | None
    close_up_columns: Indices
    checks: ExampleChecks
    unusualness: Unusualness | None
    chain: Chain | None

    def judge(
        self,
        X: Matrix,
        patches: Array | None = None,
        links: Indices | None = None,
        false_alarms: float | None = None,
    ) -> Judged:
        """Each row's result depends only on itself, and on the rows that `links` join it to."""
        scaled = self.scaling.apply(X)
        neighbours = nearest_to_each(self.rows, self.n_neighbors, scaled)
        # In float32, a matrix product rounds a row differently by its place among the others.
        scaled = scaled.astype(float)
        components = self.kernel_map.apply(scaled).astype(float)
        edges = neighbours.matrix(adaptive_weights(neighbours, self.edge_sharpness))
        embedded = self.embedding.apply(components[:, :-1], neighbours)
        reached = edges @ self.is_reached > 0
        beliefs = reached[:, None].astype(float)
        if self.rule:
            beliefs = self.rule.beliefs(edges @ self.densities, components, embedded)
            beliefs = within_reach(beliefs, reached, self.other_if_unreached)
        if self.reach:
            other = np.maximum(beliefs[:, -1], self.reach.beyond(neighbours.squared_distances))
            if links is not None:  # Its limit was not measured on windows.
                other[links] = beliefs[links, -1]
            beliefs = with_strangeness(beliefs[:, :-1], other)
        has_close_ups = len(self.close_up_columns)
        close_ups = (
            CloseUps.of(X[:, self.close_up_columns].astype(float)) if has_close_ups else None
        )
        views = self.checks.with_gaps(RowViews(scaled, close_ups, patches))
        beliefs = self.checks.applied(beliefs, views, false_alarms)
        if self.chain and links is not None:
            _follow_each(self.chain, beliefs, components[:, :-1], links)
        unusualness = np.ones(len(beliefs))
        if self.unusualness:
            unusualness = self.unusualness.of(views, beliefs, self.checks)
        return Judged(beliefs, unusualness, np.hstack([components, embedded]))


def within_reach(beliefs: Array, reached: Mask, other_if_unreached: float | None) -> Array:
    """Nothing is believed of a row that no label reaches, except that it may be a stranger."""
    if other_if_unreached is None:
        return np.asarray(beliefs * reached[:, None])
    other = np.maximum(beliefs[~reached, -1], other_if_unreached)
    beliefs[~reached] = (1 - other[:, None]) / (beliefs.shape[1] - 1)
    beliefs[~reached, -1] = other
    return beliefs


def _follow_each(chain: Chain, beliefs: Array, components: Array, links: Indices) -> None:
    """A recording at a time, so that none is measured against the others."""
    parts = connected_components(pair_matrix(links, len(beliefs)), directed=False)[1]
    for part in np.unique(parts[links]):
        rows = np.flatnonzero(parts == part)
        within, revised = np.searchsorted(rows, links[parts[links[:, 0]] == part]), beliefs[rows]
        chain.follow(revised, components[rows], within, np.zeros(len(rows), bool))
        beliefs[rows] = revised
