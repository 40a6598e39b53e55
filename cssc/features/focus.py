"""From the cached details of a folder to its scene, and to what has changed in each item."""

import heapq
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cssc.catalog.table import Catalog
from cssc.descriptors import DETAILS, WHOLE
from cssc.features.cache import FeatureCache
from cssc.features.space import FeatureSpace
from cssc.scenes.details import Details
from cssc.scenes.fixedness import is_fixed, may_be_fixed
from cssc.scenes.scene import Scene
from cssc.support.arrays import Array
from cssc.support.errors import DamagedError
from cssc.support.files import atomic
from cssc.support.progress import track

_N_TESTED, _N_FITTED = 300, 500
_MOSTLY = 0.9
_NOISE, _THING = 1.0, 2.0
"""How much a camera's noise changes a picture at most, and how much a small animal does."""


@dataclass(frozen=True)
class Focus:
    scene: Scene
    keys: Array
    """Sorted. The rest has an entry for each, which is that of its `Change`."""
    changes: Array
    amounts: Array
    boxes: Array

    @classmethod
    def load(cls, path: Path) -> "Focus | None":
        try:
            with path.open("rb") as file:
                arrays = dict(np.load(file))
        except (ValueError, EOFError, zipfile.BadZipFile) as error:
            raise DamagedError(path) from error
        if not arrays:
            return None
        own = [arrays.pop(f"arr_{number}") for number in range(4)]
        return cls(Scene(**arrays), *own)

    def rows_of(self, keys: Sequence[str]) -> Array:
        return np.asarray(np.searchsorted(self.keys, keys))

    def lengths(self, keys: Sequence[str], has_windows: bool) -> Array:
        """The amounts, as a column. Where a recording's usual change is noise, they are less."""
        shrinking = min(self.scene.usual_amount / _THING, 1) if has_windows else 1
        return np.asarray(shrinking * self.amounts[self.rows_of(keys), None], np.float32)

    def boxed(self, catalog: Catalog) -> Catalog:
        """A quiet window gets none. Most of a long recording is so, and need not be read again."""
        boxes = dict(zip(self.keys.tolist(), self.boxes.tolist(), strict=True))
        ends = dict(zip(catalog.keys, catalog.columns["end"], strict=True))
        is_quiet = self.amounts * self.scene.usual_amount < _NOISE
        for key in filter(ends.get, self.keys[is_quiet].tolist()):
            del boxes[key]
        return catalog.with_columns(box=[boxes.get(key, "") for key in catalog.keys])


def save_focus(path: Path, focus: Focus | None) -> None:
    """The file is empty where the scene is not fixed."""
    own = (focus.keys, focus.changes, focus.amounts, focus.boxes) if focus else ()
    with atomic(path) as partial:
        np.savez(partial, *own, allow_pickle=False, **(focus.scene.arrays if focus else {}))


def needs_details(items: Catalog, space: FeatureSpace, cache: FeatureCache) -> bool:
    """Not if the class tokens in the cache show already that the scene is not fixed."""
    tokens, shares = _class_tokens(tested := _tested(items), space, cache)
    return len(tokens) <= _MOSTLY * len(tested) or may_be_fixed(tokens, shares)


def find_focus(
    items: Catalog, space: FeatureSpace, cache: FeatureCache, known: Scene | None
) -> Focus | None:
    """None if the scene is not fixed. It is, if a sorter brings one."""
    if not (keys := items.keys) or not (known or _is_fixed(items, space, cache)):
        return None
    # The smallest, so that names and order do not matter, and a few new files change little.
    sample = heapq.nsmallest(_N_FITTED, set(keys) - {""})
    pictures = dict(sorted(read_details(sample, space, cache)))
    scene = known.widened(pictures) if known else Scene.fit(pictures)
    wanted = sorted(set(keys))
    cached = zip(
        track(wanted, "finding what changed"), read_details(wanted, space, cache), strict=True
    )
    found = {key: scene.change(own, key) for _, (key, own) in cached}
    changes, amounts, boxes = zip(*map(found.__getitem__, wanted), strict=True)
    columns = wanted, changes, amounts, [box.text for box in boxes]
    return Focus(scene, *map(np.array, columns))


def read_details(
    keys: Iterable[str], space: FeatureSpace, cache: FeatureCache
) -> Iterator[tuple[str, Details]]:
    """Each once, in any order."""
    packs, left = cache.vectors(space, DETAILS), set(keys)
    for key, content in packs.read(frozenset(left)):
        if key in left:
            left.remove(key)
            yield key, Details.unpacked(content)
    if left:
        raise DamagedError(packs.folder, "run again, which extracts what it has lost")


def _is_fixed(items: Catalog, space: FeatureSpace, cache: FeatureCache) -> bool:
    tokens, shares = _class_tokens(tested := _tested(items), space, cache)
    if not may_be_fixed(tokens, shares):
        return False
    pictures = [details for _, details in sorted(read_details(tested, space, cache))]
    return is_fixed(tokens, pictures, shares)


def _tested(items: Catalog) -> dict[str, float]:
    """A sample's keys, and how much each counts. A file counts once, however long it is.

    Otherwise one calm clip would make a fixed scene of all the photos beside it.
    """
    files = dict(zip(items.keys, items.columns["content"], strict=True))
    files.pop("", None)
    sizes = Counter(files.values())
    sample = heapq.nsmallest(_N_TESTED, files, lambda key: int(key, 16) * sizes[files[key]])
    n_sampled = Counter(files[key] for key in sample)
    return {key: 1 / n_sampled[files[key]] for key in sample}


def _class_tokens(
    shares: dict[str, float], space: FeatureSpace, cache: FeatureCache
) -> tuple[Array, Array]:
    """Those that the cache has, in the order of their keys, and their shares."""
    found = sorted(dict(cache.vectors(space, WHOLE).read(set(shares))).items())
    tokens = [np.frombuffer(token, "<f4") for _, token in found]
    return np.array(tokens), np.array([shares[key] for key, _ in found])
