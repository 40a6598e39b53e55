"""Edge weights and their normalisation."""

import warnings

import numpy as np
from scipy import sparse

from cssc.graph.neighbours import Neighbours
from cssc.support.arrays import Array, Matrix, Sparse

_NEGLIGIBLE = 1e-100


def rbf_weights(neighbours: Neighbours, sigma: float) -> Array:
    """exp(-d² / 2σ²) for each listed neighbour."""
    weights = np.exp(-neighbours.squared_distances.astype(float) / (2 * sigma**2))
    return np.where(weights > _NEGLIGIBLE, weights, 0)


def rbf_graph(neighbours: Neighbours, sigma: float) -> Sparse:
    """The papers' K-NN graph: an edge when either end lists the other."""
    weights = rbf_weights(neighbours, sigma)
    if (isolated := np.mean(weights[:, 0] == 0)) > 0.1:
        warnings.warn(
            f"sigma (σ) = {sigma:g} is too small for these features: all weights of "
            f"{isolated:.0%} of the rows vanish. Scale the features, or try "
            f"sigma={typical_distance(neighbours):.3g}.",
            stacklevel=2,
        )
    directed = neighbours.matrix(weights)
    return directed.maximum(directed.T).tocsr()


def typical_distance(neighbours: Neighbours) -> float:
    """The root mean square distance to a neighbour: a width that suits the data's scale."""
    return float(np.sqrt(neighbours.squared_distances.mean())) or 1.0


def adaptive_weights(neighbours: Neighbours, sharpness: float) -> Array:
    """exp(-sharpness d² / d_K²), with d_K the distance to each row's farthest neighbour."""
    reach = neighbours.squared_distances[:, -1:]
    return np.asarray(
        np.exp(-sharpness * neighbours.squared_distances / np.where(reach > 0, reach, 1))
    )


def mostly_mutual(listed: Sparse, one_sided: float) -> Sparse:
    """A symmetric graph that keeps only that share of an edge which just one end lists."""
    listed.sort_indices()
    listing = listed.T.tocsr()
    return one_sided * (listed + listing) + (1 - 2 * one_sided) * listed.minimum(listing)


def reciprocal(values: Array) -> Array:
    """1 / values, and 0 where a value is 0."""
    return np.asarray(np.divide(1, values, out=np.zeros_like(values), where=values != 0))


def normalise(graph: Matrix) -> Matrix:
    """D^-1/2 W D^-1/2, with D the row sums of absolute values."""
    scale = reciprocal(np.sqrt(abs(graph).sum(axis=1)))
    if not sparse.issparse(graph):
        return scale[:, None] * graph * scale
    scaled = sparse.csr_array(graph, copy=True)
    scaled.data *= scale.repeat(np.diff(scaled.indptr))
    scaled.data *= scale[scaled.indices]
    return scaled


def laplacian(graph: Sparse) -> Sparse:
    """D - W, with D the row sums of absolute values: signed edges keep it semi-definite."""
    return (sparse.diags_array(abs(graph).sum(axis=1)) - graph).tocsr()
