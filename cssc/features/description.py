"""What a worker process does with a batch of items: all the decoding, and all the descriptors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from cssc.catalog.table import Item
from cssc.descriptors import DESCRIPTORS, DETAILS, PATCHES, WHOLE
from cssc.encoders.tokens import LoadedModel
from cssc.features.cache import FeatureCache
from cssc.features.shards import Work
from cssc.features.space import FeatureSpace
from cssc.support.arrays import Array
from cssc.support.errors import UnreadableError
from cssc.support.files import signature

if TYPE_CHECKING:
    from cssc.features.sight import Sight

Local: TypeAlias = dict[str, Array] | str
"""An item's share of the local descriptors to fit words on, by name; or why it has none."""

_LOCAL_DESCRIPTORS = 15_000
_vocabulary = cache(FeatureCache.vocabulary)


@dataclass
class Description:
    vectors: dict[str, bytes] = field(default_factory=dict)
    preview: bytes = b""
    animation: bytes = b""
    subject: str = ""
    """A panorama's box."""
    subject_preview: bytes = b""
    unreadable: str = ""
    """What is wrong with the content."""
    missed: str = ""
    """Why the content could not be had this time."""
    for_model: "tuple[Sight, list[str]] | None" = None
    """What the model is still to see, and the descriptors that follow from that."""
    precision: str = ""
    """In which the model ran."""


def describe_batch(
    folder: Path, space: FeatureSpace, store: FeatureCache, batch: Work
) -> list[Description]:
    """Both halves, on this core."""
    if not space.encoder:
        return decode_batch(folder, space, store, 0, batch)
    model = space.encoder.load()
    descriptions = decode_batch(folder, space, store, model.side, batch)
    encode_batch(descriptions, model)
    return descriptions


def decode_batch(
    folder: Path, space: FeatureSpace, store: FeatureCache, side: int, batch: Work
) -> list[Description]:
    """All but the model's part, for which each item brings squares of that side."""
    from cssc.features.decoded import Decoded  # Only the worker loads the decoders.
    from cssc.features.sight import Sight

    vocabularies = {name: _vocabulary(store, words) for name, words in space.vocabularies.items()}
    descriptions, last = [], None
    for item, names in batch:
        descriptors = [space.descriptors[name] for name in names]
        try:
            decoded = Decoded.read(folder, item, descriptors)
            description = Description({}, decoded.preview(), decoded.animation())
        except UnreadableError as error:
            description = Description(unreadable=str(error))
        except OSError as error:
            description = Description(missed=f"cannot be read: {error.strerror}")
        if not description.missed and _has_changed(folder, item):
            description = Description(missed="changed while it was being read")
        descriptions.append(description)
        if not description.preview:
            continue
        for descriptor in (wanted for wanted in descriptors if not wanted.uses_encoder):
            vector = decoded.vector(descriptor, vocabularies.get(descriptor.name))
            description.vectors[descriptor.name] = _packed(vector)
        if by_model := [descriptor.name for descriptor in descriptors if descriptor.uses_encoder]:
            sight = Sight(item, decoded.distinct_stills, DETAILS in names or PATCHES in names, side)
            last = last if last and sight.repeats(last) else sight
            description.for_model = last, by_model
    return descriptions


def encode_batch(descriptions: Iterable[Description], model: LoadedModel) -> None:
    """Give those that wait for it the model's part."""
    from cssc.features.decoded import preview_of
    from cssc.features.sight import look_at

    waiting = [(found, *found.for_model) for found in descriptions if found.for_model]
    sights = list(dict.fromkeys(sight for _, sight, _ in waiting))
    glimpses = dict(zip(sights, look_at(sights, model), strict=True))
    for description, sight, names in waiting:
        glimpse = glimpses[sight]
        values = {WHOLE: _packed(glimpse.whole), DETAILS: glimpse.details}
        values |= {PATCHES: _packed(glimpse.mean_patch)} if PATCHES in names else {}
        description.vectors |= {name: values[name] for name in names}
        description.for_model, description.precision = None, model.precision
        if glimpse.subject:
            description.subject = glimpse.subject.text
            description.subject_preview = preview_of(glimpse.subject.cut_from(sight.still))


def sample_batch(folder: Path, sample_sizes: Mapping[str, int], batch: Work) -> list[Local]:
    from cssc.features.decoded import Decoded

    samples: list[Local] = []
    for item, names in batch:
        try:
            decoded = Decoded.read(folder, item, [DESCRIPTORS[name] for name in names])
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
