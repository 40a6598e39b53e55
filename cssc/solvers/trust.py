"""How far to trust each kind of evidence, and the pairs: a maximum a posteriori fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cssc.solvers.probabilities import softmax
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices, Mask


@dataclass(frozen=True)
class Trust:
    parameters: Array
    """The logarithm of each kind's weight, the logit of 2η, and the selection bias."""

    @classmethod
    def of(cls, weights: Sequence[float], error_rate: float) -> "Trust":
        return cls(np.array([*np.log(weights), np.log(2 * error_rate), 0]))

    @property
    def weights(self) -> Array:
        return np.exp(self.parameters[:-2]).astype(np.float32)

    @property
    def error_rate(self) -> float:
        return float(expit(self.parameters[-2]) / 2)

    @property
    def bias(self) -> float:
        return float(self.parameters[-1])


@dataclass(frozen=True)
class LabelChecks:
    evidence: Array
    """Shape (kinds, labels, classes)."""
    classes: Indices
    noise: float
    """The share of labels that say nothing."""

    def log_likelihood(self, trust: Trust) -> tuple[float, Array]:
        """With its gradient."""
        beliefs = softmax(np.tensordot(trust.weights, self.evidence, 1))
        rows = np.arange(len(beliefs))
        right = (1 - self.noise) * beliefs[rows, self.classes]
        likelihood = right + self.noise / beliefs.shape[1]
        surplus = self.evidence[:, rows, self.classes] - np.vecdot(self.evidence, beliefs)
        gradient = surplus @ (right / likelihood) * trust.weights
        return float(np.log(likelihood).sum(dtype=float)), np.array([*gradient, 0, 0])


@dataclass(frozen=True)
class PairChecks:
    evidence: Array
    """Shape (kinds, ends, classes)."""
    cavities: Array
    """What labels and the other pairs say of each end."""
    same: Mask

    def log_likelihood(self, trust: Trust) -> tuple[float, Array]:
        """With its gradient.

        The selection bias shifts the odds of "same" for all pairs alike. Without it, a user who
        gives only must-links would seem to be wrong most of the time.
        """
        n_pairs, error_rate = len(self.same), trust.error_rate
        beliefs = softmax(np.tensordot(trust.weights, self.evidence, 1) + self.cavities)
        joint = beliefs[:n_pairs] * beliefs[n_pairs:]
        alike = np.clip(joint.sum(axis=1, dtype=float), 0, 1)
        says_same = error_rate + (1 - 2 * error_rate) * alike
        odds = np.log(says_same / (1 - says_same)) + trust.bias
        residual = self.same - expit(odds)
        slope = residual / (says_same * (1 - says_same))
        expected = np.vecdot(self.evidence, beliefs)
        alike_gradient = np.vecdot(self.evidence[:, :n_pairs] + self.evidence[:, n_pairs:], joint)
        alike_gradient -= alike * (expected[:, :n_pairs] + expected[:, n_pairs:])
        gradient = [
            *(alike_gradient @ slope * (1 - 2 * error_rate) * trust.weights),
            slope @ (1 - 2 * alike) * error_rate * (1 - 2 * error_rate),
            residual.sum(),
        ]
        return float(-np.logaddexp(0, np.where(self.same, -odds, odds)).sum()), np.array(gradient)


def fit_trust(
    start: Trust, prior: Trust, checks: Sequence[LabelChecks | PairChecks], tuning: Tuning
) -> Trust:
    """The priors are normal on the parameters, but Cauchy on the bias: it is zero or huge."""
    scales = np.array([*tuning.weight_spreads, tuning.error_spread, tuning.bias_spread])

    def loss(parameters: Array) -> tuple[float, Array]:
        z = (parameters - prior.parameters) / scales
        value = z[:-1] @ z[:-1] / 2 + np.log1p(z[-1] ** 2)
        gradient = np.array([*z[:-1], 2 * z[-1] / (1 + z[-1] ** 2)]) / scales
        for check in checks:
            likelihood, slope = check.log_likelihood(Trust(parameters))
            value, gradient = value - likelihood, gradient - slope
        return value, gradient

    bounds = [*[(-4, 3)] * len(prior.weights), (-8, 0.5), (-15, 15)]
    options = {"maxiter": 10, "ftol": 1e-4}
    best = minimize(
        loss, start.parameters, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return Trust(best.x)
