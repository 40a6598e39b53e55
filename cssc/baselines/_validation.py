"""Cross-validation on the labels and the pairs, for the methods whose source gives no settings."""

from collections.abc import Callable

import numpy as np

from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Indices, Mask

N_FOLDS = 4


def held_out_pairs(supervision: Supervision) -> Mask:
    return np.arange(len(supervision.constraints)) % N_FOLDS == 0


def validation_score(
    score_rows: Callable[[Indices], Array], supervision: Supervision, pairs: Mask
) -> float:
    """Held-out labels predicted right, plus the share of folds that agree with each of `pairs`.

    `score_rows` fits on the labels at the given positions and must not have seen those pairs.
    """
    given, constraints = supervision.given, supervision.constraints
    folds = np.empty(len(given), int)
    folds[np.argsort(given, kind="stable")] = np.arange(len(given)) % N_FOLDS
    folds[supervision.counts[given] == 1] = -1
    total = 0.0
    for fold in range(N_FOLDS):
        predicted = score_rows(np.flatnonzero(folds != fold)).argmax(axis=1)
        total += np.sum((predicted[supervision.labelled] == given)[folds == fold])
        first, second = predicted[constraints.pairs[pairs]].T
        total += np.sum((first == second) == constraints.same[pairs]) / N_FOLDS
    return total
