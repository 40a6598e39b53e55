"""Which labels look wrong."""

import numpy as np
from scipy.linalg import inv
from scipy.special import expit

from cssc.solvers.probabilities import TINY
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices

_SHAKY = 1.5
"""The log-odds against a label at which it counts half in the regression."""


def doubt_labels(
    heard: Array, components: Array, supervision: Supervision, tuning: Tuning
) -> tuple[Array, Indices]:
    """For each label the probability that it is wrong, and the class that is likeliest instead.

    `heard` is what the other answers say of its row. Wrong labels vouch for each other there, so
    a regression of its own hears them again, each as far as it was believed.
    """
    given, logits = supervision.given, np.log(heard.astype(float) + TINY)
    if supervision.n_classes < 2:
        return np.zeros(len(given)), given
    weights = expit(_SHAKY - _against(logits, given)[0]).astype(np.float32)
    say = len(given) / (len(given) + tuning.suspect_labels_a_class * supervision.n_classes)
    left_out = _left_out(components[supervision.labelled], given, weights, tuning.ridge)
    logits += say * tuning.suspect_margin * left_out
    odds, rivals = _against(logits / (1 + say * tuning.suspect_tempering), given)
    checkable = supervision.one_a_run().counts[given] > 1
    return expit(odds - np.log(tuning.suspect_odds)) * checkable, rivals


def _against(logits: Array, given: Indices) -> tuple[Array, Indices]:
    """The log-odds of the likeliest other class against the given one, and that class."""
    rows, others = np.arange(len(given)), logits.copy()
    others[rows, given] = -np.inf
    return others.max(axis=1) - logits[rows, given], others.argmax(axis=1)


def _left_out(rows: Array, given: Indices, weights: Array, ridge: float) -> Array:
    """What a weighted ridge regression predicts for each row without its own label."""
    targets, weighted = np.eye(given.max() + 1, dtype=np.float32)[given], rows.T * weights
    solved = rows @ inv(weighted @ rows + ridge * np.eye(rows.shape[1])).astype(np.float32)
    leverage = np.minimum(weights * np.vecdot(solved, rows), 0.999)[:, None]
    return np.asarray((solved @ (weighted @ targets) - leverage * targets) / (1 - leverage))
