"""Strangers by their distance from the examples, measured against the class's own spread.

`Familiarity` has one scale for all data. In a fixed scene every row is familiar on that scale.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri, stdtr, stdtrit

from cssc.solvers.base import to_distributions
from cssc.solvers.distances import ExampleDistances
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Matrix

_FEWEST_EXAMPLES, _FEWEST_IN_A_SCENE = 5, 3
_NEARER_PART, _MOST_APART = 0.7, 0.67
_MAD_TO_DEVIATION = 1.48
_LEAST_SPREAD = 0.02


@dataclass(frozen=True)
class Novelty:
    """The probability of no named class rises with the logarithm of the distance."""

    distances: ExampleDistances
    fitted: Array
    """The fitted rows' own."""
    thresholds: Array
    """For each class, where it is halfway."""
    width: float
    most: float = 1
    is_alone: bool = False
    """Whether what the familiarity says is dropped, as it is without any example of a stranger."""

    def applied(self, beliefs: Array, new_rows: Matrix | None = None) -> Array:
        named, classes = beliefs[:, :-1], beliefs[:, :-1].argmax(axis=1)
        found = self.fitted if new_rows is None else self.distances.of(classes, new_rows)
        strange = self.most * expit((found - self.thresholds[classes]) / self.width)
        strange = np.fmax(strange, beliefs[:, -1])[:, None]
        return np.hstack([to_distributions(named) * (1 - strange), strange]).astype(beliefs.dtype)


def find_novelty(
    rows: Matrix, close_ups: Matrix | None, beliefs: Array, supervision: Supervision, tuning: Tuning
) -> Novelty | None:
    """`close_ups` are there in a fixed scene."""
    if not supervision.open_set or not supervision.n_classes or supervision.known.all():
        return None
    if supervision.n_classes > 1:
        return None if close_ups is None else _look_alikes(close_ups, beliefs, supervision, tuning)
    if close_ups is None:
        return _overlooked(rows, beliefs, supervision, tuning)
    return _unlike_the_scene(rows, supervision, tuning)


def _unlike_the_scene(rows: Matrix, supervision: Supervision, tuning: Tuning) -> Novelty:
    """For a lone class, such as good parts. It allows false alarms, since a miss is worse."""
    found = (distances := ExampleDistances(rows, supervision)).of(np.zeros(rows.shape[0], int))
    members = found[supervision.labelled]
    if len(members) < _FEWEST_IN_A_SCENE:
        members = found[found <= np.nanquantile(found, _NEARER_PART)]
    middle, spread, freedom = _next_member(members)
    threshold = middle + spread * stdtrit(freedom, 1 - tuning.false_alarms)
    # A few examples may be alike by chance, so the folder's own spread adds doubt.
    variances, weights = [spread**2, float(np.nanvar(found))], [len(members), _FEWEST_IN_A_SCENE]
    width = tuning.alarm_width * np.average(variances, weights=weights) ** 0.5
    is_alone = not (len(supervision.others) or len(supervision.constraints))
    return Novelty(distances, found, np.array([threshold]), width, 1, is_alone)


def _overlooked(
    rows: Matrix, beliefs: Array, supervision: Supervision, tuning: Tuning
) -> Novelty | None:
    """The strangers to a lone class of ordinary rows, if the familiarity has missed most of them.

    It does so when one odd example lies among them. Here it takes two to vouch for a row.
    """
    found = (distances := ExampleDistances(rows, supervision, 2)).of(np.zeros(len(beliefs), int))
    members = found[np.setdiff1d(supervision.labelled, supervision.chosen)]
    if len(members) < _FEWEST_EXAMPLES:
        return None
    middle, spread, freedom = _next_member(members)
    far = np.sort(found[found >= middle + spread * stdtrit(freedom, 1 - tuning.false_alarms)])[::-1]
    n_members = (len(found) - len(far)) / (1 - tuning.false_alarms)
    false_alarms = n_members * stdtr(freedom, (middle - far) / spread)
    n_apart = int(np.append(0, np.arange(1, len(far) + 1) - 2 * false_alarms).argmax())
    # If most of the folder is far, it is likelier that the examples are too alike.
    if not 2 * np.sum(beliefs[:, -1] > 0.5) < n_apart < _MOST_APART * len(found):
        return None
    return Novelty(distances, found, far[[n_apart - 1]] - 1e-6, tuning.alarm_width * spread)


def _look_alikes(
    close_ups: Matrix, beliefs: Array, supervision: Supervision, tuning: Tuning
) -> Novelty:
    """Doubt for the far end of each class, where a rare kind that resembles it would be."""
    classes, hidden = beliefs[:, :-1].argmax(axis=1), ~supervision.known
    found = (distances := ExampleDistances(close_ups, supervision)).of(classes)
    middles = np.zeros(supervision.n_classes)
    for number in np.unique(classes[hidden]):
        middles[number] = np.median(found[hidden & (classes == number)])
    deviations = np.abs(found - middles[classes])[hidden]
    spread = max(_MAD_TO_DEVIATION * float(np.median(deviations)), _LEAST_SPREAD)
    # As in Laplace's rule of succession, each example leaves less room for an unseen kind.
    far_shares = tuning.unseen_kinds / (supervision.one_a_run().counts + 1 + tuning.unseen_kinds)
    thresholds, width = middles - spread * ndtri(far_shares), tuning.look_alike_width * spread
    return Novelty(distances, found, thresholds, width, tuning.look_alike_doubt)


def _next_member(members: Array) -> tuple[float, float, int]:
    """The middle, the scale and the degrees of freedom of Student's t for one more member."""
    freedom = max(len(members) - 1, 1)
    spread = float(members.std() * ((freedom + 2) / freedom) ** 0.5)
    return float(members.mean()), max(spread, _LEAST_SPREAD), freedom
