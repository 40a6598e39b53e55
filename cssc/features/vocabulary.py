"""Choosing the vocabularies of visual words, and fitting those that the cache lacks."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.descriptors import DESCRIPTORS, Descriptor
from cssc.features.cache import FeatureCache
from cssc.features.description import Local, fit_words, sample_batch
from cssc.features.shards import Work
from cssc.features.space import DECODING_VERSION, described_keys
from cssc.support.arrays import Array
from cssc.support.errors import UserError
from cssc.support.files import digest, read_json, write_json
from cssc.support.progress import log
from cssc.support.workers import Worker, Workers

SAMPLE_PHOTOS, SAMPLE_CLIPS = 96, 48
_MIN_MOVING, _MAX_CLIPS = 12, 480
REFIT_SHARE = 0.5
_ITEMS_A_WORKER = 24


def choose_samples(
    catalog: Catalog,
    descriptors: Sequence[Descriptor],
    cache: FeatureCache,
    history: Path,
    refit: bool,
) -> dict[str, list[str]]:
    """For each descriptor with visual words, the keys of the items that they are fitted on.

    A sample is the items with the smallest content keys. So names and order do not matter, and
    the overlap of two samples estimates the overlap of their sets: a vocabulary is kept until
    half of the set is new.
    """
    earlier, samples = read_json(history, default={}), {}
    for name in (descriptor.name for descriptor in descriptors if descriptor.words):
        size = SAMPLE_CLIPS if DESCRIPTORS[name].takes == "motion" else SAMPLE_PHOTOS
        current = heapq.nsmallest(size, described_keys(DESCRIPTORS[name], catalog))
        kept = earlier.get(name, [])
        new_share = len(set(current) - set(kept)) / max(len(current), 1)
        keep = (
            not refit
            and new_share <= REFIT_SHARE
            and kept
            and cache.find_vocabulary(_stem(name, kept))
        )
        samples[name] = kept if keep else current
    write_json(history, earlier | samples)
    return samples


def provide_vocabularies(
    samples: Mapping[str, list[str]],
    catalog: Catalog,
    folder: Path,
    cache: FeatureCache,
    n_workers: int,
) -> dict[str, str]:
    """Their names in the cache. They do not depend on `n_workers`, who only share the items.

    Motion gets none where there are photos, and no clip that can be read.
    """
    names = {name: cache.find_vocabulary(_stem(name, keys)) for name, keys in samples.items()}
    lacking = {name: keys for name, keys in samples.items() if not names[name]}
    if not lacking:
        return names
    log.info("%s: fitting visual words", folder.name)
    by_key = {item.key: item for item in catalog if item.key}
    sample = partial(sample_batch, folder, {name: len(keys) for name, keys in lacking.items()})
    work = [
        (by_key[key], [name for name in lacking if key in lacking[name]])
        for key in sorted(set().union(*lacking.values()))
    ]
    found = _collect(sample, work, n_workers)
    # Where most footage is still, a sample may have too little motion to fit words on.
    clips = heapq.nsmallest(_MAX_CLIPS, (key for key, item in by_key.items() if item.has_motion))
    spare = [by_key[key] for key in clips if by_key[key] not in found]
    while spare and (wanting := [name for name in lacking if _is_wanting(name, found)]):
        found |= _collect(sample, [(item, wanting) for item in spare[:SAMPLE_CLIPS]], n_workers)
        del spare[:SAMPLE_CLIPS]
    with Worker() as worker:
        for name, keys in lacking.items():
            if not (parts := _parts(name, found)):
                if DESCRIPTORS[name].takes == "motion" and PHOTO in catalog.kinds:
                    del names[name]
                    continue
                example = f", such as {work[0][0].id}: {found[work[0][0]]}" if work else ""
                raise UserError(f"none of the files in {folder} can be read{example}")
            centres = worker.call(fit_words, np.concatenate(parts), DESCRIPTORS[name].words)
            # With most of its sample out of reach, it serves for this run only.
            stem = _stem(name, keys if 2 * len(parts) > len(keys) else [])
            names[name] = cache.add_vocabulary(stem, centres)
    return names


def _collect(
    sample: Callable[[Work], list[Local]], work: Work, n_workers: int
) -> dict[Item, Local]:
    with Workers(min(n_workers, len(work) // _ITEMS_A_WORKER + 1)) as workers:
        outcomes = workers.each(sample, ([entry] for entry in work), ahead=len(work))
        return {item: crash if local is None else local for (item, _), local, crash in outcomes}


def _parts(name: str, found: Mapping[Item, Local]) -> list[Array]:
    return [local[name] for local in found.values() if isinstance(local, dict) and name in local]


def _is_wanting(name: str, found: Mapping[Item, Local]) -> bool:
    n_moving = sum(len(part) > 0 for part in _parts(name, found))
    return DESCRIPTORS[name].takes == "motion" and n_moving < _MIN_MOVING


def _stem(name: str, sample: list[str]) -> str:
    descriptor = DESCRIPTORS[name]
    return f"{name}-{digest(DECODING_VERSION, descriptor.versions[-1], descriptor.words, sample)}"
