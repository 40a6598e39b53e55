"""All that BeliefCSSC computes from the features alone, once for any labels and pairs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from cssc.constraints import pair_matrix
from cssc.graph.embedding import Embedding, Walk
from cssc.graph.kernel import KernelMap, squared_distances
from cssc.graph.neighbours import nearest
from cssc.graph.scaling import Scaling
from cssc.graph.smoother import Smoother
from cssc.graph.weights import adaptive_weights, mostly_mutual
from cssc.solvers.supervision import Supervision
from cssc.solvers.takes import Takes
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices, Mask, Matrix

_N_SAMPLED = 4000
_SMALL, _LARGE = 4000, 64_000


@dataclass(frozen=True)
class Effort:
    """How finely the graph and the kernels are approximated."""

    n_neighbors: int
    n_landmarks: int
    n_components: int
    n_embedded: int
    n_examples: int

    @classmethod
    def suited_to(cls, n_rows: int, tuning: Tuning) -> "Effort":
        """It shrinks smoothly as the data grows, so that a million rows fit in memory."""
        small, large = np.transpose(
            [tuning.n_neighbors, (1024, 192), (320, 127), (128, 64), (1500, 300)]
        )
        position = np.interp(np.log(n_rows), np.log([_SMALL, _LARGE]), [0, 1])
        return cls(*map(round, small * (large / small) ** position))


@dataclass(frozen=True)
class Voters:
    """The rows that take part in the rounds: those with an answer, and a sample."""

    rows: Indices
    stands_for: Array
    """How many of all rows each one speaks for."""
    smoother: Smoother
    components: Array
    embedded: Array


class Geometry:
    def __init__(
        self, X: Matrix, tuning: Tuning, weights: Array | None = None, takes: Takes | None = None
    ) -> None:
        """`weights` are the columns'. The graph and the rounds know a take by its first row."""
        self.effort = Effort.suited_to(X.shape[0], tuning)
        self.takes = takes = takes or Takes.of_single_rows(X.shape[0])
        self.scaling = Scaling.fit(X, weights)
        self.rows = self.scaling.apply(X)
        distinct, n_takes = takes.by_take(self.rows), len(takes.firsts)
        neighbours = nearest(distinct, self.effort.n_neighbors)
        edges = adaptive_weights(neighbours, tuning.edge_sharpness).astype(np.float32)
        graph = mostly_mutual(neighbours.matrix(edges), tuning.one_sided_edge)
        smoother = Smoother.fit(graph, tuning.alpha, tuning.far_share, tuning.far_hops)
        self.smoother = replace(smoother, nodes=takes.numbers if takes.joins_rows else None)
        del edges, graph  # The embedding needs their memory.
        sample = thinned(takes.firsts, 300)
        typical = squared_distances(self.rows[sample], self.rows[sample]).mean() or 1
        self.reaches: Array = takes.by_row(neighbours.squared_distances.mean(axis=1) / typical)
        self.kernel_map = KernelMap.fit(
            distinct,
            self.effort.n_landmarks,
            self.effort.n_components,
            tuning.kernel_width,
            tuning.intercept,
        )
        self.components: Array = self.kernel_map.apply(self.rows)
        n_walked = min(tuning.walk_neighbors, n_takes // tuning.walk_rows_a_neighbor + 2)
        walk = Walk(n_walked, tuning.walk_steps, tuning.walk_one_sided_edge, tuning.walk_own_share)
        embedding = Embedding.fit(
            takes.by_take(self.components)[:, :-1], neighbours, self.effort.n_embedded, walk
        )
        parts = embedding.rows, embedding.pulls, embedding.reaches
        self.embedding = Embedding(walk, embedding.projection, *map(takes.by_row, parts))
        # The graph is symmetric, so its strong components are its components, found faster.
        self.n_islands, islands = connected_components(smoother.graph, connection="strong")
        self.islands = takes.by_row(islands)
        self._sampled = np.zeros(X.shape[0], bool)
        self._sampled[takes.firsts] = np.random.default_rng(0).permutation(n_takes) < _N_SAMPLED

    def voters(self, supervision: Supervision) -> Voters:
        answered = supervision.answered
        rows = np.flatnonzero(answered | self._sampled)
        n_each = (~self.takes.by_take(answered)).sum() / max(int((~answered[rows]).sum()), 1)
        stands_for = np.where(answered[rows], 1, n_each).astype(np.float32)
        parts = self.components, self.embedding.rows
        if len(rows) == len(answered):
            return Voters(rows, stands_for, self.smoother, *parts)
        return Voters(rows, stands_for, self.smoother.among(rows), *(part[rows] for part in parts))

    def reached(self, supervision: Supervision, island_gap: float) -> Mask:
        """The rows about which the labels say something.

        Edges and pairs connect. So does a gap that is shorter than the distance between the
        classes: a burst of near-identical photos is an island, but no stranger.
        """
        if supervision.open_set and supervision.n_classes < 2:  # Likeness alone decides.
            return np.ones(len(self.islands), bool)
        links = pair_matrix(self.islands[supervision.constraints.pairs], self.n_islands)
        parts = connected_components(links, directed=False)[1][self.islands]
        reached = np.isin(parts, parts[supervision.labelled])
        if reached.all() or supervision.n_classes == 1:
            return reached
        shores = np.concatenate(
            [thinned(np.flatnonzero(reached), 2000), thinned(supervision.labelled, 500)]
        )
        cut_off = np.flatnonzero(~reached)
        gaps = nearest(self.rows[shores], 1, self.rows[cut_off]).squared_distances[:, 0]
        examples = thinned(supervision.labelled[np.argsort(supervision.given, kind="stable")], 500)
        classes = supervision.labels[examples]
        between = squared_distances(self.rows[examples], self.rows[examples])[
            classes[:, None] != classes
        ]
        return reached | np.isin(parts, parts[cut_off[gaps < island_gap * np.median(between)]])


def thinned(rows: Array, limit: int) -> Array:
    return rows[np.linspace(0, len(rows) - 1, min(limit, len(rows))).astype(int)]
