"""Finding the copies of a photo by the cache's previews, and confirming them on the files."""

import zipfile
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from cssc.catalog.table import Item
from cssc.descriptors.copies import decoded_preview, is_retouched, sketch, zoom_between
from cssc.features.originals import Suspects, compare_batch
from cssc.features.space import DECODER_REVISION
from cssc.graph.neighbours import nearest
from cssc.support.arrays import Array, Indices
from cssc.support.files import atomic
from cssc.support.packs import PackFolder
from cssc.support.progress import track
from cssc.support.threads import batched, in_threads
from cssc.support.workers import Workers

_MIN_SIDE = 40
"""Smaller pictures have too little detail to tell a copy from a like subject."""
_N_CANDIDATES, _N_NEIGHBORS = 3, 10
_STANDS_OUT, _ALL_BUT_EQUAL = 0.7, 500
_BLOCK, _BATCH = 20_000, 64
_RULE_VERSION = 3
"""Raise it when other photos count as copies, so that they are compared again."""


@dataclass(frozen=True)
class _Comparisons:
    """What earlier runs found, so that only new photos are compared."""

    keys: Array
    sketches: Array
    """NaN for a picture that is too small."""
    links: Indices
    """The rows of a copy and of its original."""
    misfits: Array
    """Of each link; infinite for a copy of a copy that is not one of that one's original."""

    @classmethod
    def load(cls, path: Path) -> "_Comparisons":
        """Empty if they were made by another rule or another decoder."""
        damage = OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile
        with suppress(*damage), path.open("rb") as file:
            stored = dict(np.load(file))
            versions = stored.pop("revision", None), stored.pop("rule", None)
            if versions == (DECODER_REVISION, _RULE_VERSION):
                return cls(**stored)
        sketches = np.empty((0, 108), np.float16)
        return cls(np.empty(0, "S32"), sketches, np.empty((0, 2), int), np.empty(0))

    def save(self, path: Path) -> None:
        with atomic(path) as scratch:
            np.savez(scratch, revision=DECODER_REVISION, rule=_RULE_VERSION, **vars(self))

    def among(self, keys: Array) -> "_Comparisons":
        kept = np.isin(self.keys, keys)
        is_whole = kept[self.links].all(axis=1)
        links = np.cumsum(kept)[self.links[is_whole]] - 1
        return _Comparisons(self.keys[kept], self.sketches[kept], links, self.misfits[is_whole])

    def with_links(self, links: Indices, misfits: Array) -> "_Comparisons":
        links, misfits = np.concatenate([self.links, links]), np.append(self.misfits, misfits)
        return replace(self, links=links, misfits=misfits)

    def sources(self) -> dict[int, int]:
        """For each copy, the photo that its closest originals lead back to."""
        closest: dict[int, int] = {}
        n_confirmed = np.isfinite(self.misfits).sum()
        for copy, original in self.links[np.argsort(self.misfits)[:n_confirmed]].tolist():
            if copy not in closest and _source_of(original, closest) != copy:
                closest[copy] = original
        return {copy: _source_of(copy, closest) for copy in closest}


def near_duplicates(
    photos: Mapping[str, Item], folder: Path, previews: PackFolder, record: Path, cores: int = 1
) -> list[list[str]]:
    """Groups of keys: a photo, and those that were each confirmed as a copy of that very one."""
    wanted = np.array(sorted(photos), "S32")
    known = earlier = _Comparisons.load(record).among(wanted)
    with Workers(cores) as workers:
        compare = partial(_misfits, photos, folder, previews, workers, cores)
        if len(new := wanted[~np.isin(wanted, known.keys)]):
            known = _with_sketches(known, new, previews, cores)
            pairs = _candidates(known.sketches, len(earlier.keys))
            misfits = compare(known.keys[pairs])
            links, fits = np.stack([pairs, pairs[:, ::-1]], axis=1), np.isfinite(misfits)
            known = known.with_links(links[fits], misfits[fits])
        # Each step of a chain may hide a difference, so its ends are compared as well.
        sources = set(known.sources().items())
        if chained := sorted(sources - set(map(tuple, known.links.tolist()))):
            known = known.with_links(np.array(chained), compare(known.keys[chained])[:, 0])
    if known is not earlier:
        known.save(record)
    groups, keys = defaultdict(list), known.keys.astype(str).tolist()
    for copy, source in known.links[np.isfinite(known.misfits)].tolist():
        if (copy, source) in sources:
            groups[keys[source]].append(keys[copy])
    return [[source, *copies] for source, copies in groups.items()]


