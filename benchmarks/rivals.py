"""Other ways to find strangers. Each gives every row a class, and a score that is low for one."""

import numpy as np
from scipy.special import expit, softmax
from sklearn.preprocessing import normalize

from cssc.support.arrays import UNLABELLED, Array, Indices


def distance(X: Array, labels: Indices, mean_share: float) -> tuple[Indices, Array]:
    """The cosine to a class: a mix of that to its mean and that to its nearest example."""
    rows = normalize(X - X.mean(axis=0))
    examples = [rows[labels == number] for number in range(labels.max() + 1)]
    to_mean = rows @ normalize([of_class.mean(axis=0) for of_class in examples]).T
    to_nearest = np.column_stack([(rows @ of_class.T).max(axis=1) for of_class in examples])
    cosines = mean_share * to_mean + (1 - mean_share) * to_nearest
    return cosines.argmax(axis=1), cosines.max(axis=1)


def oslo(X: Array, labels: Indices, n_steps: int, lambda_z: float) -> tuple[Indices, Array]:
    """Open-set likelihood optimisation (Boudiaf et al. 2023), with λ_ξ = 0.05.

    Inlierness ξ, assignments z and the classes' centres are updated in turn. The score is the
    logit of ξ, times λ_ξ.
    """
    rows, known = normalize(X - X.mean(axis=0)), labels != UNLABELLED
    given = np.eye(labels.max() + 1)[labels[known]]
    cosines = rows @ normalize(given.T @ rows[known]).T
    z = np.full(cosines.shape, 1 / cosines.shape[1])
    for _ in range(n_steps):
        inlierness = expit(np.vecdot(z, cosines) / 0.05)[:, None]
        z = softmax(inlierness * cosines / lambda_z, axis=1)
        weights = inlierness * z
        weights[known] = given
        cosines = rows @ normalize(weights.T @ rows).T
    return cosines.argmax(axis=1), np.vecdot(softmax(cosines / lambda_z, axis=1), cosines)
