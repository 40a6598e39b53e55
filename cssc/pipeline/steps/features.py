"""The steps from a folder to its feature matrix."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

from cssc.arrays import Array
from cssc.datasets.feature_table import find_table, read_table
from cssc.datasets.items import SKIPPED, Item, read_manifest, require_present, write_manifest
from cssc.datasets.keys import with_keys
from cssc.delivery import deliver
from cssc.errors import UserError
from cssc.features.extraction import extract_shard
from cssc.features.matrix import assemble, load_matrix, mark_failures, save_matrix
from cssc.features.planning import Plan, missing_work, prepare_encoder
from cssc.features.shards import split_work
from cssc.features.space import FeatureSpace
from cssc.features.upgrade import upgrade_cache
from cssc.features.vocabulary import choose_samples, provide_vocabularies
from cssc.files import csv_text, read_json, write_json
from cssc.pipeline.dataset import Dataset
from cssc.progress import log

_SHARE_THAT_MAY_VANISH = 0.1


def manifest(
    dataset: Dataset, keyed: Path, plan: Path, shards: Path, workers: int, threads: int
) -> None:
    """All that the shards share: the items' keys, the feature space, and who does what."""
    # First, since the keys of files that have gone are about to be forgotten.
    if dataset.answers.labels or dataset.answers.pairs or dataset.answers.remarks:
        dataset.follower.history.save()
    items = with_keys(dataset.items, dataset.source, dataset.files.known_keys)
    write_manifest(keyed, items)
    dataset.lengths.save()
    upgrade_cache(items, dataset.source, dataset.cache)
    space = feature_space(dataset, items, threads)
    work = missing_work(items, space, dataset.cache)
    prepare_encoder(work, space, dataset.cache)
    parts = split_work(work, space, workers)
    shutil.rmtree(shards, ignore_errors=True)
    shards.mkdir(exist_ok=True)
    for shard, part in parts:
        write_json(shards / f"{shard.name}.json", part)
    Plan(space, [shard for shard, _ in parts]).save(plan)
    if n_lacking := sum(bool(names) for _, names in work):
        log.info("%s: %d items to extract", dataset.name, n_lacking)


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
    space: Path,
    retry: Path,
    skipped: Path,
) -> None:
    """The usable items of `listing` are the rows. `retry` names those worth another try."""
    listed, planned = read_manifest(keyed), Plan.load(plan).space
    unreadable = dataset.cache.unreadable({item.key for item in listed})
    causes = {key: cause for file in failures for key, cause in read_json(file).items()}
    items = mark_failures(listed, planned, dataset.cache, unreadable | causes)
    usable, left_out = [i for i in items if i.usable], [i for i in items if i.kind == SKIPPED]
    _require_most_files(dataset, listed, left_out)
    example = f"{left_out[0].path}: {left_out[0].problem}" if left_out else ""
    if len(usable) < (1 if dataset.taught else 2):
        cause = f" ({example})" if example else ""
        raise UserError(f"{dataset.name} has fewer than two files that can be read{cause}")
    values, fitted = matrix_of(dataset, listed, usable, planned)
    save_matrix(matrix, values)
    write_json(space, asdict(fitted))
    write_manifest(listing, items)
    write_json(retry, [i.path for i in left_out if i.signature and i.key not in unreadable])
    deliver(skipped, csv_text(("path", "reason"), [(i.path, i.problem) for i in left_out]))
    if left_out:
        log.warning(
            "%s: %d files skipped (%s), listed in %s",
            *(dataset.name, len(left_out), example, dataset.destination / skipped.name),
        )


def _require_most_files(dataset: Dataset, listed: list[Item], left_out: list[Item]) -> None:
    """Results without those that vanished meanwhile would replace better ones."""
    require_present(dataset.source, listed)
    n_gone = sum(bool(i.signature) and not (dataset.source / i.file).exists() for i in left_out)
    if n_gone > max(_SHARE_THAT_MAY_VANISH * len(listed), 1):
        raise UserError(
            f"{n_gone} items of {dataset.source} vanished during the run, so the results are left "
            "as they were. Put them back, or run again to go on without them."
        )


def matrix_of(
    dataset: Dataset, items: list[Item], usable: list[Item], space: FeatureSpace
) -> tuple[Array, FeatureSpace]:
    """A row for each of the items that is in `usable`, and the space in which they are."""
    if chosen := {own.name: own for own in dataset.matrix_descriptors(items)}:
        values, scalings = assemble(usable, space, dataset.cache, list(chosen))
        return values, replace(space, descriptors=chosen, scalings=scalings)
    table = read_table(find_table(dataset.source, has_media=False) or dataset.source)
    values = dataset.taught.columns_of(table) if dataset.taught else table.values
    rows = slice(None) if len(usable) == len(items) else [item.usable for item in items]
    return values[rows], replace(space, columns=space.columns or table.columns)


def load_rows(matrix: Path, listing: Path) -> tuple[list[Item], Array]:
    """What `feature_matrix` made: all items, and the features of the usable ones."""
    items = read_manifest(listing)
    return items, load_matrix(matrix, sum(item.usable for item in items))


def feature_space(dataset: Dataset, items: list[Item], threads: int) -> FeatureSpace:
    descriptors, cache = dataset.extracted_descriptors(items), dataset.cache
    by_name = {descriptor.name: descriptor for descriptor in descriptors}
    encoder = dataset.encoder() if any(own.uses_encoder for own in descriptors) else None
    if sorter := dataset.taught:
        names = {
            name: cache.add_vocabulary(f"{name}-sorter", own)
            for name, own in sorter.vocabularies.items()
        }
        return replace(sorter.space, descriptors=by_name, vocabularies=names, encoder=encoder)
    history, refit = dataset.files.vocabulary_samples, dataset.refit_vocabulary
    samples = choose_samples(items, descriptors, cache, history, refit)
    names = provide_vocabularies(samples, items, dataset.source, cache, threads)
    return FeatureSpace(by_name, names, encoder)
