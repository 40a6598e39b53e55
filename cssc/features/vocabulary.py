"""Fitting the vocabularies that a recipe lacks."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import faiss
import numpy as np
from threadpoolctl import threadpool_limits

from cssc.datasets.listing import Item
from cssc.descriptors import DESCRIPTORS
from cssc.descriptors.inputs import Floats
from cssc.descriptors.words import fit_vocabulary
from cssc.errors import UnreadableError, UserError
from cssc.features.decoded import Decoded
from cssc.features.recipe import Recipe
from cssc.files import atomic

_LOCAL_DESCRIPTORS = 15_000


def fit_vocabularies(
    recipe: Recipe,
    samples: Mapping[str, list[str]],
    items: Sequence[Item],
    folder: Path,
    n_threads: int,
) -> None:
    """The result does not depend on `n_threads`: they share the items, never one sum."""
    by_key = {item.key: item for item in items}
    problems = []

    def sample(key: str) -> dict[str, Floats]:
        names = [name for name, keys in samples.items() if key in keys]
        try:
            decoded = Decoded(folder, by_key[key], names)
        except UnreadableError as error:
            problems.append(f"{by_key[key].path}: {error}")
            return {}
        rng = np.random.default_rng(0)
        found = {name: np.concatenate(decoded.describe(name)) for name in names}
        return {
            name: local[rng.permutation(len(local))[: _LOCAL_DESCRIPTORS // len(samples[name])]]
            for name, local in found.items()
        }

    cv2.setNumThreads(1)
    with threadpool_limits(1), ThreadPoolExecutor(n_threads) as pool:
        sampled = list(pool.map(sample, sorted(set().union(*samples.values()))))
        faiss.omp_set_num_threads(1)
        for name in samples:
            parts = [found[name] for found in sampled if name in found]
            if not parts:
                raise UserError(
                    f"none of the files in {folder} can be read, such as {min(problems)}"
                )
            with atomic(recipe.vocabulary_file(name), durable=True) as partial:
                np.save(partial, fit_vocabulary(np.concatenate(parts), DESCRIPTORS[name].words))
