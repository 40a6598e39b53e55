"""Where a class ends, from the ranks of its examples' own scores (conformal prediction).

Each example was scored without itself, as a new member would be. So a new member passes the k-th
highest of n scores with a chance of k / (n + 1), whatever the data.
"""

import math
from dataclasses import dataclass

import numpy as np

from cssc.support.arrays import Array

USUAL_FALSE_ALARMS = 0.1
_FEWEST, _NEARER_PART = 3, 0.7
_LEAST_SPREAD, _SPREAD_OF_A_FEW = 0.02, 0.1
_TAIL = 0.5
"""Beyond the highest score, the rate is taken to fall by e in so many standard deviations."""


@dataclass(frozen=True)
class RankLine:
    scores: Array
    """Logarithms of distances, in order."""
    n_examples: int

    @classmethod
    def of(cls, examples: Array, candidates: Array) -> "RankLine":
        """For under three examples, the nearer of the rows that may be members stand in."""
        scores = examples[~np.isnan(examples)]
        if len(scores) < _FEWEST and len(others := candidates[~np.isnan(candidates)]):
            scores = others[others <= np.quantile(others, _NEARER_PART)]
        return cls(np.sort(scores) if len(scores) else np.zeros(1), len(examples))

    def beyond(self, scores: Array, rate: float) -> Array:
        """The probability of being no member. It is over a half for that share of the members."""
        count = len(self.scores)
        shares = np.interp(scores, self.scores, np.arange(count, 0, -1) / (count + 1))
        spread = max(float(self.scores.std()), _SPREAD_OF_A_FEW / count**0.5, _LEAST_SPREAD)
        shares *= np.exp(np.minimum(self.scores[-1] - scores, 0) / (_TAIL * spread))
        return np.nan_to_num(rate / (rate + shares))

    def unusualness(self, scores: Array) -> Array:
        """As a distance, where 1 is an example's usual."""
        return np.nan_to_num(np.exp((scores - np.median(self.scores)) / 2))


def examples_needed(rate: float) -> int:
    """With fewer, even the highest score is passed more often."""
    return math.ceil(round(1 / rate, 6)) - 1
