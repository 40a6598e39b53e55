"""The backgrounds of a folder's scenes, and what a picture has that they lack."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from cssc.scenes.backgrounds import choose_backgrounds
from cssc.scenes.details import GRID, N_KINDS, WIDTH, Details, gaps_between, kinds_of
from cssc.scenes.patches import N_VALUES, marks_of
from cssc.scenes.regions import most_changed
from cssc.support.arrays import Array, Indices
from cssc.support.boxes import Box

_N_COMPARED = 16
_NEW_SCENE, _OTHER_SCENE = 0.42, 0.35
"""A background is of another scene if it is so far away, or so much farther than the nearest."""
_ANYWHERE = 2
"""The weight of "found nowhere in a background", against "not found in the same place"."""
_SHARPNESS, _N_WORST, _N_CLOSEST = 6, 6, 3
_FEWEST_OF_A_NEW_SCENE, _SHARE_OF_A_NEW_SCENE, _MOSTLY = 6, 0.1, 0.8
_CROWD, _RARITY = 60, 2
"""Rarity counts so much for the box, since backgrounds may lack what half of all pictures have."""


class Change(NamedTuple):
    what: Array
    """The mean of the patches, the most changed counting most."""
    amount: float
    """About 1 in a typical picture of the folder."""
    box: Box
    heat: Array
    """How much each patch stands out, in the amount's units. The box is around the most of it."""
    marks: Array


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
    crowd_keys: Array
    crowd: Array
    """The kinds of some random pictures."""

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
        scene = cls(centre, axes.astype(np.float32), *none, np.ones(()), *none[:2])
        scene = scene.widened(pictures)
        amounts = [scene.change(picture, key).amount for key, picture in pictures.items()]
        return replace(scene, usual_amount=np.array(max(np.mean(amounts), 1e-3)))

    @classmethod
    def checked(cls, arrays: Mapping[str, Array]) -> "Scene":
        """The inverse of `arrays`, for a file from anyone."""
        scene, count = cls(**arrays), len(arrays["keys"])
        shapes = (WIDTH,), (WIDTH, N_VALUES), (count,), (count, N_KINDS, N_VALUES), (count, GRID**2)
        crowd = (n_crowd := len(scene.crowd_keys),), (n_crowd, N_KINDS, N_VALUES)
        numbers = scene.centre, scene.axes, scene.kinds, scene.usual_amount, scene.crowd
        if not (
            [array.shape for array in scene.arrays.values()] == [*shapes, (), *crowd]
            and all(array.dtype.kind == "f" and np.isfinite(array).all() for array in numbers)
            and scene.places.dtype == np.uint8
            and scene.keys.dtype.kind == scene.crowd_keys.dtype.kind == "U"
            and count > 1
            and scene.places.max() < N_KINDS
            and scene.usual_amount > 0
        ):
            raise ValueError
        return scene

    @property
    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def widened(self, pictures: Mapping[str, Details]) -> "Scene":
        """With backgrounds and a crowd from these, which come in a random order."""
        projected = list(map(self._projected, pictures.values()))
        chosen = choose_backgrounds(kinds := kinds_of(projected))
        return replace(
            self,
            keys=np.concatenate([self.keys, np.array(list(pictures))[chosen]]),
            kinds=np.concatenate([self.kinds, kinds[chosen]]),
            places=np.concatenate([self.places, [projected[row].middle for row in chosen]]),
            crowd_keys=np.concatenate([self.crowd_keys, list(pictures)[:_CROWD]]),
            crowd=np.concatenate([self.crowd, kinds[:_CROWD]]),
        )

    def strangers_to(self, pictures: Mapping[str, Details]) -> list[str]:
        """The keys of those that show another scene, if they are enough to be a new camera's.

        A known scene is never new: a batch in which every part has one defect must not be normal.
        A few of its pictures may be as far away, but not together with all that look like them.
        """
        projected = list(map(self._projected, pictures.values()))
        pairs = zip(projected, pictures, strict=True)
        is_far = np.array([self._compared(*pair)[2].min() > _NEW_SCENE for pair in pairs])
        means = np.array([picture.mean for picture in projected])
        alike = np.argsort(gaps_between(means, means[:, None])[:, 0])[:, :_FEWEST_OF_A_NEW_SCENE]
        is_new = is_far & (is_far[alike].mean(axis=1) > _MOSTLY)
        fewest = max(_FEWEST_OF_A_NEW_SCENE, _SHARE_OF_A_NEW_SCENE * len(pictures))
        return list(compress(pictures, is_far)) if is_new.sum() >= fewest else []

    def change(self, picture: Details, key: str = "", has_motion: bool = False) -> Change:
        """Of a clip, in the still that changed most. A picture is not held against itself."""
        projected = self._projected(picture)
        rows, maps, gap = self._changes(projected, key)
        maps = np.maximum(maps - (flicker := np.median(self._flicker[rows], axis=0)), 0)
        amounts = np.sort(maps, axis=1)[:, -_N_WORST:].mean(axis=1)
        still = int(amounts.argmax())
        places, changes = projected.places[still], maps[still]
        counts = np.bincount(places, minlength=len(projected.kinds))
        by_kind, flicker = (
            np.bincount(places, by_place, len(counts)) / np.maximum(counts, 1)
            for by_place in (changes, flicker)
        )
        rarities, heat = by_kind, changes.reshape(GRID, GRID)
        if len(self.crowd) and not has_motion:  # A recording's windows would be their own crowd.
            rarities = self._rarities(projected, key, gap) - flicker / (_ANYWHERE + 1)
            heat = heat + _RARITY * rarities[places].reshape(GRID, GRID)
        box = most_changed(heat)._replace(moment=(still + 0.5) / len(maps))
        amount = float(amounts[still] / self.usual_amount)
        marks = marks_of(projected.kinds, rarities, places, amount, gap > _NEW_SCENE)
        heat = np.maximum(heat - np.median(heat), 0) / float(self.usual_amount)
        return Change(_pooled(projected.kinds, by_kind, counts), amount, box, heat, marks)

    def foreign_part(self, close_up: Details, key: str = "") -> Array:
        """As `Change.what`, for a part of the picture with that key."""
        projected = self._projected(close_up)
        gaps = self._compared(projected, key)[1].min(axis=1)
        return _pooled(projected.kinds, _of_the_closest(gaps), projected.sizes)

    def _changes(self, picture: Details, key: str) -> tuple[Indices, Array, float]:
        """The backgrounds of its scene, how far each patch of each still is from them, and how
        far the nearest is.
        """
        rows, gaps, distances = self._compared(picture, key)
        same_scene = distances <= distances.min() + _OTHER_SCENE
        rows, gaps = rows[same_scene], gaps[same_scene]
        anywhere = _of_the_closest(gaps.min(axis=1))[picture.places]
        numbers = np.arange(len(rows))[:, None, None]
        in_place = _of_the_closest(gaps[numbers, self.places[rows, None], picture.places])
        return rows, _ANYWHERE * anywhere + in_place, float(distances.min())

    def _rarities(self, picture: Details, key: str, gap: float) -> Array:
        """How far each kind is from all but a quarter of the crowd of its scene.

        `gap` is that of its nearest background. Backgrounds stand in for a missing crowd.
        """
        gaps = gaps_between(picture.kinds, self.crowd).min(axis=1)
        gaps = gaps[
            (self.crowd_keys != key) & (_of_best_quarter(gaps, picture) <= gap + _OTHER_SCENE)
        ]
        if not len(gaps):
            return _of_the_closest(self._compared(picture, key)[1].min(axis=1))
        return np.asarray(np.sort(gaps, axis=0)[len(gaps) // 4])

    @cached_property
    def _flicker(self) -> Array:
        """How much more than the rest each place of a background changes, as a clock does."""
        pairs = zip(self._backgrounds, self.keys, strict=True)
        maps = np.array([self._changes(picture, key)[1][0] for picture, key in pairs])
        return np.maximum(maps - np.median(maps, axis=1, keepdims=True), 0)

    @cached_property
    def _backgrounds(self) -> list[Details]:
        return list(map(Details, self.kinds, self.places[:, None]))

    def _compared(self, picture: Details, key: str) -> tuple[Indices, Array, Array]:
        """The nearest backgrounds, the gaps to their kinds, and how far away each is."""
        others = np.flatnonzero(self.keys != key)
        distances = gaps_between(picture.mean[None], self._means[others, None]).ravel()
        rows = others[np.argsort(distances, kind="stable")[:_N_COMPARED]]
        gaps = gaps_between(picture.kinds, self.kinds[rows])
        return rows, gaps, _of_best_quarter(gaps.min(axis=1), picture)

    @cached_property
    def _means(self) -> Array:
        return np.array([background.mean for background in self._backgrounds])

    def _projected(self, picture: Details) -> Details:
        return picture._replace(kinds=(picture.kinds - self.centre) @ self.axes)


def _of_best_quarter(gaps: Array, picture: Details) -> Array:
    """How far each other picture is, by the patches that fit best: an animal may cover the rest."""
    return np.asarray(np.sort(gaps[:, picture.middle], axis=1)[:, GRID**2 // 4])


def _of_the_closest(gaps: Array) -> Array:
    """The mean over a few backgrounds, since one of them may hold the same animal."""
    return np.asarray(np.sort(gaps, axis=0)[:_N_CLOSEST].mean(axis=0))


def _pooled(kinds: Array, changes: Array, counts: Indices) -> Array:
    weights = (changes / (changes.max() or 1) + 1e-3) ** _SHARPNESS * np.sqrt(counts)
    return np.asarray(weights @ kinds / weights.sum(), np.float32)
