"""The features of a catalog: from the cache to one matrix, and its files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cssc.catalog.table import Catalog
from cssc.catalog.windows import shares_of_files
from cssc.descriptors import MOVEMENT, WHOLE
from cssc.features.cache import FeatureCache
from cssc.features.context import before_and_after
from cssc.features.focus import Focus
from cssc.features.scene_blocks import WEIGHTS, scene_blocks
from cssc.features.space import CONTEXT, SCENE_BLOCKS, BlockScaling, FeatureSpace, described_rows
from cssc.support.arrays import Array
from cssc.support.errors import DamagedError, UserError
from cssc.support.files import atomic, write_json
from cssc.support.packs import PackFolder, checksum


@dataclass(frozen=True)
class Features:
    listed: Catalog
    """All that the data set holds."""
    rows: Sequence[int]
    """Those of it that have features, in the order of the values."""
    values: Array
    space: FeatureSpace
    focus: Focus | None = None
    """Of a fixed scene. It has a file of its own."""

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

    def patches(self, cache: FeatureCache) -> Array | None:
        """In a fixed scene, a record for each row of the values."""
        return self.focus.patches(self.catalog, self.space, cache) if self.focus else None

    @cached_property
    def places(self) -> dict[int, int]:
        """From a listed row to its row of the values."""
        return {row: place for place, row in enumerate(self.rows)}


def mark_failures(
    catalog: Catalog, space: FeatureSpace, cache: FeatureCache, causes: Mapping[str, str]
) -> Catalog:
    """The same items, with those that have no features marked as skipped."""
    lacking, usable = set[str](), catalog.usable()
    for name, descriptor in space.descriptors.items():
        keys = {usable.keys[row] for row in described_rows(descriptor, usable)}
        lacking |= cache.vectors(space, name).lacking(keys)
    failed = (row for row, key in enumerate(catalog.keys) if key in lacking)
    return catalog.with_problems(
        {row: causes.get(catalog.keys[row], "its features were lost") for row in failed}
    )


def assemble(
    items: Catalog, space: FeatureSpace, cache: FeatureCache, is_scene: bool = False
) -> tuple[Array, dict[str, BlockScaling]]:
    """Each descriptor's block is centred and scaled to a mean squared length of one.

    So all count alike, and the paper's σ = 2 fits. An encoder's rows each get length one. A
    scaling that the space already has is used, and not fitted again. An item that a descriptor
    does not describe has zeros there. A file counts once for the encoder's centre, or a long clip
    would be the centre, and all else would look alike from there.
    """
    rows = {
        name: described_rows(descriptor, items) for name, descriptor in space.descriptors.items()
    }
    widths = {
        name: _width(cache.vectors(space, name), items.keys[described[0]])
        if described
        else len(space.scalings[name].centre)
        for name, described in rows.items()
    }
    if MOVEMENT in rows:
        rows[CONTEXT], widths[CONTEXT] = rows[MOVEMENT], 2 * widths[MOVEMENT]
    matrix, scalings = np.zeros((len(items), sum(widths.values())), np.float32), {}
    blocks = dict(zip(rows, np.hsplit(matrix, np.cumsum([*widths.values()])[:-1]), strict=True))
    for name, described in rows.items():
        is_all = len(described) == len(items)  # Then it is filled in place, to save memory.
        block = blocks[name] if is_all else blocks[name][described]
        if name == CONTEXT:
            block[:] = before_and_after(blocks[MOVEMENT][described], items.take(described))
        else:
            _fill(block, [items.keys[row] for row in described], space, cache, name)
        shares = shares_of_files(items) if name == WHOLE else None
        scalings[name] = scale_block(
            block, space, name, WEIGHTS.get(name, 1) if is_scene else 1, shares
        )
        if not is_all:
            blocks[name][described] = block
    return matrix, scalings


def assemble_scene(
    items: Catalog, focus: Focus, space: FeatureSpace, cache: FeatureCache, with_close_ups: bool
) -> tuple[Array, dict[str, BlockScaling]]:
    """As `assemble`, and then the scene's blocks, whose rows are as long as much has changed.

    So the frames in which nothing happens lie close together, whatever their camera.
    """
    matrix, scalings = assemble(items, space.without_details(), cache, is_scene=True)
    lengths, blocks = focus.lengths(items.keys, MOVEMENT in space.descriptors), [matrix]
    for name, block in scene_blocks(items, focus, space, cache, with_close_ups):
        scalings[name] = scale_block(block, space, name, WEIGHTS[name])
        blocks.append(block * lengths)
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


def scale_block(
    block: Array, space: FeatureSpace, name: str, weight: float = 1, shares: Array | None = None
) -> BlockScaling:
    """In place, by the space's scaling or a new one. `shares` weigh the rows for the centre."""
    if not (scaling := space.scalings.get(name)):
        centre = _mean(block, shares).astype(np.float32)
        block -= centre
        # Where nothing varies, as in still footage, other folders' values must not be blown up.
        spread = float(np.sqrt(np.vecdot(block, block).mean()))
        scaling = BlockScaling(centre.tolist(), spread if spread > 1e-6 else 1.0, weight)
    elif len(block):
        if len(scaling.centre) != block.shape[1]:
            width = len(scaling.centre)
            raise UserError(f"{name} gives {block.shape[1]} values, and the sorter has {width}")
        block -= np.array(scaling.centre, np.float32)
    by_row = name in SCENE_BLOCKS or (name != CONTEXT and space.descriptors[name].uses_encoder)
    lengths = np.sqrt(np.maximum(np.vecdot(block, block), 1e-12))[:, None]
    block /= (lengths if by_row else scaling.length) / scaling.weight
    return scaling


def _mean(block: Array, shares: Array | None) -> Array:
    if shares is None:
        return np.asarray(block.mean(axis=0, dtype=float))
    return np.asarray(np.einsum("i,ij", shares, block) / shares.sum())


def _width(packs: PackFolder, key: str) -> int:
    return len(next(packs.read({key}))[1]) // 4


def _fill(
    block: Array, keys: Sequence[str], space: FeatureSpace, cache: FeatureCache, name: str
) -> None:
    packs, row_of = cache.vectors(space, name), {key: row for row, key in enumerate(keys)}
    filled = np.zeros(len(block), bool)
    for pack in packs.packs(row_of.keys()):
        if set(pack.lengths) != {4 * block.shape[1]}:
            raise UserError(f"the descriptor {name} must give as many values for every picture")
        rows = np.array([row_of.get(key, -1) for key in pack.keys])
        values = np.frombuffer(pack.values, "<f4").reshape(len(rows), -1)
        block[rows[rows >= 0]], filled[rows[rows >= 0]] = values[rows >= 0], True
    if filled.sum() < len(row_of):
        raise DamagedError(packs.folder, "run again, which extracts what it has lost")
    copies = np.flatnonzero(~filled)
    block[copies] = block[[row_of[keys[row]] for row in copies.tolist()]]
    has_amounts = any(descriptor.says_how_much_moves for descriptor in space.descriptors.values())
    if has_amounts and space.descriptors[name].takes == "motion" and name in space.vocabularies:
        np.sqrt(block, out=block)
