"""Kernel machines for a precomputed kernel, one class against the rest."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from sklearn.svm import SVC

from cssc.support.arrays import Array, Indices

Machine: TypeAlias = Callable[[Array, Array, Array, float], Array]
"""(kernel among the examples, kernel from all rows to them, ±1 targets, λ) -> scores."""


def signed_targets(classes: Indices, n_classes: int) -> Array:
    return np.where(classes[:, None] == np.arange(n_classes), 1.0, -1.0)


def least_squares(among: Array, to_examples: Array, targets: Array, penalty: float) -> Array:
    """Minimise Σ (y - f - b)² + λ |f|², with b free."""
    size = len(among)
    system = np.pad(among + penalty * np.eye(size), (0, 1), constant_values=1)
    system[-1, -1] = 0
    solution = np.linalg.solve(system, np.pad(targets, [(0, 1), (0, 0)]))
    return np.asarray(to_examples @ solution[:-1] + solution[-1])


def support_vectors(among: Array, to_examples: Array, targets: Array, penalty: float) -> Array:
    """Minimise Σ hinge(y (f + b)) + λ |f|² with libsvm."""

    def decide(column: Array) -> Array:
        if np.ptp(column) == 0:
            return np.full(len(to_examples), column[0])
        machine = SVC(C=1 / (2 * penalty), kernel="precomputed", tol=1e-5).fit(among, column)
        return np.asarray(
            to_examples[:, machine.support_] @ machine.dual_coef_[0] + machine.intercept_
        )

    if targets.shape[1] == 2:
        return np.outer(decide(targets[:, 1]), [-1, 1])
    return np.column_stack([decide(column) for column in targets.T])
