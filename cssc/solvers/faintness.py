"""In a fixed scene, a frame in which little has changed is of no class whose examples show much."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cssc.solvers.base import to_distributions
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array

_QUIET_SHARE = 0.1


@dataclass(frozen=True)
class Faintness:
    """Its amounts are the logarithms of how much has changed."""

    least: Array
    """For each class, the amount below which a member is unlikely."""
    tuning: Tuning

    @classmethod
    def of(cls, amounts: Array, supervision: Supervision, tuning: Tuning) -> "Faintness":
        """A class such as `empty`, as quiet as the quietest frames, has no least amount."""
        examples = [amounts[supervision.labels == own] for own in range(supervision.n_classes)]
        gap, quiet = tuning.faint_gap, np.quantile(amounts, _QUIET_SHARE)
        least = np.array(
            [min(own.mean() - gap, np.quantile(own, 0.05) - gap / 4) for own in examples]
        )
        return cls(np.where(least > quiet, least, -np.inf), tuning)

    def applied(self, beliefs: Array, amounts: Array) -> Array:
        """What a class loses goes to a fainter class or, if there is none, to no named class."""
        named, other = np.hsplit(beliefs, [len(self.least)])
        fits = expit((amounts[:, None] - self.least) / self.tuning.faint_width)
        fits += self.tuning.faint_members * (1 - fits)
        kept = named.sum(axis=1, keepdims=True)
        if other.size:
            kept *= fits.max(axis=1, keepdims=True)
            other = 1 - kept
        return np.hstack([kept * to_distributions(named * fits), other]).astype(beliefs.dtype)
