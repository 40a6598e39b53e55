"""Soft must-links, such as those between neighbouring windows of a recording."""

import numpy as np
from scipy import sparse

from cssc.arrays import Array
from cssc.solvers.probabilities import softmax
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning

_MAX_CHECKS = 5000
_STRENGTHS = np.linspace(0.005, 0.995, 100)


class LinkMessages:
    """With probability `strength`, a link hands one row's state to the other.

    Otherwise they agree only as often as any two rows do. Arrays over the "ends" list every
    link's first row, then every link's second row.
    """

    def __init__(
        self, supervision: Supervision, components: Array, sizes: Array, tuning: Tuning
    ) -> None:
        """The components have unit length. `sizes` is what the evidence assumes of the classes."""
        links, known = supervision.soft_links, supervision.known
        self._tuning = tuning
        self._links, self._ends = links, links.T.ravel()
        entries = np.ones(2 * len(links), np.float32), (self._ends, np.arange(2 * len(links)))
        self._gather = sparse.csr_array(entries, (len(known), 2 * len(links)))
        self._checkable = (known[links] | np.isin(links, supervision.constraints.pairs)).any(axis=1)
        alike = np.maximum(np.vecdot(*components[links.T]), 0)
        self._alike = np.tile(alike, 2)[:, None]
        # A link is weak where its rows differ far more than linked rows usually do, as at a cut.
        usual = np.quantile(alike, tuning.link_cut_quantile) if len(links) else 0
        self._smoothness = np.minimum(1 + alike - usual, 1) ** 2
        self._sizes, self.strength = sizes, 0.0

    def heard(self, logits: Array, from_pairs: Array) -> Array:
        """The logits, with what the links say."""
        if not len(self._links):
            return logits
        common = softmax(logits + from_pairs).mean(axis=0) + 0.01
        common /= common.sum()
        # Measured against how common it is, a faint sign of a rare class would grow along a chain.
        named, other = np.split(common, [len(self._sizes)])
        prior = np.concatenate([named.sum() * self._sizes, other])
        checkable = softmax(logits + from_pairs)[self._links[self._checkable]]
        self.strength = _fit(checkable, common, self._tuning)
        strengths = np.tile(self.strength * self._smoothness, 2)[:, None]
        repeats = 1 + self._tuning.link_shared_evidence * (self._gather @ (strengths * self._alike))
        logits = np.log(prior) + (logits - np.log(prior)) / repeats
        return np.asarray(logits + self.pass_messages(logits + from_pairs, strengths, prior))

    def pass_messages(self, logits: Array, strengths: Array | float, prior: Array) -> Array:
        """The sum of the log-messages to each row, from rows a few links away."""
        messages = np.zeros((len(self._ends), logits.shape[1]), np.float32)
        for _ in range(self._tuning.link_sweeps):
            cavities = (logits + self._gather @ messages)[self._ends] - messages
            others = np.roll(softmax(cavities), len(self._links), axis=0)
            messages = np.log(1 - strengths + strengths * others / prior)
        return np.asarray(self._gather @ messages)


def _fit(beliefs: Array, common: Array, tuning: Tuning) -> float:
    """The likeliest strength, from beliefs of shape (links, 2, states)."""
    first, second = beliefs[:: len(beliefs) // _MAX_CHECKS + 1].swapaxes(0, 1)
    beyond_chance = np.vecdot(first, second / common) - 1
    fit = np.log1p(np.outer(_STRENGTHS, beyond_chance)).sum(axis=1)
    fit += tuning.link_prior * np.log(_STRENGTHS * (1 - _STRENGTHS))
    return min(float(_STRENGTHS[fit.argmax()]), tuning.link_strength)
