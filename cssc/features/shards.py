"""Dividing the extraction into jobs."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from cssc.datasets.listing import CLIP, Item
from cssc.descriptors import DESCRIPTORS

Work: TypeAlias = list[tuple[Item, list[str]]]
"""Items, each with the descriptors to compute."""

_MIN_SECONDS, _MIN_MODEL_SECONDS, _MAX_SECONDS = 1, 10, 600
_MAX_MODEL_WORKERS = 8
"""Each holds a copy of the model."""


@dataclass(frozen=True)
class Shard:
    name: str
    seconds: float
    """A rough estimate for one core."""
    megabytes: int


def split_work(work: Work, n_workers: int) -> list[tuple[Shard, Work]]:
    """As few equal shards as keep the workers busy to the end: each pays for starting a job."""
    if not work:
        return []
    costs = [_seconds(item, names) for item, names in work]
    uses_model = any(DESCRIPTORS[name].uses_model for _, names in work for name in names)
    shortest = _MIN_MODEL_SECONDS if uses_model else _MIN_SECONDS
    most = min(n_workers, _MAX_MODEL_WORKERS) if uses_model else n_workers
    side_by_side = max(min(int(sum(costs) / shortest), most), 1)
    rounds = math.ceil(sum(costs) / (side_by_side * _MAX_SECONDS))
    count = min(side_by_side * rounds, len(work))
    largest = max((_size(item) for item, _ in work if item.kind != CLIP), default=0)
    megabytes = 800 + 1500 * uses_model + min(largest * 40 // 10**6, 5000)
    # Dealt by cost, not by name: a phone's folder alternates between photos and clips.
    by_cost = sorted(range(len(work)), key=costs.__getitem__)
    hands = [sorted(by_cost[number::count]) for number in range(count)]
    return [
        (Shard(str(number), sum(costs[n] for n in hand), megabytes), [work[n] for n in hand])
        for number, hand in enumerate(hands)
    ]


def _size(item: Item) -> int:
    return int(item.signature.partition(":")[0])


def _seconds(item: Item, names: list[str]) -> float:
    megabytes = _size(item) / 10**6
    if item.kind == CLIP:
        decoding, stills = 0.25 * megabytes, 3
    else:
        decoding, stills = 0.001 + 0.015 * megabytes, 1
    segments = min(1 + megabytes, 8)
    milliseconds = sum(
        descriptor.milliseconds * (segments if descriptor.takes == "motion" else stills)
        for descriptor in map(DESCRIPTORS.__getitem__, names)
    )
    return decoding + milliseconds / 1000
