"""Soft links, such as those from each window of a recording to the next, as a Markov chain.

They come after the rounds, so that they never feed on themselves. They may change classes, but
they hardly make the result surer as a whole, since linked rows share their mistakes.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import brentq

from cssc.solvers.probabilities import softmax
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices, Mask

_MAX_CHECKS, _BLOCK = 5000, 4096
_STRENGTHS = np.linspace(0.005, 0.995, 100)
_FLOOR, _FLATTEST = 1e-9, 0.01


@dataclass(frozen=True)
class Chain:
    """What the answers say of the links."""

    strength: float
    factor: Array
    """Of a link that holds, from each state to each."""
    gain: float
    """What the mean confidence may gain."""
    most_holding: float
    cut_quantile: float
    sweeps: int

    @classmethod
    def fit(cls, beliefs: Array, supervision: Supervision, tuning: Tuning) -> "Chain | None":
        """None for a lone class: there a link would only hide the one odd frame of a burst."""
        if supervision.n_classes < 2:
            return None
        links = _between_reached(supervision.soft_links, beliefs)
        strength = _strength(beliefs, links[supervision.answered[links].any(axis=1)], tuning)
        rows = np.setdiff1d(links, np.flatnonzero(supervision.answered))
        strange = min(beliefs[rows, supervision.n_classes :].sum() / max(len(rows), 1) + 0.01, 0.99)
        prior = np.full(supervision.n_states, (1 - strange) / supervision.n_classes)
        prior[supervision.n_classes :] = strange
        factor = strength * np.diag(prior.sum() / prior) + 1 - strength
        in_spans = len(np.unique(supervision.links_in_runs)) / supervision.known.sum()
        gain = float(np.interp(in_spans, [0, 1], tuning.link_gains))
        settings = tuning.link_strength, tuning.link_cut_quantile, tuning.link_sweeps
        return cls(strength if len(links) else 0.0, factor, gain, *settings)

    def follow(self, beliefs: Array, components: Array, links: Indices, answered: Mask) -> None:
        """Revise the rows that have a link and no answer."""
        links = _between_reached(links, beliefs)
        if len(rows := np.setdiff1d(links, np.flatnonzero(answered))):
            holds = self.most_holding * _smoothness(components, links, self.cut_quantile)
            logits = np.log(beliefs + _FLOOR)
            logits = logits + pass_messages(logits, links, self.factor, holds, self.sweeps)
            beliefs[rows] = _hardly_surer(beliefs[rows], logits[rows], self.gain)


def pass_messages(logits: Array, links: Indices, factor: Array, holds: Array, sweeps: int) -> Array:
    """The sum of the log-messages to each row, from as many links away as there are sweeps.

    A link's factor is `factor[first state, second state]` if it holds, and 1 otherwise.
    """
    firsts, seconds = links.T
    to_first, to_second = (
        sparse.csr_array(
            (np.ones(len(ends), np.float32), (ends, np.arange(len(ends)))), (len(logits), len(ends))
        )
        for ends in links.T
    )
    factor, holds = factor.astype(np.float32), holds.astype(np.float32)[:, None]
    forward = backward = np.zeros((len(links), logits.shape[1]), np.float32)
    heard = np.zeros_like(logits)
    for _ in range(sweeps):
        total = logits + heard
        before, after = softmax(total[firsts] - backward), softmax(total[seconds] - forward)
        forward = np.log(1 - holds + holds * (before @ factor))
        backward = np.log(1 - holds + holds * (after @ factor.T))
        heard = to_first @ backward + to_second @ forward
    return heard


def _between_reached(links: Indices, beliefs: Array) -> Indices:
    return np.asarray(links[np.asarray(beliefs.any(axis=1))[links].all(axis=1)])


def _strength(beliefs: Array, checkable: Indices, tuning: Tuning) -> float:
    """The likeliest probability with which a link hands a state on."""
    common = beliefs.mean(axis=0) + 0.01
    first, second = beliefs[checkable[:: len(checkable) // _MAX_CHECKS + 1].T]
    beyond_chance = np.vecdot(first, second * common.sum() / common) - 1
    fit = np.log1p(np.outer(_STRENGTHS, beyond_chance)).sum(axis=1)
    fit += np.log([_STRENGTHS, 1 - _STRENGTHS]).T @ tuning.link_prior
    return min(float(_STRENGTHS[fit.argmax()]), tuning.link_strength)


def _smoothness(components: Array, links: Indices, quantile: float) -> Array:
    """Low where two rows differ far more than linked rows usually do: at a cut, or a visitor."""
    parts = (links[start : start + _BLOCK] for start in range(0, len(links), _BLOCK))
    alike = np.concatenate([np.vecdot(*components[part.T]) for part in parts]).clip(0)
    return np.asarray(np.minimum(1 + alike - np.quantile(alike, quantile), 1) ** 2)


def _hardly_surer(before: Array, logits: Array, gain: float) -> Array:
    """The probabilities, flattened until the mean confidence has gained no more than that.

    What a row believed by itself is not flattened, or a brief, clear event would turn doubtful.
    """
    full, rows, best = softmax(logits), np.arange(len(logits)), logits.argmax(axis=1)
    by_itself = np.minimum(full[rows, best], before[rows, best]) + min(gain, 0)
    allowed = before.max(axis=1).mean() + gain
    sample = slice(None, None, len(logits) // _MAX_CHECKS + 1)

    def excess(power: float) -> float:
        confidence = softmax(power * logits[sample]).max(axis=1)
        return float(np.maximum(confidence, by_itself[sample]).mean() - allowed)

    if excess(1) <= 0:
        return full
    power = brentq(excess, _FLATTEST, 1, xtol=1e-4) if excess(_FLATTEST) < 0 else _FLATTEST
    flat = softmax(power * logits)
    least, most = flat[rows, best], full[rows, best]
    shares = ((by_itself - least) / np.maximum(most - least, _FLOOR)).clip(0, 1)[:, None]
    return np.asarray(flat + shares * (full - flat))
