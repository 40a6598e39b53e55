"""The K-NN graph and the kernel that the baselines share."""

import numpy as np
from sklearn.metrics import euclidean_distances

from cssc.graph.neighbours import nearest
from cssc.graph.weights import rbf_graph, typical_distance
from cssc.support.arrays import Array, Matrix, Sparse

DENSE_LIMIT = 10_000


def knn_graph(X: Matrix, n_neighbors: int, sigma: float | None) -> Sparse:
    """The graph of CSSC. Without a σ, it is the typical distance to a neighbour."""
    neighbours = nearest(X, n_neighbors)
    return rbf_graph(neighbours, sigma or typical_distance(neighbours))


def require_small(X: Matrix) -> None:
    if X.shape[0] > DENSE_LIMIT:
        raise ValueError(
            f"this method is dense and takes at most {DENSE_LIMIT} rows; got {X.shape[0]}"
        )


def rbf_kernel(X: Matrix, sigma: float | None = None, width: float = 1.0) -> Array:
    """exp(-d² / 2σ²). Without a σ, 2σ² is `width` times the mean squared distance."""
    require_small(X)
    distances = euclidean_distances(X.astype(float), squared=True)
    return np.asarray(
        np.exp(-distances / (2 * sigma**2 if sigma else width * (distances.mean() or 1)))
    )
