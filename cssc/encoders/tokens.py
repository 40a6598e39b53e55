"""What is kept of a model's pass over one picture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cssc.support.arrays import Array


class Tokens(NamedTuple):
    """All of unit length."""

    whole: Array
    patches: Array | None = None
    """A row each, with both depths side by side. Only the built-in models give them."""

    @classmethod
    def of(cls, depths: Sequence[Array]) -> "Tokens":
        """From each depth's rows: the class token, and then the patches."""
        scaled = [own / np.sqrt(np.vecdot(own, own) * len(depths))[:, None] for own in depths]
        return cls(scaled[-1][0] * len(depths) ** 0.5, np.hstack(scaled)[1:])


def detail_depths(n_layers: int) -> tuple[int, int]:
    """The earlier one sees texture, and the last one things."""
    return 2 * n_layers // 3, n_layers
