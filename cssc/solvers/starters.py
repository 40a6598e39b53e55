"""Typical and varied rows: the ones to name when there are no labels yet."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from cssc.arrays import Matrix
from cssc.graph.scaling import Scaling

_SAMPLE = 4000


def typical_rows(X: Matrix, count: int) -> list[int]:
    """The row nearest to the centre of each of `count` clusters, the largest cluster first."""
    sample = np.sort(np.random.default_rng(0).permutation(X.shape[0])[:_SAMPLE])
    rows = Scaling.fit(X).apply(X[sample])
    clusters = KMeans(min(count, len(sample)), n_init=3, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Identical rows.
        distances = clusters.fit_transform(rows)
    sizes = np.bincount(clusters.labels_, minlength=distances.shape[1])
    nearest = sample[distances.argmin(axis=0)[np.argsort(-sizes, kind="stable")]]
    return list(dict.fromkeys(nearest.tolist()))