def is_edit(old_key: str, new_key: str, previews: PackFolder) -> bool:
    """Whether the new content is the old photo, perhaps turned, retouched or tagged."""
    jpegs = dict(previews.read({old_key, new_key}))
    if len(jpegs) < 2:
        return False
    old, new = decoded_preview(jpegs[old_key]), decoded_preview(jpegs[new_key])
    turned = (np.rot90(new, quarter).copy() for quarter in range(4))
    return np.array_equal(old, new) or any(is_retouched(old, picture) for picture in turned)


def _with_sketches(
    known: _Comparisons, new: Array, previews: PackFolder, cores: int
) -> _Comparisons:
    rows = {key.decode(): row for row, key in enumerate(new, len(known.keys))}
    sketches = np.pad(known.sketches, ((0, len(new)), (0, 0)), constant_values=np.nan)

    def draw(preview: tuple[str, bytes]) -> tuple[int, Array | float]:
        picture = decoded_preview(preview[1], is_halved=True)
        return rows[preview[0]], sketch(picture) if 2 * max(picture.shape) >= _MIN_SIDE else np.nan

    for row, drawn in in_threads(draw, previews.read(rows.keys()), cores):
        sketches[row] = drawn
    return replace(known, keys=np.concatenate([known.keys, new]), sketches=sketches)


def _candidates(sketches: Array, n_known: int) -> Indices:
    """Each new row with its nearest few, where they stand out from its other neighbours."""
    usable = np.flatnonzero(np.isfinite(sketches[:, 0]))
    asked = usable[usable >= n_known]
    if len(usable) < 2 or not len(asked):
        return np.empty((0, 2), int)
    found = nearest(sketches[usable].astype("f4"), _N_NEIGHBORS + 1, sketches[asked].astype("f4"))
    distances = found.squared_distances
    limits = np.maximum(_STANDS_OUT * distances[:, -1:], _ALL_BUT_EQUAL)
    close = (distances <= limits) | (len(usable) <= _N_NEIGHBORS)
    queries, ranks = np.nonzero(close[:, : _N_CANDIDATES + 1])
    pairs = np.sort(np.column_stack([asked[queries], usable[found.indices[queries, ranks]]]))
    return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)


def _misfits(
    photos: Mapping[str, Item],
    folder: Path,
    previews: PackFolder,
    workers: Workers,
    cores: int,
    pairs: Array,
) -> Array:
    """For each pair of keys, of the first as a copy and of the second. Infinite for a bad file."""
    misfits = np.full(pairs.shape, np.inf)
    for start in range(0, len(pairs), _BLOCK):
        suspects = _suspects(pairs[start : start + _BLOCK], photos, previews, cores)
        outcomes = workers.each(partial(compare_batch, folder), batched(suspects.values(), _BATCH))
        title = f"comparing copies, part {start // _BLOCK + 1} of {len(pairs) // _BLOCK + 1}"
        for row, (_, found, _) in zip(track([*suspects], title), outcomes, strict=True):
            misfits[start + row] = found or np.inf
    return misfits


def _suspects(
    pairs: Array, photos: Mapping[str, Item], previews: PackFolder, cores: int
) -> dict[int, Suspects]:
    """By row, the pairs whose previews look alike."""
    named = pairs.astype(str).tolist()
    jpegs = dict(previews.read({key for pair in named for key in pair}))

    @lru_cache(maxsize=1000)  # The pairs of one photo follow each other.
    def picture(key: str) -> Array:
        return decoded_preview(jpegs[key])

    def suspect(pair: list[str]) -> Suspects | None:
        if not all(key in jpegs for key in pair):
            return None
        a, b = map(picture, pair)
        if (zoom := zoom_between(a, b)) is None:
            return None
        gap = cv2.norm(a, b, cv2.NORM_L1) / a.size if a.shape == b.shape else np.inf
        return Suspects(photos[pair[0]], photos[pair[1]], gap, zoom)

    return {row: found for row, found in enumerate(in_threads(suspect, named, cores)) if found}


def _source_of(row: int, originals: Mapping[int, int]) -> int:
    while row in originals:
        row = originals[row]
    return row
