"""Extracting one shard into the cache."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from cssc.features.cache import FeatureCache
from cssc.features.description import describe_batch
from cssc.features.encoder import may_have_gpu
from cssc.features.feeding import Described, describe_on_gpu
from cssc.features.shards import (
    MAX_TORCH_WORKERS,
    Shard,
    Work,
    in_batches,
    needs_encoder,
    split_work,
)
from cssc.features.space import FeatureSpace
from cssc.support.packs import PackFolder
from cssc.support.progress import log, track
from cssc.support.workers import Worker, Workers

_SECONDS_BETWEEN_SAVES = 10
_GPU_BATCHES_A_CORE = 8
"""So many are given to the GPU's process at a time, which may hold all their pixels."""


def extract_shard(
    shard: Shard, work: Work, folder: Path, space: FeatureSpace, cache: FeatureCache, title: str
) -> dict[str, str]:
    """Returns, by key, why an item got no features.

    Results are saved as they come, so a job that is killed loses only seconds of work.
    """

    @lru_cache
    def vectors(name: str, precision: str) -> PackFolder:
        encoder = space.encoder and replace(space.encoder, precision=precision)
        return cache.vectors(replace(space, encoder=encoder), name)

    previews, animations, failures = cache.previews, cache.animations, cache.failures
    unsaved: dict[PackFolder, dict[str, bytes]] = defaultdict(dict)
    causes, saved = {}, time.monotonic()
    needed = space if needs_encoder(work, space) else replace(space, encoder=None)
    with closing(_described(shard, work, folder, needed, cache)) as outcomes:
        for (item, _), (_, found, crash) in zip(track(work, title), outcomes, strict=True):
            if found is None:
                causes[item.key] = crash
                log.warning("skipping %s: %s", folder / item.id, crash)
            elif found.missed:
                causes[item.key] = found.missed
            elif found.unreadable:
                causes[item.key] = found.unreadable
                unsaved[failures][item.key] = found.unreadable.encode(errors="replace")
            else:
                unsaved[previews][item.key] = found.preview
                if found.animation:
                    unsaved[animations][item.key] = found.animation
                if found.subject:
                    unsaved[cache.subjects][item.key] = found.subject.encode()
                    close_up = item._replace(box=found.subject).close_up
                    unsaved[previews][close_up.key] = found.subject_preview
                for name, vector in found.vectors.items():
                    unsaved[vectors(name, found.precision)][item.key] = vector
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                _save(unsaved)
                saved = time.monotonic()
    _save(unsaved)
    return causes


def extract_here(
    work: Work, folder: Path, space: FeatureSpace, cache: FeatureCache, cores: int, title: str
) -> None:
    """For a little work that is no step of its own."""
    parts = dict(split_work(work, space, cores))
    side_by_side(
        lambda shard: extract_shard(shard, parts[shard], folder, space, cache, title),
        [*parts],
        cores,
    )


def side_by_side(extract: Callable[[Shard], object], shards: Sequence[Shard], cores: int) -> None:
    """On this machine. Each thread only waits for its shard's processes."""
    from joblib import Parallel, delayed  # A shard's job starts faster without it.

    count = max(cores // max((shard.cores for shard in shards), default=1), 1)
    Parallel(count, backend="threading")(map(delayed(extract), shards))


def _described(
    shard: Shard, work: Work, folder: Path, space: FeatureSpace, cache: FeatureCache
) -> Generator[Described, None, None]:
    """In the order of the work. What a GPU does not do, the processor does."""
    batches, cores = list(in_batches(work, space)), shard.cores
    if shard.wants_gpu and may_have_gpu():
        describe, size = partial(describe_on_gpu, folder, space, cache, cores), _GPU_BATCHES_A_CORE
        with Worker(is_killed_on_error=False) as feeder:
            while batches and (described := _by_gpu(feeder, describe, batches[: size * cores])):
                yield from described
                del batches[: size * cores]
    if space.encoder and not space.encoder.is_built_in:
        cores = min(cores, MAX_TORCH_WORKERS)
    with Workers(cores) as workers:
        yield from workers.each(partial(describe_batch, folder, space, cache), batches)


def _by_gpu(
    feeder: Worker, describe: Callable[[Sequence[Work]], list[Described]], batches: Sequence[Work]
) -> list[Described]:
    try:
        return feeder.call(describe, batches)
    except Exception as error:  # If the fault is not the GPU's, the processor meets it too.
        cause = str(error).partition("\n")[0]
        log.warning("the GPU cannot run the model, so the processor does: %s", cause)
        return []


def _save(unsaved: dict[PackFolder, dict[str, bytes]]) -> None:
    for packs, values in unsaved.items():
        packs.add(values)
    unsaved.clear()
