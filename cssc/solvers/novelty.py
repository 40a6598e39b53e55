"""Strangers by their distance from the examples, measured against the class's own spread.

`Familiarity` has one scale for all data. In a fixed scene every row is familiar on that scale.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri, stdtr, stdtrit

from cssc.solvers.distances import ExampleDistances, groups_of
from cssc.solvers.line import RankLine
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices, Matrix

_FEWEST_EXAMPLES = 5
_FAR_MEMBERS, _MOST_APART = 0.072, 0.67
_MAD_TO_DEVIATION = 1.48
_LEAST_SPREAD = 0.02


@dataclass(frozen=True)
class Novelty:
    """The probability of no named class rises with the logarithm of the distance."""

    distances: ExampleDistances
    line: RankLine | None
    """A lone class's. Without one, the rest say where it rises."""
    thresholds: Array
    """For each class, where it is halfway."""
    width: float = 1
    most: float = 1

    def of(self, rows: Matrix, classes: Indices, groups: Indices | None, rate: float) -> Array:
        found = self.distances.of(rows, classes, groups)
        if self.line:
            return self.line.beyond(found, rate)
        return np.nan_to_num(self.most * expit((found - self.thresholds[classes]) / self.width))


def find_novelty(
    rows: Matrix,
    close_ups: Matrix | None,
    beliefs: Array,
    supervision: Supervision,
    by_line: bool,
    tuning: Tuning,
) -> Novelty | None:
    """`close_ups` are there in a fixed scene."""
    if by_line:
        distances, found = _from_examples(rows, np.zeros(len(beliefs), int), supervision)
        line = RankLine.of(found[supervision.labelled], found)
        return Novelty(distances, line, np.zeros(1))
    if not supervision.open_set or not supervision.n_classes:
        return None
    if supervision.n_classes == 1:
        return _overlooked(rows, beliefs, supervision, tuning)
    return None if close_ups is None else _look_alikes(close_ups, beliefs, supervision, tuning)


def _from_examples(
    rows: Matrix, classes: Indices, supervision: Supervision, n_nearest: int = 0
) -> tuple[ExampleDistances, Array]:
    distances = ExampleDistances.fit(rows, supervision, n_nearest)
    return distances, distances.of(rows, classes, groups_of(supervision))


def _overlooked(
    rows: Matrix, beliefs: Array, supervision: Supervision, tuning: Tuning
) -> Novelty | None:
    """The strangers to a lone class of ordinary rows, if the familiarity has missed most of them.

    It does so when one odd example lies among them. Here it takes two to vouch for a row.
    """
    distances, found = _from_examples(rows, np.zeros(len(beliefs), int), supervision, 2)
    members = found[np.setdiff1d(supervision.labelled, supervision.chosen)]
    if len(members) < _FEWEST_EXAMPLES:
        return None
    middle, spread, freedom = _next_member(members)
    far = np.sort(found[found >= middle + spread * stdtrit(freedom, 1 - _FAR_MEMBERS)])[::-1]
    n_members = (len(found) - len(far)) / (1 - _FAR_MEMBERS)
    false_alarms = n_members * stdtr(freedom, (middle - far) / spread)
    n_apart = int(np.append(0, np.arange(1, len(far) + 1) - 2 * false_alarms).argmax())
    # If most of the folder is far, it is likelier that the examples are too alike.
    if not 2 * np.sum(beliefs[:, -1] > 0.5) < n_apart < _MOST_APART * len(found):
        return None
    return Novelty(distances, None, far[[n_apart - 1]] - 1e-6, tuning.alarm_width * spread)


def _look_alikes(
    close_ups: Matrix, beliefs: Array, supervision: Supervision, tuning: Tuning
) -> Novelty | None:
    """Doubt for the far end of each class, where a rare kind that resembles it would be."""
    distances, found = _from_examples(close_ups, classes := beliefs[:, :-1].argmax(1), supervision)
    # Where every row has a label, the examples show the spread.
    hidden = ~np.isnan(found) & (~supervision.known | supervision.known.all())
    if not hidden.any():
        return None
    middles = np.full(supervision.n_classes, np.median(found[hidden]))
    for number in np.unique(classes[hidden]):
        middles[number] = np.median(found[hidden & (classes == number)])
    deviations = np.abs(found - middles[classes])[hidden]
    spread = max(_MAD_TO_DEVIATION * float(np.median(deviations)), _LEAST_SPREAD)
    # As in Laplace's rule of succession, each example leaves less room for an unseen kind.
    far_shares = tuning.unseen_kinds / (supervision.one_a_run().counts + 1 + tuning.unseen_kinds)
    thresholds, width = middles - spread * ndtri(far_shares), tuning.alarm_width * spread
    return Novelty(distances, None, thresholds, width, tuning.look_alike_doubt)


def _next_member(members: Array) -> tuple[float, float, int]:
    """The middle, the scale and the degrees of freedom of Student's t for one more member."""
    freedom = max(len(members) - 1, 1)
    spread = float(members.std() * ((freedom + 2) / freedom) ** 0.5)
    return float(members.mean()), max(spread, _LEAST_SPREAD), freedom
