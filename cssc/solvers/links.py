"""Soft must-links, such as those between neighbouring windows of a recording."""

import numpy as np
from scipy import sparse
from scipy.special import softmax as normalised

from cssc.arrays import Array
from cssc.solvers.probabilities import softmax
from cssc.solvers.supervision import Supervision

SWEEPS = 6
MAX_STRENGTH = 0.9
MISLEADING = 0.07
"""The share of rows whose features are taken to say nothing, such as a window with two classes."""
SHARED_EVIDENCE = 0.75
"""As far as linked rows look alike, the features of each only repeat its neighbours'."""
_MAX_CHECKS = 5000
_STRENGTHS = np.linspace(0.005, 0.995, 100)


class LinkMessages:
    """With probability `strength`, a link hands one row's state to the other.

    Otherwise they agree only as often as any two rows do. Arrays over the "ends" list every
    link's first row, then every link's second row.
    """

    def __init__(self, supervision: Supervision, components: Array) -> None:
        """The components have unit length."""
        links, known = supervision.soft_links, supervision.known
        self._links, self._ends = links, links.T.ravel()
        entries = np.ones(2 * len(links), np.float32), (self._ends, np.arange(2 * len(links)))
        self._gather = sparse.csr_array(entries, (len(known), 2 * len(links)))
        self._checkable = (known[links] | np.isin(links, supervision.constraints.pairs)).any(axis=1)
        self._at_border = known[links].sum(axis=1) == 1
        self._alike = np.tile(np.maximum(np.vecdot(*components[links.T]), 0), 2)[:, None]
        self._is_free = ((self._gather.sum(axis=1) > 0) & ~known)[:, None]
        self.strength = 0.0
        self.told: Array | None = None
        """What its links alone say of each row, as logits."""

    def heard(self, logits: Array, from_pairs: Array) -> Array:
        """The logits, with what the links say."""
        if not len(self._links):
            return logits
        common = softmax(logits + from_pairs).mean(axis=0) + 0.01
        common /= common.sum()
        misleading = np.float32(MISLEADING) * self._is_free
        logits = np.log((1 - misleading) * softmax(logits) + misleading * common)
        strengths = self._fit_strengths(softmax(logits + from_pairs), common)
        repeats = 1 + SHARED_EVIDENCE * (self._gather @ (strengths * self._alike))
        logits = np.log(common) + (logits - np.log(common)) / repeats
        incoming = self.pass_messages(logits + from_pairs, strengths, common)
        self.told = incoming + np.log(common)
        return np.asarray(logits + incoming)

    def pass_messages(self, logits: Array, strengths: Array | float, common: Array) -> Array:
        """The sum of the log-messages to each row, from rows up to `SWEEPS` links away."""
        messages = np.zeros((len(self._ends), logits.shape[1]), np.float32)
        for _ in range(SWEEPS):
            cavities = (logits + self._gather @ messages)[self._ends] - messages
            others = np.roll(softmax(cavities), len(self._links), axis=0)
            messages = np.log(1 - strengths + strengths * others / common)
        return np.asarray(self._gather @ messages)

    def _fit_strengths(self, beliefs: Array, common: Array) -> Array:
        """For each end. Someone who labels whole events stops just where a link fails."""
        self.strength = _fit(beliefs[self._links[self._checkable]], common)
        at_border = min(_fit(beliefs[self._links[self._at_border]], common), self.strength)
        strengths = np.where(self._at_border, at_border, self.strength).astype(np.float32)
        return np.tile(strengths, 2)[:, None]


def _fit(beliefs: Array, common: Array) -> float:
    """The posterior mean of the strength, from beliefs of shape (links, 2, states)."""
    first, second = beliefs[:: len(beliefs) // _MAX_CHECKS + 1].swapaxes(0, 1)
    beyond_chance = np.vecdot(first, second / common) - 1
    fit = np.log1p(np.outer(_STRENGTHS, beyond_chance)).sum(axis=1) + np.log(_STRENGTHS)
    return min(float(normalised(fit) @ _STRENGTHS), MAX_STRENGTH)
