"""Extracting one shard into the cache."""

import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from cssc.features.cache import FeatureCache
from cssc.features.description import describe_batch
from cssc.features.shards import Work, in_batches, needs_encoder, split_work
from cssc.features.space import FeatureSpace
from cssc.support.packs import PackFolder
from cssc.support.progress import log, track
from cssc.support.workers import Worker

_SECONDS_BETWEEN_SAVES = 10


def extract_shard(
    work: Work, folder: Path, space: FeatureSpace, cache: FeatureCache, title: str
) -> dict[str, str]:
    """Returns, by key, why an item got no features.

    Results are saved as they come, so a job that is killed loses only seconds of work.
    """
    previews, animations, failures = cache.previews, cache.animations, cache.failures
    unsaved: dict[PackFolder, dict[str, bytes]] = defaultdict(dict)
    causes, saved = {}, time.monotonic()
    with Worker() as worker:
        if space.encoder and needs_encoder(work, space):
            space = replace(space, encoder=worker.start(space.encoder.loaded))
        describe = partial(describe_batch, folder, space, cache)
        vectors = {name: cache.vectors(space, name) for name in space.descriptors}
        outcomes = (o for batch in in_batches(work, space) for o in worker.each(describe, batch))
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
                    unsaved[vectors[name]][item.key] = vector
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                _save(unsaved)
                saved = time.monotonic()
    _save(unsaved)
    return causes


def extract_here(
    work: Work, folder: Path, space: FeatureSpace, cache: FeatureCache, cores: int, title: str
) -> None:
    """For a little work that is no step of its own. Each thread only waits for its process."""
    from joblib import Parallel, delayed  # A shard's job starts faster without it.

    Parallel(cores, backend="threading")(
        delayed(extract_shard)(part, folder, space, cache, title)
        for _, part in split_work(work, space, cores)
    )


def _save(unsaved: dict[PackFolder, dict[str, bytes]]) -> None:
    for packs, values in unsaved.items():
        packs.add(values)
    unsaved.clear()
