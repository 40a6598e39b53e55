"""How like each tag's examples a row is: 0 for a usual row, and 1 for a member."""

import numpy as np
from scipy.linalg import eigh, inv
from scipy.special import logit
from sklearn.preprocessing import normalize

from cssc.solvers.geometry import Geometry, thinned
from cssc.solvers.likeness import Likeness, fair_sample, kernel
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import UNLABELLED, Array, Indices

_MOST_MEMBERS, _MOST_EXAMPLES = 150, 400
"""Of one tag's regression."""
_POOL_A_TAG, _LARGEST_POOL = 24, 3000
_USUAL, _TOP, _OF_THE_TOP = 0.35, 0.995, 0.8


class TagScores:
    """It keeps what depends only on the geometry."""

    def __init__(self, geometry: Geometry, tuning: Tuning) -> None:
        self.geometry, self._tuning, components = geometry, tuning, geometry.components[:, :-1]
        variances, directions = eigh(components.T @ components)
        stretched = components @ (directions * variances.clip(0) ** tuning.tag_stretch)
        self.broad: Array = normalize(stretched).astype(np.float32)
        centred = self.broad - self.broad.mean(axis=0)
        gram = centred.T @ centred + tuning.tag_ridge * np.eye(centred.shape[1])
        self._solver = centred @ inv(gram).astype(np.float32)
        self._leverage = np.vecdot(self._solver, centred)[:, None] + 1 / len(centred)

    def from_answers(self, answers: Array) -> Array:
        """A kernel regression for each tag. A few members' level is helped out by the top rows."""
        scores, is_member = self._regressed(answers), answers == 1
        usual, top = np.quantile(thinned(scores, _LARGEST_POOL), [_USUAL, _TOP], axis=0)
        member = ((scores * is_member).sum(axis=0) + _OF_THE_TOP * top) / (
            is_member.sum(axis=0) + 1
        )
        return _between(scores, usual, member)

    def from_votes(self, votes: Array) -> Array:
        """One regression of all rows' probabilities, along the broad directions."""
        scores, weights = self.heard(votes), (1 - votes, votes**2)
        levels = ((scores * weight).sum(axis=0) / (weight.sum(axis=0) + 1e-6) for weight in weights)
        return _between(scores, *levels)

    def log_odds_from(self, rows: Indices, targets: Array) -> Array:
        """By a plain ridge regression of these rows' tags, whose own errors say how sure it is."""
        components = self.geometry.components
        known, shares = components[rows], targets.mean(axis=0).clip(1e-6, 1 - 1e-6)
        solver = known @ inv(
            known.T @ known + self._tuning.tag_plain_ridge * np.eye(known.shape[1])
        )
        scores = components @ (solver.T @ (targets - shares)).astype(np.float32) + shares
        leverage = np.vecdot(solver, known)[:, None]
        left_out = (scores[rows] - leverage * targets) / (1 - leverage)
        sides = [side / (side.sum(axis=0) + 1e-6) for side in (1 - targets, targets)]
        usual, member = [(side * left_out).sum(axis=0) for side in sides]
        squares = sides[0] * (left_out - usual) ** 2 + sides[1] * (left_out - member) ** 2
        slopes = (member - usual).clip(0) / (squares.sum(axis=0) / 2 + 1e-4)
        return np.asarray(slopes * (scores - (usual + member) / 2) + logit(shares), np.float32)

    def heard(self, votes: Array) -> Array:
        """Each row is left out of its own."""
        fitted = self.broad @ (self._solver.T @ votes)
        fitted += votes.mean(axis=0) - fitted.mean(axis=0)
        return np.asarray((fitted - self._leverage * votes) / (1 - self._leverage))

    def _regressed(self, answers: Array) -> Array:
        """Likewise."""
        tuning, pool, embedded = self._tuning, self._pool(answers), self.geometry.embedding.rows
        broad, near, (linear, sharp) = self.broad[pool], embedded[pool], tuning.tag_kernel
        gram = broad @ broad.T + linear * near @ near.T
        gram += sharp * kernel(near, near, tuning.tag_sharpness)
        weights = np.zeros((len(pool), answers.shape[1]), np.float32)
        left_out = np.full(weights.shape, np.nan)
        for tag, said in enumerate(answers[pool].T):
            examples = _examples(said, gram)
            noise = np.where(said[examples] == UNLABELLED, *tuning.tag_noises)
            inverse, targets = (
                inv(gram[np.ix_(examples, examples)] + np.diag(noise)),
                said[examples] == 1,
            )
            weights[examples, tag] = inverse @ targets
            left_out[examples, tag] = targets - weights[examples, tag] / inverse.diagonal()
        scores = Likeness(near, sharp * weights, tuning.tag_sharpness).of(embedded)
        scores += self.broad @ (broad.T @ weights) + embedded @ (linear * near.T @ weights)
        scores[pool] = np.where(np.isnan(left_out), scores[pool], left_out)
        return scores

    def _pool(self, answers: Array) -> Indices:
        """Of the answered rows. Each tag's members and non-members take turns, so none drowns."""
        size = max(self.geometry.effort.n_examples, _POOL_A_TAG * answers.shape[1])
        rows, tags = np.nonzero(answers != UNLABELLED)
        turns = rows[fair_sample(2 * tags + answers[rows, tags])]
        return np.sort(
            turns[np.sort(np.unique(turns, return_index=True)[1])][: min(size, _LARGEST_POOL)]
        )


def _examples(said: Array, gram: Array) -> Indices:
    """The members, and of the other rows those that are most like them."""
    members, rest = thinned(np.flatnonzero(said == 1), _MOST_MEMBERS), np.flatnonzero(said != 1)
    if len(members) + len(rest) > _MOST_EXAMPLES:
        nearness = gram[np.ix_(rest, members)].max(axis=1, initial=0) + (said[rest] == 0)
        rest = rest[np.argsort(-nearness, kind="stable")[: _MOST_EXAMPLES - len(members)]]
    return np.concatenate([members, rest])


def _between(scores: Array, usual: Array, member: Array) -> Array:
    return np.asarray((scores - usual) / np.maximum(member - usual, 1e-3), np.float32)
