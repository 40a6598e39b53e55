"""A scorer of patches for each class of a fixed scene. The labels alone teach it where to look."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from cssc.scenes.patches import are_present, of_worst_patches, rarities_in, spots_in
from cssc.solvers.geometry import thinned
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices, Mask

_MOST_ANSWERED, _N_UNANSWERED = 100, 100
_FLOOR = 1e-4
_BLOCK = 2048


@dataclass(frozen=True)
class SpotScorers:
    weights: Array
    """A column for each state, with the intercept last. The plain state has zeros."""

    @classmethod
    def fit(
        cls, patches: Array, beliefs: Array, answered: Mask, plain: int, tuning: Tuning
    ) -> "SpotScorers":
        """The last column of the beliefs is for no named class. It is the plain one by default.

        A state that nothing was said to be in cannot be found by its patches.
        """
        weights = np.zeros((patches["spots"].shape[-1] + 1, beliefs.shape[1]), np.float32)
        answered = answered & are_present(patches)
        for number in set(range(beliefs.shape[1])) - {plain % beliefs.shape[1]}:
            is_member = answered & (beliefs[:, number] > 0.5)
            sides = np.flatnonzero(is_member), np.flatnonzero(answered & ~is_member)
            weights[:, number] = fit_scorer(patches, *sides, 1 - beliefs[:, number], tuning)
            weights[-1, number] += 0 if is_member.any() else np.log(_FLOOR)
        return cls(weights)

    def scores(self, patches: Array) -> Array:
        """Log-odds against a plain picture, by each picture's three best patches."""
        scores = np.empty((len(patches), self.weights.shape[1]))
        for part in (slice(at, at + _BLOCK) for at in range(0, len(patches), _BLOCK)):
            by_spot = (spots_in(patches[part]) @ self.weights[:-1] + self.weights[-1]).mT
            scores[part] = of_worst_patches(by_spot, patches["spot_sizes"][part, None])
        return scores

    def applied(self, beliefs: Array, patches: Array, weight: Array) -> Array:
        scores = self.scores(patches)[:, : beliefs.shape[1]]
        return np.asarray(softmax(np.log(beliefs + _FLOOR) + weight * scores, axis=1))


def fit_scorer(
    patches: Array, members: Indices, others: Indices, unlikeness: Array, tuning: Tuning
) -> Array:
    """A balanced logistic regression of each member's rarest spot against all spots of others.

    Some rows without an answer join those, as far as they are quiet and unlike the class.
    """
    unanswered = np.setdiff1d(np.flatnonzero(are_present(patches)), [*members, *others])
    sample = np.random.default_rng(0).permutation(unanswered)[:_N_UNANSWERED]
    members, others = thinned(members, _MOST_ANSWERED), thinned(others, _MOST_ANSWERED)
    if not len(members) or not len(others) + len(sample):
        return np.zeros(patches["spots"].shape[-1] + 1)
    amounts = patches["amount"][sample]
    quietness = (amounts[:, None] <= amounts).mean(axis=1) if len(sample) else amounts
    shares = [np.ones(len(others)), unlikeness[sample] ** 2 * quietness**tuning.spot_quietness]
    spots, negatives = spots_in(patches[members]), spots_in(patches[np.append(others, sample)])
    weights = np.repeat(np.concatenate(shares) + _FLOOR, negatives.shape[1])
    weights = np.append(np.full(len(members), 1 / len(members)), weights / weights.sum()) / 2
    model = LogisticRegression(solver="newton-cholesky", tol=1e-3)
    rows = np.vstack([spots[:, 0], *negatives], dtype=float)
    # The weights set the penalty, whose own parameter differs between scikit-learn's versions.
    model.fit(rows, np.arange(len(rows)) < len(members), weights / tuning.spot_penalty)
    return np.append(model.coef_[0], model.intercept_)


def is_quiet(patches: Array, members: Indices, tuning: Tuning) -> bool:
    """Whether these show nothing rarer than the quieter rows do, as those of a plain class."""
    rarities = of_worst_patches(rarities_in(patches), patches["spot_sizes"])
    low = np.quantile(rarities[members], 0.25 + 0.4 / len(members) ** 0.5)
    return bool(low < tuning.quiet_rarity * np.quantile(rarities[are_present(patches)], 0.25))
