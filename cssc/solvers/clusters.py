"""Which rows look alike, and how many such groups there are."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.preprocessing import normalize

from cssc.solvers.geometry import Geometry
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices

PUT_ASIDE = 2
"""So many members that are skipped or called `other` take their group off the overview."""
_N_LINKED, _BLOCK = 4000, 4096


def find_clusters(geometry: Geometry, rows: Indices, tuning: Tuning) -> tuple[Indices, Array]:
    """For each row a number, and its cosine with the middle of its group.

    Groups are joined as long as their rows are alike on average. In large data that is done on a
    sample, and each other row goes to the nearest group.
    """
    if len(rows) < 2:
        return np.zeros(len(rows), int), np.ones(len(rows))
    embedded = geometry.embedding.rows[rows]
    walked = normalize(embedded[:, : embedded.shape[1] // 2])
    sample = np.sort(np.random.default_rng(0).permutation(len(rows))[:_N_LINKED])
    distances = squareform(1 - walked[sample] @ walked[sample].T, checks=False).clip(0)
    found = fcluster(linkage(distances, "average"), tuning.cluster_distance, "distance") - 1
    middles = _middles(walked[sample], found)
    parts = (walked[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
    numbers = np.concatenate([(part @ middles.T).argmax(axis=1) for part in parts])
    numbers[sample] = found
    return numbers, np.vecdot(embedded, _middles(embedded, numbers)[numbers]).astype(float)


def representatives(n_members: int, tuning: Tuning) -> Indices:
    """The places of those that stand for a group, in its order from the most typical on.

    They reach well out from its middle, or naming them would teach only that.
    """
    last = max(tuning.overview_reach * (n_members - 1), min(tuning.overview_size, n_members) - 1)
    return np.unique(np.linspace(0, last, tuning.overview_size).round().astype(int))


def _middles(rows: Array, numbers: Indices) -> Array:
    sums = np.zeros((numbers.max() + 1, rows.shape[1]), rows.dtype)
    np.add.at(sums, numbers, rows)
    return np.asarray(normalize(sums))
