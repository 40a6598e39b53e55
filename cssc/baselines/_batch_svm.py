"""Many SVMs on one kernel at once, for labellings that differ."""

import numpy as np

from cssc.support.arrays import Array

_RELAXATION = 1.6


class BatchSVM:
    """Minimise |w|²/2 + Σ C_i hinge(y_i (f_i + b)) for each column of y, by ADMM.

    Its linear step is a ridge regression that does not depend on y, so a hundred labellings cost
    one matrix product a step. With libsvm, S4VM's thousands of fits would take hours.
    """

    def __init__(self, kernel: Array, costs: Array) -> None:
        stiffness = 2 * np.minimum(costs, 5 / kernel.diagonal().mean().clip(1e-12))
        inverse = np.linalg.inv(kernel + np.diag(1 / stiffness))
        sums = inverse.sum(axis=0)
        self._to_coefficients = (inverse - np.outer(sums, sums) / sums.sum()).astype(np.float32)
        self._costs = costs.astype(np.float32)[:, None]
        self._slack = (1 / stiffness).astype(np.float32)[:, None]
        self._state: Array | None = None

    def fit(self, labellings: Array, n_steps: int) -> tuple[Array, Array]:
        """The decision values and each column's objective. It goes on from the previous call."""
        if self._state is None:
            self._state = labellings.copy()
        for _ in range(n_steps):
            push = labellings * np.clip(1 - labellings * self._state, 0, self._costs * self._slack)
            targets = self._state + 2 * push
            coefficients = self._to_coefficients @ targets
            values = targets - self._slack * coefficients
            self._state += _RELAXATION * (values - self._state - push)
        hinges = self._costs * np.maximum(1 - labellings * values, 0)
        return values, np.sum(coefficients * values / 2 + hinges, axis=0)
