"""How far each row is from the nearest examples of a class. No example vouches for itself."""

import math
from dataclasses import dataclass

import numpy as np

from cssc.graph.kernel import squared_distances
from cssc.solvers.likeness import fair_sample
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Indices, Matrix

_MOST_EXAMPLES, _FEWEST_RUNS = 200, 3
_BLOCK = 4096


@dataclass(frozen=True)
class ExampleDistances:
    rows: Array
    classes: Indices
    groups: Indices
    n_nearest: int

    @classmethod
    def fit(cls, rows: Matrix, supervision: Supervision, n_nearest: int = 0) -> "ExampleDistances":
        """By default the mean is over the square root of their number."""
        shuffled = supervision.labelled[fair_sample(supervision.given)]
        classes = supervision.labels[shuffled]
        kept = np.concatenate([shuffled[classes == c][:_MOST_EXAMPLES] for c in np.unique(classes)])
        return cls(rows[kept], supervision.labels[kept], groups_of(supervision)[kept], n_nearest)

    def of(self, rows: Matrix, classes: Indices, groups: Indices | None = None) -> Array:
        """Logarithms of squared distances, each row's to its own class. NaN for a lone example.

        Fitted rows come with their `groups_of`.
        """
        found = np.empty(len(classes))
        for number in np.unique(classes):
            members, examples = (np.flatnonzero(c == number) for c in (classes, self.classes))
            count = min(self.n_nearest or math.ceil(len(examples) ** 0.5), len(examples))
            for part in (members[at : at + _BLOCK] for at in range(0, len(members), _BLOCK)):
                distances = squared_distances(rows[part], self.rows[examples])
                if groups is not None:
                    distances[groups[part, None] == self.groups[examples]] = np.inf
                found[part] = _near_mean(distances, count)
        return np.asarray(np.log(found + 1e-6))


def groups_of(supervision: Supervision) -> Indices:
    """A number for each row. The windows of one span, or the frames of one burst, share theirs,
    since they would vouch for each other. That needs enough other examples of their class.
    """
    groups = supervision.runs.copy()
    for number in range(supervision.n_classes) if len(supervision.links_in_runs) else ():
        members = np.flatnonzero(supervision.labels == number)
        sizes = np.unique(groups[members], return_counts=True)[1]
        if len(sizes) < _FEWEST_RUNS or 2 * sizes.max() > len(members):
            groups[members] = len(groups) + members
    return groups


def _near_mean(distances: Array, count: int) -> Array:
    """Along the last axis, of the smallest that are finite. NaN if there is none."""
    nearest = np.sort(distances, axis=-1)[..., :count]
    n_finite = (is_finite := np.isfinite(nearest)).sum(axis=-1)
    return np.asarray(nearest.sum(axis=-1, where=is_finite) / np.where(n_finite, n_finite, np.nan))
