"""From the cached details of a folder to its scene, and to what has changed in each item."""

import heapq
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from cssc.catalog.table import Catalog
from cssc.descriptors import DETAILS, WHOLE
from cssc.features.cache import FeatureCache
from cssc.features.space import FeatureSpace
from cssc.scenes.details import Details
from cssc.scenes.fixedness import is_blank, is_fixed
from cssc.scenes.patches import with_kinds
from cssc.scenes.regions import heat_text
from cssc.scenes.scene import Scene
from cssc.support.arrays import Array
from cssc.support.errors import DamagedError
from cssc.support.files import atomic
from cssc.support.progress import track

_N_FITTED = 500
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
    heats: Array
    marks: Array

    @classmethod
    def load(cls, path: Path) -> "Focus | None":
        try:
            with path.open("rb") as file:
                arrays = dict(np.load(file))
        except (ValueError, EOFError, zipfile.BadZipFile) as error:
            raise DamagedError(path) from error
        if not arrays:
            return None
        columns = [arrays.pop(f"arr_{number}") for number in range(6)]
        return cls(Scene(**arrays), *columns)

    def rows_of(self, keys: Sequence[str]) -> Array:
        return np.asarray(np.searchsorted(self.keys, keys))

    def lengths(self, keys: Sequence[str], has_windows: bool) -> Array:
        """The amounts, as a column."""
        amounts = self.amounts[self.rows_of(keys), None]
        return np.asarray(shrinking(self.scene, has_windows) * amounts, np.float32)

    def boxed(self, catalog: Catalog) -> Catalog:
        """A quiet window gets none. Most of a long recording is so, and need not be read again."""
        boxes = dict(zip(self.keys.tolist(), self.boxes.tolist(), strict=True))
        ends = dict(zip(catalog.keys, catalog.columns["end"], strict=True))
        is_quiet = self.amounts * self.scene.usual_amount < _NOISE
        for key in filter(ends.get, self.keys[is_quiet].tolist()):
            del boxes[key]
        heats = dict(zip(self.keys.tolist(), self.heats.astype(str).tolist(), strict=True))
        return catalog.with_columns(
            box=[boxes.get(key, "") for key in catalog.keys],
            heat=[heats[key] if key in boxes else "" for key in catalog.keys],
        )

    def patches(self, items: Catalog, space: FeatureSpace, cache: FeatureCache) -> Array:
        packed, marks = dict(_packed_details(items.keys, space, cache)), self.marks
        patches = with_kinds(marks[self.rows_of(items.keys)], [packed[key] for key in items.keys])
        patches["spot_sizes"][[item.has_motion for item in items]] = 0
        return patches


def shrinking(scene: Scene, has_windows: bool) -> float:
    """Where a recording's usual change is noise, all amounts count less."""
    return min(float(scene.usual_amount) / _THING, 1) if has_windows else 1


def save_focus(path: Path, focus: Focus | None) -> None:
    """The file is empty where the scene is not fixed."""
    columns = [getattr(focus, field.name) for field in fields(Focus)[1:]] if focus else []
    with atomic(path) as partial:
        np.savez(partial, *columns, allow_pickle=False, **(focus.scene.arrays if focus else {}))


def find_focus(
    items: Catalog, space: FeatureSpace, cache: FeatureCache, known: Scene | None
) -> Focus:
    """A sorter brings the scene that is `known`."""
    # The smallest, so that names and order do not matter, and a few new files change little.
    sample = heapq.nsmallest(_N_FITTED, set(items.keys) - {""})
    pictures = dict(sorted(read_details(sample, space, cache)))
    scene = _with_new_cameras(known, pictures, space, cache) if known else Scene.fit(pictures)
    wanted = sorted(set(items.keys))
    cached = zip(
        track(wanted, "finding what changed"), read_details(wanted, space, cache), strict=True
    )
    moving = {item.key for item in items if item.has_motion}
    found = {key: scene.change(picture, key, key in moving) for _, (key, picture) in cached}
    changes, amounts, boxes, heats, marks = zip(*map(found.__getitem__, wanted), strict=True)
    texts = [box.text for box in boxes], [heat_text(heat).encode() for heat in heats]
    return Focus(scene, *map(np.array, (wanted, changes, amounts, *texts, marks)))


def read_details(
    keys: Iterable[str], space: FeatureSpace, cache: FeatureCache
) -> Iterator[tuple[str, Details]]:
    """Each once, in any order."""
    return ((key, Details.unpacked(packed)) for key, packed in _packed_details(keys, space, cache))


def class_tokens(keys: Iterable[str], space: FeatureSpace, cache: FeatureCache) -> dict[str, Array]:
    """Those that the cache has, in the order of their keys."""
    found = sorted(dict(cache.vectors(space, WHOLE).read(set(keys))).items())
    return {key: np.frombuffer(token, "<f4") for key, token in found}


def _with_new_cameras(
    known: Scene, pictures: dict[str, Details], space: FeatureSpace, cache: FeatureCache
) -> Scene:
    """Stray photos and blank frames are no camera, however many they are."""
    new = {key: pictures[key] for key in known.strangers_to(pictures)}
    new = {key: picture for key, picture in new.items() if not is_blank(picture)}
    tokens = np.array([*class_tokens(new, space, cache).values()])
    return known.widened(new) if is_fixed(tokens, [*new.values()]) else known


def _packed_details(
    keys: Iterable[str], space: FeatureSpace, cache: FeatureCache
) -> Iterator[tuple[str, bytes]]:
    packs, left = cache.vectors(space, DETAILS), set(keys)
    for key, content in packs.read(frozenset(left)):
        if key in left:
            left.remove(key)
            yield key, content
    if left:
        raise DamagedError(packs.folder, "run again, which extracts what it has lost")
