"""From the cache to one matrix, a row an item."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cssc.arrays import Array
from cssc.datasets.listing import SKIPPED, Item
from cssc.descriptors import DESCRIPTORS
from cssc.features.recipe import Recipe


def mark_failures(items: Sequence[Item], recipe: Recipe) -> list[Item]:
    """The same items, with those that have no features marked as skipped."""
    causes = {
        key: cause.decode() for key, cause in recipe.failures.read({item.key for item in items})
    }
    complete = set.intersection(*(recipe.shelf(name).stored_keys() for name in recipe.settings))
    return [
        item
        if not item.usable or item.key in complete
        else item._replace(
            kind=SKIPPED, problem=causes.get(item.key, "changed while it was being read")
        )
        for item in items
    ]


def assemble(items: Sequence[Item], recipe: Recipe, descriptors: Sequence[str]) -> Array:
    """Each descriptor's block is centred and scaled to a mean squared length of one.

    So all count alike, and the paper's σ = 2 fits. A model's rows each get length one.
    """
    rows: dict[str, list[int]] = defaultdict(list)
    for row, item in enumerate(items):
        rows[item.key].append(row)
    widths = [len(next(recipe.shelf(name).read(rows.keys()))[1]) // 4 for name in descriptors]
    matrix = np.empty((len(items), sum(widths)), np.float32)
    for name, block in zip(descriptors, np.split(matrix, np.cumsum(widths), axis=1), strict=False):
        for key, value in recipe.shelf(name).read(rows.keys()):
            for row in rows[key]:
                block[row] = np.frombuffer(value, "<f4")
        block -= block.mean(axis=0, dtype=float).astype(np.float32)
        squares = np.vecdot(block, block)[:, None]
        block /= np.sqrt(
            np.maximum(squares if DESCRIPTORS[name].takes == "batch" else squares.mean(), 1e-12)
        )
    return matrix
