"""The backgrounds of a folder's scenes, and what a picture has that they lack."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cssc.scenes.backgrounds import choose_backgrounds
from cssc.scenes.details import GRID, N_KINDS, WIDTH, Details, gaps_between, kinds_of
from cssc.scenes.regions import most_changed
from cssc.support.arrays import Array, Indices
from cssc.support.boxes import Box

N_VALUES = 160
_N_COMPARED = 16
_NEW_SCENE, _OTHER_SCENE = 0.42, 0.35
"""A background is of another scene if it is so far away, or so much farther than the nearest."""
_ANYWHERE = 2
"""The weight of "found nowhere in a background", against "not found in the same place"."""
_SHARPNESS, _N_WORST, _N_CLOSEST = 6, 6, 3
_FEWEST_OF_A_NEW_SCENE, _SHARE_OF_A_NEW_SCENE = 6, 0.1


class Change(NamedTuple):
    what: Array
    """The mean of the patches, the most changed counting most."""
    amount: float
    """About 1 in a typical picture of the folder."""
    box: Box


@dataclass(frozen=True)
class Scene:
    centre: Array
    axes: Array
    """The principal directions of the kinds. All distances are measured along them."""
    keys: Array
    kinds: Array
    places: Array
    """These three are the backgrounds'."""
    usual_amount: Array

    @classmethod
    def fit(cls, pictures: Mapping[str, Details]) -> "Scene":
        """From a sample, by key."""
        rows = kinds_of(list(pictures.values())).reshape(-1, WIDTH)
        rows = rows - (centre := rows.mean(axis=0))
        axes = np.linalg.eigh((rows.T @ rows).astype(float))[1][:, : -N_VALUES - 1 : -1]
        axes *= np.sign(axes.sum(axis=0))  # Libraries differ in the signs.
        none = (
            np.empty(0, "U32"),
            np.empty((0, N_KINDS, N_VALUES), "f4"),
            np.empty((0, GRID**2), "u1"),
        )
        scene = cls(centre, axes.astype(np.float32), *none, np.ones(()))._with_some_of(pictures)
        amounts = [scene.change(own, key).amount for key, own in pictures.items()]
        return replace(scene, usual_amount=np.array(max(np.mean(amounts), 1e-3)))

    @classmethod
    def checked(cls, arrays: Mapping[str, Array]) -> "Scene":
        """The inverse of `arrays`, for a file from anyone."""
        scene, count = cls(**arrays), len(arrays["keys"])
        shapes = (WIDTH,), (WIDTH, N_VALUES), (count,), (count, N_KINDS, N_VALUES), (count, GRID**2)
        numbers = scene.centre, scene.axes, scene.kinds, scene.usual_amount
        if not (
            [own.shape for own in scene.arrays.values()] == [*shapes, ()]
            and all(own.dtype.kind == "f" and np.isfinite(own).all() for own in numbers)
            and scene.places.dtype == np.uint8
            and scene.keys.dtype.kind == "U"
            and count > 1
            and scene.places.max() < N_KINDS
            and scene.usual_amount > 0
        ):
            raise ValueError
        return scene

    @property
    def arrays(self) -> dict[str, Array]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def widened(self, pictures: Mapping[str, Details]) -> "Scene":
        """With backgrounds for the scenes that it lacks.

        A known scene gets none: a batch in which every part has one defect must not become normal.
        """
        new = {
            key: own
            for key, own in pictures.items()
            if self._compared(self._projected(own), key)[2].min() > _NEW_SCENE
        }
        is_scene = len(new) >= max(_FEWEST_OF_A_NEW_SCENE, _SHARE_OF_A_NEW_SCENE * len(pictures))
        return self._with_some_of(new) if is_scene else self

    def change(self, picture: Details, key: str = "") -> Change:
        """Of a clip, in the still that changed most. A background is not held against itself."""
        own = self._projected(picture)
        rows, maps = self._changes(own, key)
        maps = np.maximum(maps - np.median(self._flicker[rows], axis=0), 0)
        amounts = np.sort(maps, axis=1)[:, -_N_WORST:].mean(axis=1)
        still = int(amounts.argmax())
        places, changes = own.places[still], maps[still]
        counts = np.bincount(places, minlength=len(own.kinds))
        by_kind = np.bincount(places, changes, len(counts)) / np.maximum(counts, 1)
        box = most_changed(changes.reshape(GRID, GRID))._replace(moment=(still + 0.5) / len(maps))
        amount = float(amounts[still] / self.usual_amount)
        return Change(_pooled(own.kinds, by_kind, counts), amount, box)

    def foreign_part(self, close_up: Details, key: str = "") -> Array:
        """As `Change.what`, for a part of the picture with that key."""
        own = self._projected(close_up)
        gaps = self._compared(own, key)[1].min(axis=1)
        counts = np.bincount(own.middle, minlength=len(own.kinds))
        return _pooled(own.kinds, _of_the_closest(gaps), counts)

    def _changes(self, own: Details, key: str) -> tuple[Indices, Array]:
        """The backgrounds of its scene, and how far each patch of each still is from them."""
        rows, gaps, distances = self._compared(own, key)
        same_scene = distances <= distances.min() + _OTHER_SCENE
        rows, gaps = rows[same_scene], gaps[same_scene]
        anywhere = _of_the_closest(gaps.min(axis=1))[own.places]
        numbers = np.arange(len(rows))[:, None, None]
        in_place = _of_the_closest(gaps[numbers, self.places[rows, None], own.places])
        return rows, _ANYWHERE * anywhere + in_place

    @cached_property
    def _flicker(self) -> Array:
        """How much more than the rest each place of a background changes, as a clock does."""
        pairs = zip(self._backgrounds, self.keys, strict=True)
        maps = np.array([self._changes(own, key)[1][0] for own, key in pairs])
        return np.maximum(maps - np.median(maps, axis=1, keepdims=True), 0)

    @cached_property
    def _backgrounds(self) -> list[Details]:
        return list(map(Details, self.kinds, self.places[:, None]))

    def _compared(self, own: Details, key: str) -> tuple[Indices, Array, Array]:
        """The nearest backgrounds, the gaps to their kinds, and how far away each is.

        That goes by the quarter of the patches that fit best, since an animal may cover the rest.
        """
        others = np.flatnonzero(self.keys != key)
        distances = gaps_between(own.mean[None], self._means[others, None]).ravel()
        rows = others[np.argsort(distances, kind="stable")[:_N_COMPARED]]
        gaps = gaps_between(own.kinds, self.kinds[rows])
        return rows, gaps, np.sort(gaps.min(axis=1)[:, own.middle], axis=1)[:, GRID**2 // 4]

    @cached_property
    def _means(self) -> Array:
        return np.array([own.mean for own in self._backgrounds])

    def _projected(self, picture: Details) -> Details:
        return picture._replace(kinds=(picture.kinds - self.centre) @ self.axes)

    def _with_some_of(self, pictures: Mapping[str, Details]) -> "Scene":
        projected = list(map(self._projected, pictures.values()))
        chosen = choose_backgrounds(kinds := kinds_of(projected))
        return replace(
            self,
            keys=np.concatenate([self.keys, np.array(list(pictures))[chosen]]),
            kinds=np.concatenate([self.kinds, kinds[chosen]]),
            places=np.concatenate([self.places, [projected[row].middle for row in chosen]]),
        )


def _of_the_closest(gaps: Array) -> Array:
    """The mean over a few backgrounds, since one of them may hold the same animal."""
    return np.asarray(np.sort(gaps, axis=0)[:_N_CLOSEST].mean(axis=0))


def _pooled(kinds: Array, changes: Array, counts: Indices) -> Array:
    weights = (changes / (changes.max() or 1) + 1e-3) ** _SHARPNESS * np.sqrt(counts)
    return np.asarray(weights @ kinds / weights.sum(), np.float32)
