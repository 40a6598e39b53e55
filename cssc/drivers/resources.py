"""Threads, memory and run time for a job, from the size of its work. Clusters need them."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cssc.features.planning import Plan
from cssc.features.shards import Shard
from cssc.run.finish import MAX_SOLVER_THREADS
from cssc.support.files import signature

CLUSTER_WORKERS = 8
"""Short work gets no more shards than this on a cluster, where a job is slow to start."""
_SAFETY = 4
"""Nodes differ, and a job that is cut off costs more than one that ends early."""


@dataclass(frozen=True)
class Cost:
    """Megabytes and seconds: a fixed part, and a part for every thousand items."""

    megabytes: float
    megabytes_per_thousand: float
    seconds: float
    seconds_per_thousand: float

    def memory(self, n_items: int, attempt: int) -> int:
        return int(attempt * (self.megabytes + self.megabytes_per_thousand * n_items / 1000))

    def minutes(self, n_items: int, attempt: int) -> int:
        return 5 + math.ceil(
            attempt * _SAFETY * (self.seconds + self.seconds_per_thousand * n_items / 1000) / 60
        )


COSTS = {
    "small": Cost(600, 2, 30, 0.2),
    "fetch": Cost(800, 0, 1800, 0),
    "digest": Cost(600, 0, 300, 0),
    "plan": Cost(1500, 1, 130, 0.2),
    "focus": Cost(900, 10, 30, 3),
    "gather": Cost(400, 16, 10, 2),
    "finish": Cost(1000, 36, 60, 4.5),
    "finish with names": Cost(4000, 36, 360, 4.5),
    "trials": Cost(2000, 1, 900, 0.1),
}


def shard_of(plan: Path, name: str) -> Shard:
    shards = _shards(plan, signature(plan.stat())) if plan.exists() else {}
    return shards.get(name, Shard(name, 0, 0))


def shard_cost(shard: Shard) -> Cost:
    return Cost(shard.megabytes, 0, shard.seconds, 0)


@cache
def _shards(plan: Path, _version: str) -> dict[str, Shard]:
    """Snakemake asks again for every waiting shard whenever one ends."""
    return {shard.name: shard for shard in Plan.load(plan).shards}


def solver_threads(n_items: int) -> int:
    """One thread keeps small results the same on any number of cores."""
    return 1 if n_items <= 10_000 else MAX_SOLVER_THREADS
