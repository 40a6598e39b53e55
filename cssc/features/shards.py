"""Dividing the extraction into jobs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from cssc.catalog.table import CLIP, Item
from cssc.descriptors import Descriptor
from cssc.features.encoder import deep_is_installed, may_have_gpu
from cssc.features.space import FeatureSpace

Work: TypeAlias = Sequence[tuple[Item, list[str]]]
"""Items, each with the descriptors to compute."""

_MIN_SECONDS, _MIN_MODEL_SECONDS, _MAX_SECONDS = 1, 10, 600
_BATCH_ITEMS, _BATCH_SECONDS = 32, 6.5
MAX_TORCH_WORKERS = 8
"""With PyTorch each holds a large copy of the model."""
_MAX_DECODERS = 32
_GPU_START_SECONDS = 20
"""A model that is done sooner on the processor stays there. Like all these, it is a slow one's."""


@dataclass(frozen=True)
class Shard:
    name: str
    seconds: float
    """A rough estimate, without a GPU."""
    megabytes: int
    cores: int = 1
    """Several only where they decode for one GPU."""
    wants_gpu: bool = False
    """On a cluster, the machine that extracts may have one although the one that plans has none."""


def split_work(work: Work, space: FeatureSpace, n_workers: int) -> Iterator[tuple[Shard, Work]]:
    """As few equal shards as keep the workers busy to the end: each pays for starting a job."""
    if not work:
        return
    costs, by_model = [], 0.0
    for item, names in work:
        descriptors = [space.descriptors[name] for name in names]
        costs.append(seconds_for(item, descriptors))
        by_model += _describing_seconds(
            item, (descriptor for descriptor in descriptors if descriptor.uses_encoder)
        )
    needs_torch = bool(by_model and space.encoder and not space.encoder.is_built_in)
    is_long = by_model > _GPU_START_SECONDS * n_workers
    wants_gpu = needs_torch or (is_long and deep_is_installed())
    if wants_gpu and may_have_gpu():
        cores = min(n_workers, _MAX_DECODERS)
        count = math.ceil((sum(costs) - by_model) / (cores * _MAX_SECONDS))
    else:
        shortest = _MIN_MODEL_SECONDS if needs_torch else _MIN_SECONDS
        most = min(n_workers, MAX_TORCH_WORKERS) if needs_torch else n_workers
        side_by_side = max(min(int(sum(costs) / shortest), most), 1)
        cores, count = 1, side_by_side * math.ceil(sum(costs) / (side_by_side * _MAX_SECONDS))
    largest = max((item.size for item, _ in work if item.kind != CLIP), default=0)
    megabytes = 2300 * wants_gpu + cores * (800 + min(largest * 40 // 10**6, 5000))
    for number, hand in enumerate(_deal(work, costs, min(count, len(work)))):
        seconds = sum(costs[n] for n in hand) / cores
        yield Shard(str(number), seconds, megabytes, cores, wants_gpu), [work[n] for n in hand]


def _deal(work: Work, costs: Sequence[float], count: int) -> list[list[int]]:
    """Whole files by cost, not by name: a phone's folder alternates between photos and clips.

    Windows go in one run to each hand, in order, so that nothing is decoded twice.
    """
    files = sorted((n for n, (item, _) in enumerate(work) if not item.span), key=costs.__getitem__)
    windows = sorted((item.file, item.span, n) for n, (item, _) in enumerate(work) if item.span)
    hands = [sorted(files[number::count]) for number in range(count)]
    for place, (*_, number) in enumerate(windows):
        hands[-1 - place * count // len(windows)].append(number)
    return list(filter(None, hands))


def needs_encoder(work: Work, space: FeatureSpace) -> bool:
    return any(space.descriptors[name].uses_encoder for _, names in work for name in names)


def in_batches(work: Work, space: FeatureSpace) -> Iterator[list[tuple[Item, list[str]]]]:
    """Enough to fill an encoder's batch, and little enough to do again after a crash."""
    batch: list[tuple[Item, list[str]]] = []
    seconds = 0.0
    for item, names in work:
        batch.append((item, names))
        seconds += seconds_for(item, map(space.descriptors.__getitem__, names))
        if len(batch) == _BATCH_ITEMS or seconds > _BATCH_SECONDS:
            yield batch
            batch, seconds = [], 0.0
    if batch:
        yield batch


def seconds_for(item: Item, descriptors: Iterable[Descriptor]) -> float:
    """A rough estimate for one core."""
    megabytes = _megabytes(item)
    decoding = 0.25 * megabytes if item.kind == CLIP else 0.001 + 0.015 * megabytes
    return decoding + _describing_seconds(item, descriptors)


def _describing_seconds(item: Item, descriptors: Iterable[Descriptor]) -> float:
    segments = min(1 + _megabytes(item), 8)
    stills = 3 if item.kind == CLIP and not item.is_close_up else 1
    milliseconds = sum(
        descriptor.milliseconds * (segments if descriptor.takes == "motion" else stills)
        for descriptor in descriptors
        if descriptor.takes != "motion" or item.has_motion
    )
    return milliseconds / 1000


def _megabytes(item: Item) -> float:
    """A window is taken for a clip of 720p."""
    return 0.3 * item.span.seconds if item.span else item.size / 10**6
