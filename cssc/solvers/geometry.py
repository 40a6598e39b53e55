"""All that BeliefCSSC computes from the features alone, once for any labels and pairs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from cssc.arrays import Array, Mask, Matrix, Sparse
from cssc.constraints import pair_matrix
from cssc.graph.embedding import Embedding, PlainEmbedding
from cssc.graph.kernel import KernelMap, squared_distances
from cssc.graph.neighbours import EXACT_LIMIT, nearest
from cssc.graph.scaling import Scaling
from cssc.graph.smoother import Smoother
from cssc.graph.weights import adaptive_weights, mostly_mutual
from cssc.solvers.supervision import Supervision

SHARPNESS = 10.0
ONE_SIDED = 0.1
"""What is left of an edge that only one of its ends lists."""


@dataclass(frozen=True)
class Effort:
    """How finely each step is approximated."""

    n_neighbors: int
    alpha: float
    n_steps: int
    n_probes: int
    n_landmarks: int
    rank: int
    embedding_rank: int
    n_examples: int
    rounds_without_pairs: int
    rounds_with_pairs: int


THOROUGH = Effort(20, 0.95, 20, 64, 1024, 320, 128, 1500, 6, 12)
QUICK = Effort(10, 0.97, 12, 12, 192, 127, 64, 800, 3, 8)


class Geometry:
    def __init__(self, X: Matrix, open_set: bool, weights: Array | None = None) -> None:
        """Each column's share of the squared distances is multiplied by its weight."""
        self.effort = effort = THOROUGH if X.shape[0] <= EXACT_LIMIT else QUICK
        self.scaling = scaling = Scaling.fit(X)
        if weights is not None:
            self.scaling = replace(scaling, factors=scaling.factors * np.sqrt(weights))
        self.rows = self.scaling.apply(X)
        neighbours = nearest(self.rows, effort.n_neighbors)
        edges = adaptive_weights(neighbours, SHARPNESS).astype(np.float32)
        graph = mostly_mutual(neighbours.matrix(edges), ONE_SIDED)
        sample = _thinned(np.arange(X.shape[0]), 300)
        typical = squared_distances(self.rows[sample], self.rows[sample]).mean() or 1
        self.reaches: Array = neighbours.squared_distances.mean(axis=1) / typical
        """How far each row's neighbours are, in mean squared distances."""
        self.smoother = Smoother(graph, effort.alpha, effort.n_steps)
        self.kernel_map = KernelMap.fit(self.rows, effort.n_landmarks, effort.rank)
        self.components: Array = self.kernel_map.apply(self.rows)
        # In a large closed set it only tempers the confidence, which is not worth a walk.
        kind = Embedding if open_set or effort is THOROUGH else PlainEmbedding
        self.embedding = kind.fit(self.components[:, :-1], neighbours, effort.embedding_rank)
        # The graph is symmetric, so its strong components are its components, found faster.
        self.n_islands, self.islands = connected_components(
            self.smoother.graph, connection="strong"
        )

    def place(self, X: Matrix) -> tuple[Sparse, Array, Array]:
        """For new rows: their edges to the fitted ones, their components and their embedding."""
        scaled = self.scaling.apply(X)
        neighbours = nearest(self.rows, self.effort.n_neighbors, scaled)
        components = self.kernel_map.apply(scaled.astype(float))
        edges = neighbours.matrix(adaptive_weights(neighbours, SHARPNESS))
        return edges, components, self.embedding.apply(components[:, :-1], neighbours)

    def reached(self, supervision: Supervision) -> Mask:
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
            [_thinned(np.flatnonzero(reached), 2000), _thinned(supervision.labelled, 500)]
        )
        cut_off = np.flatnonzero(~reached)
        gaps = nearest(self.rows[shores], 1, self.rows[cut_off]).squared_distances[:, 0]
        examples = _thinned(supervision.labelled[np.argsort(supervision.given, kind="stable")], 500)
        classes = supervision.labels[examples]
        between = squared_distances(self.rows[examples], self.rows[examples])[
            classes[:, None] != classes
        ]
        return reached | np.isin(parts, parts[cut_off[gaps < 0.75 * np.median(between)]])


def _thinned(rows: Array, limit: int) -> Array:
    return rows[np.linspace(0, len(rows) - 1, min(limit, len(rows))).astype(int)]
