"""Finding the copies of a photo by the cache's previews, and confirming them on the files."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from cssc.catalog.table import Item
from cssc.descriptors.copies import is_retouched, look_alike, sketch
from cssc.features.originals import Suspects, compare_batch
from cssc.features.space import DECODER_REVISION
from cssc.graph.neighbours import nearest
from cssc.support.arrays import Array, Indices
from cssc.support.files import atomic
from cssc.support.packs import PackFolder
from cssc.support.progress import track
from cssc.support.workers import Worker

_MIN_SIDE = 40
"""Smaller pictures have too little detail to tell a copy from a like subject."""
_N_CANDIDATES, _N_NEIGHBORS = 3, 10
_STANDS_OUT, _ALL_BUT_EQUAL = 0.7, 500
_BLOCK, _BATCH = 20_000, 32
_RULE_VERSION = 2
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
    photos: Mapping[str, Item], folder: Path, previews: PackFolder, record: Path
) -> list[list[str]]:
    """Groups of keys: a photo, and those that were each confirmed as a copy of that very one."""
    wanted = np.array(sorted(photos), "S32")
    known = earlier = _Comparisons.load(record).among(wanted)
    with Worker() as worker:
        compare = partial(_misfits, photos, folder, previews, worker)
        if len(new := wanted[~np.isin(wanted, known.keys)]):
            known = _with_sketches(known, new, previews)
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
    old, new = _decoded(jpegs[old_key]), _decoded(jpegs[new_key])
    turned = (np.rot90(new, quarter).copy() for quarter in range(4))
    return np.array_equal(old, new) or any(is_retouched(old, picture) for picture in turned)


def _with_sketches(known: _Comparisons, new: Array, previews: PackFolder) -> _Comparisons:
    keys = np.concatenate([known.keys, new])
    rows = {key.decode(): row for row, key in enumerate(new, len(known.keys))}
    sketches = np.pad(known.sketches, ((0, len(new)), (0, 0)), constant_values=np.nan)
    for key, jpeg in previews.read(rows.keys()):
        if max((picture := _decoded(jpeg)).shape) >= _MIN_SIDE:
            sketches[rows[key]] = sketch(picture)
    return replace(known, keys=keys, sketches=sketches)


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
    photos: Mapping[str, Item], folder: Path, previews: PackFolder, worker: Worker, pairs: Array
) -> Array:
    """For each pair of keys, of the first as a copy and of the second. Infinite for a bad file."""
    misfits, compare = np.full(pairs.shape, np.inf), partial(compare_batch, folder)
    gaps = dict(_preview_gaps(pairs, previews))
    rows, named = list(gaps), pairs.astype(str)
    for start in track(range(0, len(rows), _BATCH), "comparing copies"):
        own = rows[start : start + _BATCH]
        batch = [Suspects(photos[named[row, 0]], photos[named[row, 1]], gaps[row]) for row in own]
        misfits[own] = [found or (np.inf, np.inf) for _, found, _ in worker.each(compare, batch)]
    return misfits


def _preview_gaps(pairs: Array, previews: PackFolder) -> Iterator[tuple[int, float]]:
    """The pairs that look alike, each with the mean difference of its previews."""
    for start in track(range(0, len(pairs), _BLOCK), "looking for copies"):
        named = pairs[start : start + _BLOCK].astype(str).tolist()
        jpegs = dict(previews.read({key for pair in named for key in pair}))
        for row, pair in enumerate(named, start):
            if all(key in jpegs for key in pair):
                a, b = (_decoded(jpegs[key]) for key in pair)
                if look_alike(a, b):
                    yield row, float(cv2.absdiff(a, b).mean()) if a.shape == b.shape else np.inf


def _source_of(row: int, originals: Mapping[int, int]) -> int:
    while row in originals:
        row = originals[row]
    return row


def _decoded(jpeg: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
