"""What is kept of a model's pass over some pictures."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from cssc.support.arrays import Array, functions_for, on_host


class Tokens(NamedTuple):
    """All of unit length, with the pictures along the first axis."""

    whole: Array
    patches: Any = None
    """A row each, with both depths side by side. They stay on the device that made them."""

    @classmethod
    def of(cls, depths: Sequence[Any], with_patches: bool) -> "Tokens":
        """From each depth's rows: the class token, and then the patches."""
        whole = on_host(_of_length(1, depths[-1][:, 0]))
        if not with_patches:
            return cls(whole)
        scaled = [_of_length(len(depths) ** -0.5, rows[:, 1:]) for rows in depths]
        return cls(whole, functions_for(depths[0]).concat(scaled, axis=-1))


class LoadedModel(Protocol):
    """A model in its runtime."""

    side: int
    """Of the squares that it takes."""
    precision: str
    batch_size: int
    """The items that it best takes at once."""

    def encode(self, squares: Sequence[Array], with_patches: bool = False) -> Tokens:
        """Only DINOv2 has patches in this form."""


def detail_depths(n_layers: int) -> tuple[int, int]:
    """The earlier one sees texture, and the last one things."""
    return 2 * n_layers // 3, n_layers


def _of_length(length: float, rows: Any) -> Any:
    return rows * (length * functions_for(rows).sum(rows * rows, axis=-1, keepdims=True) ** -0.5)
