"""How far to trust each kind of evidence, and the pairs: a maximum a posteriori fit."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cssc.arrays import Array, Indices, Mask
from cssc.solvers.probabilities import softmax

LABEL_NOISE = 0.02
PRIOR_WEIGHTS = (2.2, 1.8, 2.3)
"""Of the graph, the ridge regression and the class sizes."""
PRIOR_ERROR_RATE = 0.01
_PRIOR_SPREADS = np.array([0.7, 0.7, 0.5, 1.5, 0.5])
_BOUNDS = [(-4, 3), (-4, 3), (-4, 3), (-8, 0.5), (-15, 15)]


@dataclass(frozen=True)
class Trust:
    parameters: Array
    """The logarithms of the three weights, the logit of 2η, and the selection bias."""

    @classmethod
    def prior(cls, one_label_a_class: bool) -> "Trust":
        # A regression on one example a class is mostly noise, and nothing could check it.
        weights = np.multiply(PRIOR_WEIGHTS, [1, 0.3 if one_label_a_class else 1, 1])
        return cls(np.array([*np.log(weights), np.log(2 * PRIOR_ERROR_RATE), 0]))

    @property
    def weights(self) -> Array:
        return np.exp(self.parameters[:3]).astype(np.float32)

    @property
    def error_rate(self) -> float:
        return float(expit(self.parameters[3]) / 2)


@dataclass(frozen=True)
class LabelChecks:
    evidence: Array
    """Shape (3, labels, classes)."""
    classes: Indices

    def log_likelihood(self, trust: Trust) -> tuple[float, Array]:
        """With its gradient."""
        beliefs = softmax(np.tensordot(trust.weights, self.evidence, 1))
        rows = np.arange(len(beliefs))
        right = (1 - LABEL_NOISE) * beliefs[rows, self.classes]
        likelihood = right + LABEL_NOISE / beliefs.shape[1]
        surplus = self.evidence[:, rows, self.classes] - np.vecdot(self.evidence, beliefs)
        gradient = surplus @ (right / likelihood) * trust.weights
        return float(np.log(likelihood).sum(dtype=float)), np.array([*gradient, 0, 0])


@dataclass(frozen=True)
class PairChecks:
    evidence: Array
    """Shape (3, ends, classes)."""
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
        odds = np.log(says_same / (1 - says_same)) + trust.parameters[4]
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


def fit_trust(start: Trust, prior: Trust, checks: list[LabelChecks | PairChecks]) -> Trust:
    """The priors are normal on the parameters, but Cauchy on the bias: it is zero or huge."""

    def loss(parameters: Array) -> tuple[float, Array]:
        z = (parameters - prior.parameters) / _PRIOR_SPREADS
        value = z[:4] @ z[:4] / 2 + np.log1p(z[4] ** 2)
        gradient = np.array([*z[:4], 2 * z[4] / (1 + z[4] ** 2)]) / _PRIOR_SPREADS
        for check in checks:
            likelihood, slope = check.log_likelihood(Trust(parameters))
            value, gradient = value - likelihood, gradient - slope
        return value, gradient

    options = {"maxiter": 10, "ftol": 1e-4}
    return Trust(
        minimize(
            loss, start.parameters, jac=True, method="L-BFGS-B", bounds=_BOUNDS, options=options
        ).x
    )
