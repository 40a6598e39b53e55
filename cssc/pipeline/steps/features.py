"""The steps from a folder to its feature matrix."""

import shutil
from pathlib import Path

from cssc.arrays import Array
from cssc.datasets.feature_table import find_table, read_table
from cssc.datasets.items import SKIPPED, Item, read_manifest, with_keys, write_manifest
from cssc.delivery import deliver
from cssc.errors import UserError
from cssc.features.encoder import Encoder
from cssc.features.extraction import extract_shard
from cssc.features.matrix import assemble, load_matrix, mark_failures, save_matrix
from cssc.features.planning import Plan, missing_work
from cssc.features.shards import split_work
from cssc.features.space import FeatureSpace
from cssc.features.upgrade import upgrade_cache
from cssc.features.vocabulary import choose_samples, provide_vocabularies
from cssc.files import csv_text, read_json, write_bytes, write_json
from cssc.pipeline.dataset import Dataset
from cssc.progress import log


def manifest(
    dataset: Dataset, keyed: Path, plan: Path, shards: Path, workers: int, threads: int
) -> None:
    """All that the shards share: the items' keys, the feature space, and who does what."""
    # First, since the keys of files that have gone are about to be forgotten.
    if dataset.answers.labels or dataset.answers.pairs or dataset.answers.remarks:
        dataset.follower.history.save()
    items = with_keys(dataset.items, dataset.source, dataset.files.known_keys)
    write_bytes(keyed, dataset.files.known_keys.read_bytes())
    upgrade_cache(items, dataset.source, dataset.cache)
    space = _feature_space(dataset, items, threads)
    work = missing_work(items, space, dataset.cache)
    parts = split_work(work, space, workers)
    shutil.rmtree(shards, ignore_errors=True)
    shards.mkdir(parents=True, exist_ok=True)
    for shard, part in parts:
        write_json(shards / f"{shard.name}.json", part)
    Plan(space, [shard for shard, _ in parts]).save(plan)
    if work:
        log.info("%s: %d items to extract", dataset.name, len(work))


def extract(dataset: Dataset, shard: str, plan: Path, shards: Path, failures: Path) -> None:
    """The vectors go to the cache, and the causes of what failed to `failures`."""
    planned = Plan.load(plan)
    work = [(Item(*item), names) for item, names in read_json(shards / f"{shard}.json")]
    title = f"{dataset.name}: extracting shard {int(shard) + 1} of {len(planned.shards)}"
    write_json(failures, extract_shard(work, dataset.source, planned.space, dataset.cache, title))


def feature_matrix(
    dataset: Dataset,
    keyed: Path,
    plan: Path,
    failures: list[Path],
    matrix: Path,
    listing: Path,
    retry: Path,
    skipped: Path,
) -> None:
    """The usable items of `listing` are the rows. `retry` names those worth another try."""
    listed, space = read_manifest(keyed), Plan.load(plan).space
    unreadable = dataset.cache.unreadable({item.key for item in listed})
    causes = {key: cause for file in failures for key, cause in read_json(file).items()}
    items = mark_failures(listed, space, dataset.cache, unreadable | causes)
    usable, left_out = [i for i in items if i.usable], [i for i in items if i.kind == SKIPPED]
    example = f"{left_out[0].path}: {left_out[0].problem}" if left_out else ""
    if len(usable) < 2:
        cause = f" ({example})" if example else ""
        raise UserError(f"{dataset.name} has fewer than two files that can be read{cause}")
    if names := [descriptor.name for descriptor in dataset.matrix_descriptors(listed)]:
        save_matrix(matrix, assemble(usable, space, dataset.cache, names))
    else:
        table = read_table(find_table(dataset.source, has_media=False) or dataset.source)
        rows = slice(None) if len(usable) == len(items) else [item.usable for item in items]
        save_matrix(matrix, table.values[rows])
    write_manifest(listing, items)
    write_json(retry, [i.path for i in left_out if i.signature and i.key not in unreadable])
    deliver(skipped, csv_text(("path", "reason"), [(i.path, i.problem) for i in left_out]))
    if left_out:
        log.warning(
            "%s: %d files skipped (%s), listed in %s",
            *(dataset.name, len(left_out), example, dataset.destination / skipped.name),
        )


def load_rows(matrix: Path, listing: Path) -> tuple[list[Item], Array]:
    """What `feature_matrix` made: all items, and the features of the usable ones."""
    items = read_manifest(listing)
    return items, load_matrix(matrix, sum(item.usable for item in items))


def _feature_space(dataset: Dataset, items: list[Item], threads: int) -> FeatureSpace:
    descriptors, history = dataset.extracted_descriptors(items), dataset.files.vocabulary_samples
    samples = choose_samples(items, descriptors, dataset.cache, history, dataset.refit_vocabulary)
    return FeatureSpace(
        {descriptor.name: descriptor for descriptor in descriptors},
        provide_vocabularies(samples, items, dataset.source, dataset.cache, threads),
        Encoder.named(dataset.model) if any(d.uses_encoder for d in descriptors) else None,
    )
