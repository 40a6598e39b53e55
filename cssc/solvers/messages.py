"""Sum-product message passing over the pairs."""

import numpy as np
from scipy import sparse

from cssc.arrays import Array
from cssc.constraints import Constraints
from cssc.solvers.probabilities import softmax


class PairMessages:
    """A pair's factor is 1 - η where its two classes agree with it and η where they do not.

    Arrays over the "ends" list every pair's first row, then every pair's second row.
    """

    def __init__(self, constraints: Constraints, n_classes: int) -> None:
        self.same, self.n_pairs = constraints.same, len(constraints)
        self.ends = constraints.pairs.T.ravel()
        n_ends = len(self.ends)
        entries = np.ones(n_ends, np.float32), (self.ends, np.arange(n_ends))
        self._gather = sparse.csr_array(entries, (constraints.n_items, n_ends))
        self._signs = np.tile(np.where(self.same, 1, -1), 2).astype(np.float32)[:, None]
        self._messages = np.zeros((n_ends, n_classes), np.float32)
        self.incoming: Array = np.zeros((constraints.n_items, n_classes), np.float32)
        """The sum of the log-messages to each row."""

    def cavities(self, logits: Array, ends: Array | slice = slice(None)) -> Array:
        """For each end, the log-belief of its row from everything but that pair."""
        return np.asarray((logits + self.incoming)[self.ends[ends]] - self._messages[ends])

    def sweep(self, logits: Array, error_rate: float, damping: float = 0.5) -> None:
        """Update all messages at once. Each costs O(classes)."""
        other_end = np.roll(softmax(self.cavities(logits)), self.n_pairs, axis=0)
        update = np.log(0.5 + self._signs * (1 - 2 * error_rate) * (other_end - 0.5))
        self._messages += (1 - damping) * (update - self._messages)
        self.incoming = self._gather @ self._messages

    def wrong_probabilities(self, logits: Array, error_rate: float) -> Array:
        """For each pair, the posterior probability that its answer is wrong."""
        beliefs = softmax(self.cavities(logits).astype(float))
        alike = np.vecdot(beliefs[: self.n_pairs], beliefs[self.n_pairs :])
        right = np.where(self.same, alike, 1 - alike)
        return np.asarray(error_rate * (1 - right) / (error_rate + (1 - 2 * error_rate) * right))
