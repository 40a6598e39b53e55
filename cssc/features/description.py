"""What a worker process does with a batch of items: all the decoding, and all the descriptors."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from cssc.arrays import Array
from cssc.catalog.table import Item
from cssc.descriptors import DESCRIPTORS
from cssc.errors import UnreadableError
from cssc.features.cache import FeatureCache
from cssc.features.shards import Work
from cssc.features.space import FeatureSpace
from cssc.files import signature

Local: TypeAlias = dict[str, Array] | str
"""An item's share of the local descriptors to fit words on, by name; or why it has none."""

_LOCAL_DESCRIPTORS = 15_000
_vocabulary = cache(FeatureCache.vocabulary)


class Description(NamedTuple):
    vectors: dict[str, bytes]
    preview: bytes = b""
    animation: bytes = b""
    unreadable: str = ""
    """What is wrong with the content."""
    missed: str = ""
    """Why the content could not be had this time."""


def describe_batch(
    folder: Path, space: FeatureSpace, store: FeatureCache, batch: Work
) -> list[Description]:
    from cssc.features.decoded import Decoded  # Only the worker loads the decoders.

    vocabularies = {name: _vocabulary(store, own) for name, own in space.vocabularies.items()}
    descriptions, waiting = [], []
    for item, names in batch:
        descriptors = [space.descriptors[name] for name in names]
        try:
            decoded = Decoded(folder, item, descriptors)
            description = Description({}, decoded.preview(), decoded.animation())
        except UnreadableError as error:
            description = Description({}, unreadable=str(error))
        except OSError as error:
            description = Description({}, missed=f"cannot be read: {error.strerror}")
        if not description.missed and _has_changed(folder, item):
            description = Description({}, missed="changed while it was being read")
        descriptions.append(description)
        for descriptor in descriptors if description.preview else ():
            if descriptor.uses_encoder:
                waiting.append((description, descriptor.name, decoded.distinct_stills))
            else:
                vector = decoded.vector(descriptor, vocabularies.get(descriptor.name))
                description.vectors[descriptor.name] = _packed(vector)
    if space.encoder and waiting:
        rows = iter(space.encoder.embed_images([s for *_, stills in waiting for s in stills]))
        for description, name, stills in waiting:
            description.vectors[name] = _packed(np.mean([next(rows) for _ in stills], axis=0))
    return descriptions


def sample_batch(folder: Path, sample_sizes: Mapping[str, int], batch: Work) -> list[Local]:
    from cssc.features.decoded import Decoded

    samples: list[Local] = []
    for item, names in batch:
        try:
            decoded = Decoded(folder, item, [DESCRIPTORS[name] for name in names])
        except UnreadableError as error:
            samples.append(str(error))
            continue
        rng, shares = np.random.default_rng(0), {}
        for name in names:
            local = np.concatenate(decoded.describe(DESCRIPTORS[name]))
            count = _LOCAL_DESCRIPTORS // sample_sizes[name]
            shares[name] = local[rng.permutation(len(local))[:count]]
        samples.append(shares)
    return samples


def fit_words(local: Array, n_words: int) -> Array:
    """Here, since macOS cannot load faiss's OpenMP runtime beside scikit-learn's."""
    from cssc.descriptors.words import fit_vocabulary

    return fit_vocabulary(local, n_words)


def _packed(vector: Array) -> bytes:
    return vector.astype("<f4").tobytes()


def _has_changed(folder: Path, item: Item) -> bool:
    """If so, the new content's features would be stored under the old content's key."""
    try:
        return signature((folder / item.file).stat()) != item.signature
    except OSError:
        return True
