"""The features of a catalog: from the cache to one matrix, and its files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cssc.arrays import Array
from cssc.catalog.table import Catalog
from cssc.errors import DamagedError, UserError
from cssc.features.cache import FeatureCache
from cssc.features.focus import Focus
from cssc.features.scene_blocks import WEIGHTS, scene_blocks
from cssc.features.space import SCENE_BLOCKS, FeatureSpace, Scaling
from cssc.files import atomic, write_json
from cssc.packs import PackFolder, checksum


@dataclass(frozen=True)
class Features:
    listed: Catalog
    """All that the data set holds."""
    rows: Sequence[int]
    """Those of it that have features, in the order of the values."""
    values: Array
    space: FeatureSpace

    @classmethod
    def load(cls, catalog: Path, matrix: Path, space: Path) -> "Features":
        listed = Catalog.load(catalog)
        values = _load_matrix(matrix, len(listed.usable_rows))
        return cls(listed, listed.usable_rows, values, FeatureSpace.load(space))

    def save(self, catalog: Path, matrix: Path, space: Path) -> None:
        _save_matrix(matrix, self.values)
        write_json(space, asdict(self.space))
        self.listed.save(catalog)

    @cached_property
    def catalog(self) -> Catalog:
        """An item for each row of the values."""
        return self.listed if len(self.rows) == len(self.listed) else self.listed.take(self.rows)

    @cached_property
    def places(self) -> dict[int, int]:
        """From a listed row to its row of the values."""
        return {row: place for place, row in enumerate(self.rows)}


def mark_failures(
    catalog: Catalog, space: FeatureSpace, cache: FeatureCache, causes: Mapping[str, str]
) -> Catalog:
    """The same items, with those that have no features marked as skipped."""
    keys = set(catalog.usable().keys)
    lacking = set().union(*(cache.vectors(space, name).lacking(keys) for name in space.descriptors))
    failed = (row for row, key in enumerate(catalog.keys) if key in lacking)
    return catalog.with_problems(
        {row: causes.get(catalog.keys[row], "its features were lost") for row in failed}
    )


def assemble(
    keys: Sequence[str], space: FeatureSpace, cache: FeatureCache, names: Sequence[str]
) -> tuple[Array, dict[str, Scaling]]:
    """Each descriptor's block is centred and scaled to a mean squared length of one.

    So all count alike, and the paper's σ = 2 fits. An encoder's rows each get length one. A
    scaling that the space already has is used, and not fitted again.
    """
    row_of = {key: row for row, key in enumerate(keys)}
    originals = np.array([row_of[key] for key in keys])
    copies = np.flatnonzero(originals != np.arange(len(keys)))
    sources = [cache.vectors(space, name) for name in names]
    widths = [len(next(packs.read(row_of.keys()))[1]) // 4 for packs in sources]
    matrix = np.empty((len(keys), sum(widths)), np.float32)
    blocks = np.split(matrix, np.cumsum(widths)[:-1], axis=1)
    scalings, has_amounts = {}, any(space.descriptors[own].says_how_much_moves for own in names)
    for name, packs, block in zip(names, sources, blocks, strict=True):
        _fill(block, packs, row_of, name)
        block[copies] = block[originals[copies]]
        if has_amounts and space.descriptors[name].takes == "motion" and name in space.vocabularies:
            np.sqrt(block, out=block)
        scalings[name] = _scale(block, space, name)
    return matrix, scalings


def assemble_scene(
    items: Catalog, focus: Focus, space: FeatureSpace, cache: FeatureCache, with_close_ups: bool
) -> tuple[Array, dict[str, Scaling]]:
    """As `assemble`, and then the scene's blocks, whose rows are as long as much has changed.

    So the frames in which nothing happens lie close together, whatever their camera.
    """
    matrix, scalings = assemble(items.keys, space, cache, list(space.without_details().descriptors))
    lengths, blocks = focus.amounts[focus.rows_of(items.keys), None], [matrix]
    for name, block in scene_blocks(items, focus, space, cache, with_close_ups):
        scalings[name] = _scale(block, space, name)
        blocks.append(block * lengths.astype(np.float32))
    return np.hstack(blocks), scalings


def _save_matrix(path: Path, matrix: Array) -> None:
    """A .npy file, followed by a checksum that NumPy ignores."""
    matrix = np.ascontiguousarray(matrix)
    with atomic(path) as partial, partial.open("wb") as file:
        np.save(file, matrix)
        file.write(checksum(matrix.data).encode())


def _load_matrix(path: Path, n_rows: int) -> Array:
    try:
        matrix = np.load(path, mmap_mode="r")
    except Exception as error:  # NumPy's parser of the header fails in many ways.
        raise DamagedError(path) from error
    with path.open("rb") as file:
        file.seek(matrix.offset + matrix.nbytes)
        if file.read() != checksum(matrix.data).encode() or len(matrix) != n_rows:
            raise DamagedError(path)
    return np.asarray(matrix)


def _scale(block: Array, space: FeatureSpace, name: str) -> Scaling:
    given = space.scalings.get(name)
    centre = np.array(given.centre if given else block.mean(axis=0, dtype=float), np.float32)
    if len(centre) != block.shape[1]:
        raise UserError(f"{name} gives {block.shape[1]} values, and the sorter has {len(centre)}")
    block -= centre
    squares = np.vecdot(block, block)[:, None]
    # Where nothing varies, as in still footage, other folders' values must not be blown up.
    spread = float(np.sqrt(squares.mean()))
    length = given.length if given else spread if spread > 1e-6 else 1.0
    by_row = name in SCENE_BLOCKS or space.descriptors[name].uses_encoder
    weight = given.weight if given else WEIGHTS.get(name, 1) if space.has_details else 1
    block /= (np.sqrt(np.maximum(squares, 1e-12)) if by_row else length) / weight
    return Scaling(centre.tolist(), length, weight)


def _fill(block: Array, packs: PackFolder, row_of: dict[str, int], name: str) -> None:
    filled = np.zeros(len(block), bool)
    for pack in packs.packs(row_of.keys()):
        if set(pack.lengths) != {4 * block.shape[1]}:
            raise UserError(f"the descriptor {name} must give as many values for every picture")
        rows = np.array([row_of.get(key, -1) for key in pack.keys])
        values = np.frombuffer(pack.values, "<f4").reshape(len(rows), -1)
        block[rows[rows >= 0]], filled[rows[rows >= 0]] = values[rows >= 0], True
    if filled.sum() < len(row_of):
        raise DamagedError(packs.folder, "run again, which extracts what it has lost")
