"""From how well names fit some rows to examples that the solver can learn from."""

import numpy as np
from scipy.special import softmax

from cssc.arrays import UNLABELLED, Array, Indices

STRANGER = -2
_NAME_BIAS = 0.4
"""Some names score higher than others whatever they are shown: this share of that is removed."""
_SHARPNESS, _RIDGE = 3.0, 0.5
_OWN_CLASS, _OWN_FIT = 0.7, 0.4
"""A row's own say, against that of the rows like it, in which name fits best and in how well."""
_SURE, _LIKELY = 0.35, 0.25
_TYPICAL_GAP, _STRANGE_GAP, _NO_FIT = 2.5, 5.3, -10.0
"""In log-odds: below the best fits of its name a row is no example, or a stranger; and any fit."""
_LABEL_SHARPNESS, _NAMES_WEIGHT, _NEAR_A_LABEL, _NEAREST = 7.0, 0.5, 0.9, 30
_N_NEIGHBORS = 3
"""A labelled example has its full weight if it is as near as so many of the rows are."""
_MAX_LABELS = 5000


class Hints:
    def __init__(self, rows: Array, log_odds: Array) -> None:
        """`log_odds` has a column for each name."""
        self._rows = _unit(rows)
        cosines = self._rows @ self._rows.T
        self._reaches = np.sort(cosines, axis=1)[:, -min(_N_NEIGHBORS + 1, len(rows)), None]
        likeness = np.exp(_SHARPNESS * (cosines - 1))
        inverse = np.linalg.inv(likeness + _RIDGE * np.eye(len(rows)))
        shares = softmax(
            log_odds - _NAME_BIAS * np.sort(log_odds, axis=0)[-3:].mean(axis=0), axis=1
        )
        self._shares = _blended(shares, inverse, _OWN_CLASS).clip(1e-3)
        self._fits = _blended(log_odds.max(axis=1, keepdims=True), inverse, _OWN_FIT)[:, 0]

    def classes(self, examples: Array, labels: Indices, n_classes: int) -> Indices:
        """For each row a class, `STRANGER` or -1. Labelled examples outvote the names near them.

        The names are the first classes, and an example may be of any.
        """
        thinned = slice(None, None, len(labels) // _MAX_LABELS + 1)
        cosines = self._rows @ _unit(examples[thinned]).T
        nearness = np.exp(-_LABEL_SHARPNESS * np.maximum(self._reaches - cosines, 0))
        n_names, fits = self._shares.shape[1], self._fits
        votes = np.pad(self._shares, ((0, 0), (0, n_classes - n_names)))
        # An example moves the rows near it by as much as the names are wrong about it.
        errors = np.eye(n_classes)[labels[thinned]] - softmax(_NEAREST * cosines, axis=0).T @ votes
        votes += nearness @ errors / (_NAMES_WEIGHT + nearness.sum(axis=1, keepdims=True))
        best, gaps = votes.argmax(axis=1), np.zeros(len(fits))
        for number in np.unique(best[best < n_names]):
            gaps[best == number] = np.sort(fits[best == number])[-3:].mean() - fits[best == number]
        is_example = (votes.max(axis=1) > _SURE) & (gaps < _TYPICAL_GAP) & (fits > _NO_FIT)
        classes = np.where(is_example & (best < n_names), best, UNLABELLED)
        for number in set(range(n_names)) - {*classes.tolist(), *labels.tolist()}:
            row = votes[:, number].argmax()
            if votes[row, number] > _LIKELY and fits[row] > _NO_FIT:
                classes[row] = number
        is_strange = ((gaps > _STRANGE_GAP) | (fits < _NO_FIT)) & (classes == UNLABELLED)
        classes[is_strange & (nearness.max(axis=1, initial=0) < _NEAR_A_LABEL)] = STRANGER
        return np.asarray(classes)


def _blended(values: Array, inverse: Array, own: float) -> Array:
    """With what a kernel ridge regression on all the other rows predicts."""
    surprises = inverse @ (values - values.mean(axis=0)) / np.diag(inverse)[:, None]
    return np.asarray(values - (1 - own) * surprises)


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))
