"""Dividing the extraction into jobs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from cssc.catalog.table import CLIP, Item
from cssc.descriptors import Descriptor
from cssc.features.encoder import deep_is_installed
from cssc.features.space import FeatureSpace

Work: TypeAlias = Sequence[tuple[Item, list[str]]]
"""Items, each with the descriptors to compute."""

_MIN_SECONDS, _MIN_MODEL_SECONDS, _MAX_SECONDS = 1, 10, 600
_BATCH_ITEMS, _BATCH_SECONDS = 32, 6.5
_MAX_MODEL_WORKERS = 8
"""With PyTorch each holds a large copy of the model, perhaps all on one GPU."""


@dataclass(frozen=True)
class Shard:
    name: str
    seconds: float
    """A rough estimate for one core."""
    megabytes: int


def split_work(work: Work, space: FeatureSpace, n_workers: int) -> Iterator[tuple[Shard, Work]]:
    """As few equal shards as keep the workers busy to the end: each pays for starting a job."""
    if not work:
        return
    costs = [seconds_for(item, map(space.descriptors.__getitem__, names)) for item, names in work]
    uses_model = needs_encoder(work, space)
    is_heavy = uses_model and bool(space.encoder and space.encoder.may_use_torch)
    shortest = _MIN_MODEL_SECONDS if is_heavy else _MIN_SECONDS
    most = min(n_workers, _MAX_MODEL_WORKERS) if is_heavy else n_workers
    may_use_torch = uses_model and deep_is_installed()  # A cluster's other nodes may have GPUs.
    side_by_side = max(min(int(sum(costs) / shortest), most), 1)
    rounds = math.ceil(sum(costs) / (side_by_side * _MAX_SECONDS))
    count = min(side_by_side * rounds, len(work))
    largest = max((item.size for item, _ in work if item.kind != CLIP), default=0)
    megabytes = (2300 if may_use_torch else 800) + min(largest * 40 // 10**6, 5000)
    for number, hand in enumerate(_deal(work, costs, count)):
        yield Shard(str(number), sum(costs[n] for n in hand), megabytes), [work[n] for n in hand]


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
    # A window is taken for a clip of 720p.
    megabytes = 0.3 * item.span.seconds if item.span else item.size / 10**6
    if item.kind == CLIP:
        decoding, stills = 0.25 * megabytes, 3
    else:
        decoding, stills = 0.001 + 0.015 * megabytes, 1
    segments = min(1 + megabytes, 8)
    stills = 1 if item.is_close_up else stills
    milliseconds = sum(
        descriptor.milliseconds * (segments if descriptor.takes == "motion" else stills)
        for descriptor in descriptors
        if item.has_motion or descriptor.takes != "motion"
    )
    return decoding + milliseconds / 1000
