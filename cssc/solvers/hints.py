"""From how well names fit some rows to examples that the solver can learn from."""

import numpy as np
from scipy.special import softmax

from cssc.solvers.tuning import Tuning
from cssc.support.arrays import UNLABELLED, Array, Indices

STRANGER = -2
_MAX_LABELS = 5000


class Hints:
    def __init__(self, rows: Array, log_odds: Array, tuning: Tuning | None = None) -> None:
        """`log_odds` has a column for each name."""
        self._tuning = tuning = tuning or Tuning()
        self._rows = _unit(rows)
        cosines = self._rows @ self._rows.T
        self._reaches = np.sort(cosines, axis=1)[
            :, -min(tuning.name_label_neighbors + 1, len(rows)), None
        ]
        likeness = np.exp(tuning.name_sharpness * (cosines - 1))
        inverse = np.linalg.inv(likeness + tuning.name_ridge * np.eye(len(rows)))
        shares = softmax(
            log_odds - tuning.name_bias * np.sort(log_odds, axis=0)[-3:].mean(axis=0), axis=1
        )
        self._shares = _blended(shares, inverse, tuning.name_own_class).clip(1e-3)
        self._fits = _blended(log_odds.max(axis=1, keepdims=True), inverse, tuning.name_own_fit)[
            :, 0
        ]

    def classes(self, examples: Array, labels: Indices, n_classes: int) -> Indices:
        """For each row a class, `STRANGER` or -1. Labelled examples outvote the names near them.

        The names are the first classes, and an example may be of any.
        """
        tuning, thinned = self._tuning, slice(None, None, len(labels) // _MAX_LABELS + 1)
        cosines = self._rows @ _unit(examples[thinned]).T
        nearness = np.exp(-tuning.name_label_sharpness * np.maximum(self._reaches - cosines, 0))
        n_names, fits = self._shares.shape[1], self._fits
        votes = np.pad(self._shares, ((0, 0), (0, n_classes - n_names)))
        # An example moves the rows near it by as much as the names are wrong about it.
        errors = (
            np.eye(n_classes)[labels[thinned]]
            - softmax(tuning.name_nearest_sharpness * cosines, axis=0).T @ votes
        )
        votes += nearness @ errors / (tuning.name_weight + nearness.sum(axis=1, keepdims=True))
        best, gaps = votes.argmax(axis=1), np.zeros(len(fits))
        for number in np.unique(best[best < n_names]):
            gaps[best == number] = np.sort(fits[best == number])[-3:].mean() - fits[best == number]
        is_example = (
            (votes.max(axis=1) > tuning.name_sure)
            & (gaps < tuning.name_typical_gap)
            & (fits > tuning.name_no_fit)
        )
        classes = np.where(is_example & (best < n_names), best, UNLABELLED)
        for number in set(range(n_names)) - {*classes.tolist(), *labels.tolist()}:
            row = votes[:, number].argmax()
            if votes[row, number] > tuning.name_likely and fits[row] > tuning.name_no_fit:
                classes[row] = number
        is_strange = (gaps > tuning.name_strange_gap) | (fits < tuning.name_no_fit)
        is_strange &= classes == UNLABELLED
        # One example of a stranger settles that there are strangers, so a few odd members must not.
        is_strange &= (is_strange.mean() >= tuning.name_fewest_strangers) | (
            fits < tuning.name_no_fit
        )
        classes[is_strange & (nearness.max(axis=1, initial=0) < tuning.name_near_a_label)] = (
            STRANGER
        )
        return np.asarray(classes)


def _blended(values: Array, inverse: Array, kept_share: float) -> Array:
    """With what a kernel ridge regression on all the other rows predicts."""
    surprises = inverse @ (values - values.mean(axis=0)) / np.diag(inverse)[:, None]
    return np.asarray(values - (1 - kept_share) * surprises)


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))
