"""Finding the copies of a photo among the cache's previews."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from cssc.arrays import Array, Indices
from cssc.constraints import pair_matrix
from cssc.descriptors.copies import is_copy, sketch
from cssc.features.space import DECODER_REVISION
from cssc.files import atomic
from cssc.graph.neighbours import nearest
from cssc.packs import PackFolder
from cssc.progress import track

_MIN_SIDE = 40
"""Smaller pictures have too little detail to tell a copy from a like subject."""
_N_CANDIDATES, _N_NEIGHBORS = 3, 10
_STANDS_OUT, _ALL_BUT_EQUAL = 0.7, 500
_BLOCK = 20_000


@dataclass(frozen=True)
class _Comparisons:
    """What earlier runs found, so that only new photos are compared."""

    keys: Array
    sketches: Array
    """NaN for a picture that is too small."""
    links: Indices

    @classmethod
    def load(cls, path: Path) -> "_Comparisons":
        """Empty if they were made on another decoder's previews."""
        damage = OSError, ValueError, EOFError, TypeError, zipfile.BadZipFile
        with suppress(*damage), path.open("rb") as file:
            stored = dict(np.load(file))
            if stored.pop("revision", None) == DECODER_REVISION:
                return cls(**stored)
        return cls(np.empty(0, "S32"), np.empty((0, 108), np.float16), np.empty((0, 2), int))

    def among(self, keys: Array) -> "_Comparisons":
        kept = np.isin(self.keys, keys)
        links = self.links[kept[self.links].all(axis=1)]
        return _Comparisons(self.keys[kept], self.sketches[kept], np.cumsum(kept)[links] - 1)


def near_duplicates(keys: Iterable[str], previews: PackFolder, record: Path) -> list[list[str]]:
    """Groups of different contents that show one photo."""
    wanted = np.unique(np.array(list(keys), "S32"))
    known = _Comparisons.load(record).among(wanted)
    if len(new := wanted[~np.isin(wanted, known.keys)]):
        known = _extended(known, new, previews)
        with atomic(record) as partial:
            np.savez(partial, revision=DECODER_REVISION, **vars(known))
    numbers = connected_components(pair_matrix(known.links, len(wanted)), directed=False)[1]
    groups = defaultdict(list)
    for row in np.unique(known.links):
        groups[numbers[row]].append(known.keys[row].decode())
    return list(groups.values())


def is_edit(old_key: str, new_key: str, previews: PackFolder) -> bool:
    """Whether the new content is the old photo, perhaps turned, retouched or tagged."""
    jpegs = dict(previews.read({old_key, new_key}))
    if len(jpegs) < 2:
        return False
    old, new = _decoded(jpegs[old_key]), _decoded(jpegs[new_key])
    turned = (np.rot90(new, quarter).copy() for quarter in range(4))
    return np.array_equal(old, new) or any(is_copy(old, picture) for picture in turned)


def _extended(known: _Comparisons, new: Array, previews: PackFolder) -> _Comparisons:
    keys = np.concatenate([known.keys, new])
    rows = {key.decode(): row for row, key in enumerate(new, len(known.keys))}
    sketches = np.pad(known.sketches, ((0, len(new)), (0, 0)), constant_values=np.nan)
    for key, jpeg in previews.read(rows.keys()):
        if max((picture := _decoded(jpeg)).shape) >= _MIN_SIDE:
            sketches[rows[key]] = sketch(picture)
    candidates, links = _candidates(sketches, len(known.keys)), [known.links]
    for start in track(range(0, len(candidates), _BLOCK), "looking for copies"):
        pairs = candidates[start : start + _BLOCK]
        named = keys[pairs].astype(str).tolist()
        jpegs = dict(previews.read({key for pair in named for key in pair}))
        links.append(pairs[[_are_copies(pair, jpegs) for pair in named]])
    return _Comparisons(keys, sketches, np.concatenate(links))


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


def _are_copies(keys: Sequence[str], jpegs: Mapping[str, bytes]) -> bool:
    return all(key in jpegs for key in keys) and is_copy(*(_decoded(jpegs[key]) for key in keys))


def _decoded(jpeg: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
