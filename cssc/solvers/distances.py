"""How far each row is from the nearest examples of a class. No example vouches for itself."""

import math

import numpy as np

from cssc.graph.kernel import squared_distances
from cssc.solvers.likeness import fair_sample
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Indices, Matrix

_MOST_EXAMPLES, _FEWEST_RUNS = 200, 3
_BLOCK = 4096


class ExampleDistances:
    def __init__(self, rows: Matrix, supervision: Supervision, n_nearest: int = 0) -> None:
        """By default the mean is over the square root of their number."""
        self._rows, self._runs, self._n_nearest = rows, supervision.runs, n_nearest
        shuffled = supervision.labelled[fair_sample(supervision.given)]
        classes = supervision.labels[shuffled]
        self.examples = [shuffled[classes == own][:_MOST_EXAMPLES] for own in np.unique(classes)]

    def of(self, classes: Indices, new_rows: Matrix | None = None) -> Array:
        """Logarithms of squared distances, each row's to its own class. NaN for a lone example."""
        rows, found = self._rows if new_rows is None else new_rows, np.empty(len(classes))
        for number, examples in enumerate(self.examples):
            members, taught = np.flatnonzero(classes == number), self._rows[examples]
            count = min(self._n_nearest or math.ceil(len(examples) ** 0.5), len(examples))
            # The windows of one labelled span would vouch for each other.
            has_runs = len(np.unique(self._runs[examples])) >= _FEWEST_RUNS
            groups = self._runs if has_runs else np.arange(len(self._runs))
            for part in (members[at : at + _BLOCK] for at in range(0, len(members), _BLOCK)):
                distances = squared_distances(rows[part], taught)
                if new_rows is None:
                    distances[groups[part, None] == groups[examples]] = np.inf
                found[part] = _near_mean(distances, count)
        return np.asarray(np.log(found + 1e-6))


def _near_mean(distances: Array, count: int) -> Array:
    nearest = np.partition(distances, count - 1, axis=1)[:, :count]
    return np.asarray(np.ma.masked_invalid(nearest).mean(axis=1).filled(np.nan))
