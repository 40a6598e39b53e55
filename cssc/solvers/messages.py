"""Sum-product message passing over the pairs."""

import numpy as np
from scipy import sparse

from cssc.solvers.probabilities import softmax
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array


class PairMessages:
    """A pair's factor is 1 - η where its two states agree with it and η where they do not.

    η is one number, or one for each pair. Two rows of no named class may be of one kind or not, so
    for them either answer is true as often as it is given at large. Arrays over the "ends" list
    every pair's first row, then every pair's second row.
    """

    def __init__(self, supervision: Supervision, tuning: Tuning) -> None:
        self._damping = tuning.damping
        constraints, n_states = supervision.constraints, supervision.n_states
        self.same, self.n_pairs = constraints.same, len(constraints)
        self.ends = constraints.pairs.T.ravel()
        n_ends = len(self.ends)
        entries = np.ones(n_ends, np.float32), (self.ends, np.arange(n_ends))
        self._gather = sparse.csr_array(entries, (constraints.n_items, n_ends))
        self._if_unlike = np.tile(~self.same, 2).astype(np.float32)[:, None]
        at_large = self.same[~supervision.with_example]
        self.one_kind = np.ones(n_states, np.float32)
        """For each state, the probability that two of its rows are the same."""
        self.one_kind[supervision.n_classes :] = (at_large.sum() + tuning.strangers_alike) / (
            len(at_large) + 1
        )
        self._messages = np.zeros((n_ends, n_states), np.float32)
        self.incoming: Array = np.zeros((constraints.n_items, n_states), np.float32)
        """The sum of the log-messages to each row."""

    def cavities(self, logits: Array, ends: Array | slice = slice(None)) -> Array:
        """For each end, the log-belief of its row from everything but that pair."""
        rows = self.ends[ends]
        return np.asarray(logits[rows] + self.incoming[rows] - self._messages[ends])

    def sweep(self, logits: Array, error_rates: Array | float) -> None:
        """Update all messages at once. Each costs O(classes)."""
        rates = np.tile(np.full(self.n_pairs, error_rates, np.float32), 2)[:, None]
        update = np.log(rates + (1 - 2 * rates) * self._agreement(softmax(self.cavities(logits))))
        self._messages += (1 - self._damping) * (update - self._messages)
        self.incoming = self._gather @ self._messages

    def wrong_probabilities(self, logits: Array, error_rates: Array | float) -> Array:
        """For each pair, the posterior probability that its answer is wrong."""
        beliefs = softmax(self.cavities(logits).astype(float))
        right = np.vecdot(beliefs, self._agreement(beliefs))[: self.n_pairs]
        return np.asarray(error_rates * (1 - right) / (error_rates + (1 - 2 * error_rates) * right))

    def _agreement(self, beliefs: Array) -> Array:
        """For each end and each of its states, the probability that the answer is true."""
        alike = np.roll(beliefs, self.n_pairs, axis=0) * self.one_kind
        return np.asarray(np.abs(self._if_unlike - alike))


def unite_groups(beliefs: Array, supervision: Supervision, error_rate: float) -> None:
    """Give one state to each must-linked group that nothing contradicts.

    Soft messages fade along a chain, so its far end would otherwise not hear of its label.
    """
    groups, known = supervision.constraints.groups(supervision.labels), supervision.known
    pooled = np.zeros((groups.max() + 1, supervision.n_states), np.float32)
    np.add.at(pooled, groups, beliefs)
    pooled /= pooled.sum(axis=1, keepdims=True)
    pooled[groups[known]] = error_rate / supervision.n_states
    pooled[groups[known], supervision.states[known]] += 1 - error_rate
    contradicted = groups[supervision.constraints.clashes(supervision.labels)[:, 0]]
    astray = (beliefs.argmax(axis=1) != pooled.argmax(axis=1)[groups]) & ~np.isin(
        groups, contradicted
    )
    beliefs[astray] = pooled[groups[astray]]
