"""Extracting one shard into the cache."""

import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from cssc.datasets.listing import Item
from cssc.descriptors import DESCRIPTORS
from cssc.errors import UnreadableError
from cssc.features.decoded import Decoded
from cssc.features.recipe import Recipe
from cssc.features.shards import Work
from cssc.files import signature
from cssc.media.images import Pixels
from cssc.progress import track

_BATCH_STILLS = 32
_SECONDS_BETWEEN_SAVES = 10


def extract(work: Work, folder: Path, recipe: Recipe, title: str) -> None:
    """Results are saved as they come, so a job that is killed loses only seconds of work."""
    # The matrices are small: threads of jobs that run side by side would only wait for each other.
    cv2.setNumThreads(1)
    threadpool_limits(1, "blas")
    extractor, saved = _Extractor(folder, recipe), time.monotonic()
    for item, names in track(work, title):
        extractor.add(item, names)
        if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
            extractor.save()
            saved = time.monotonic()
    extractor.save()


class _Extractor:
    def __init__(self, folder: Path, recipe: Recipe) -> None:
        self._folder, self._recipe = folder, recipe
        self._vocabularies = {
            name: np.load(recipe.vocabulary_file(name))
            for name in recipe.settings
            if DESCRIPTORS[name].words
        }
        self._shelves = {name: recipe.shelf(name) for name in recipe.settings}
        self._shelves |= {"previews": recipe.previews, "failures": recipe.failures}
        self._results: dict[str, dict[str, bytes]] = defaultdict(dict)
        self._waiting: dict[str, dict[str, list[Pixels]]] = defaultdict(dict)

    def add(self, item: Item, names: list[str]) -> None:
        try:
            decoded = Decoded(self._folder, item, names)
        except UnreadableError as error:
            if self._unchanged(item):
                self._results["failures"][item.key] = str(error).encode(errors="replace")
            return
        if not self._unchanged(item):
            return
        self._results["previews"][item.key] = decoded.preview()
        for name in names:
            if not DESCRIPTORS[name].uses_model:
                vector = decoded.vector(name, self._vocabularies.get(name))
                self._results[name][item.key] = vector.astype("<f4").tobytes()
                continue
            self._waiting[name][item.key] = decoded.stills
            if sum(map(len, self._waiting[name].values())) >= _BATCH_STILLS:
                self._run_model(name)

    def save(self) -> None:
        for name in list(self._waiting):
            self._run_model(name)
        for name, values in self._results.items():
            self._shelves[name].add(values)
        self._results.clear()

    def _run_model(self, name: str) -> None:
        batch = self._waiting.pop(name)
        stills = [still for group in batch.values() for still in group]
        vectors = iter(DESCRIPTORS[name].load()(stills, self._recipe.model))
        for key, group in batch.items():
            self._results[name][key] = (
                np.mean([next(vectors) for _ in group], axis=0).astype("<f4").tobytes()
            )

    def _unchanged(self, item: Item) -> bool:
        """Otherwise the new content's features would be stored under the old content's key."""
        try:
            return signature((self._folder / item.path).stat()) == item.signature
        except OSError:
            return False
