"""From the cache to one matrix, a row an item."""

from collections.abc import Sequence

import numpy as np

from cssc.arrays import Array
from cssc.datasets.listing import SKIPPED, Item
from cssc.descriptors import DESCRIPTORS
from cssc.features.recipe import Recipe
from cssc.features.store import Shelf


def mark_failures(items: Sequence[Item], recipe: Recipe) -> list[Item]:
    """The same items, with those that have no features marked as skipped."""
    keys = {item.key for item in items if item.usable}
    lacking = set().union(*(recipe.shelf(name).lacking(keys) for name in recipe.settings))
    causes = dict.fromkeys(lacking, b"changed while it was being read")
    causes.update(recipe.failures.read(lacking))
    return [
        item._replace(kind=SKIPPED, problem=causes[item.key].decode())
        if item.key in causes
        else item
        for item in items
    ]


def assemble(items: Sequence[Item], recipe: Recipe, descriptors: Sequence[str]) -> Array:
    """Each descriptor's block is centred and scaled to a mean squared length of one.

    So all count alike, and the paper's σ = 2 fits. A model's rows each get length one.
    """
    row_of = {item.key: row for row, item in enumerate(items)}
    originals = np.array([row_of[item.key] for item in items])
    copies = np.flatnonzero(originals != np.arange(len(items)))
    shelves = [recipe.shelf(name) for name in descriptors]
    widths = [len(next(shelf.read(row_of.keys()))[1]) // 4 for shelf in shelves]
    matrix = np.empty((len(items), sum(widths)), np.float32)
    blocks = np.split(matrix, np.cumsum(widths)[:-1], axis=1)
    for name, shelf, block in zip(descriptors, shelves, blocks, strict=True):
        _fill(block, shelf, row_of)
        block[copies] = block[originals[copies]]
        block -= block.mean(axis=0, dtype=float).astype(np.float32)
        squares = np.vecdot(block, block)[:, None]
        by_row = DESCRIPTORS[name].uses_model
        block /= np.sqrt(np.maximum(squares if by_row else squares.mean(), 1e-12))
    return matrix


def _fill(block: Array, shelf: Shelf, row_of: dict[str, int]) -> None:
    for keys, content in shelf.read_packs(row_of.keys()):
        rows = np.array([row_of.get(key, -1) for key in keys])
        values = np.frombuffer(content, "<f4").reshape(len(keys), -1)
        block[rows[rows >= 0]] = values[rows >= 0]
