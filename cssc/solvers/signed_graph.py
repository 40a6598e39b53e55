"""Section 2 of Gong et al. (2014): from labels and pairs to a signed graph."""

import numpy as np
from scipy import sparse

from cssc.constraints import pair_matrix
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import UNLABELLED, Matrix, Sparse


def initial_constraints(supervision: Supervision, balanced: bool = True) -> Sparse:
    """Equation 1: 1 on the diagonal and for similar pairs, -γ for dissimilar ones.

    Where a pair was given both ways the two cancel; between two labelled rows the labels decide.
    """
    n_items, labelled, given = len(supervision.labels), supervision.labelled, supervision.given
    first, second = np.triu_indices(len(labelled), k=1)
    constraints = supervision.constraints
    extra = (supervision.labels[constraints.pairs] == UNLABELLED).any(axis=1)
    pairs = np.concatenate(
        [np.column_stack([labelled[first], labelled[second]]), constraints.pairs[extra]]
    )
    same = np.concatenate([given[first] == given[second], constraints.same[extra]])
    signs = pair_matrix(pairs[same], n_items) - pair_matrix(pairs[~same], n_items)
    n_similar, n_dissimilar = (signs > 0).nnz // 2, (signs < 0).nnz // 2
    if balanced and n_dissimilar:
        signs.data[signs.data < 0] *= (n_similar + n_items) / n_dissimilar
    return (signs + sparse.eye_array(n_items)).tocsr()


def prune(weights: Matrix, epsilon: float) -> Sparse:
    """The average with the transpose, without its entries below ε in magnitude."""
    symmetric = (weights + weights.T) / 2
    return sparse.csr_array(symmetric * (abs(symmetric) > np.nextafter(epsilon, 0)))
