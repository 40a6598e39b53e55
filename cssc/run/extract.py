"""The second stage: each shard into the cache, and then the cache into the data set's features."""

from collections.abc import Sequence
from dataclasses import replace

from cssc.catalog.feature_table import find_table, read_table
from cssc.catalog.listing import require_present
from cssc.catalog.table import SKIPPED, Catalog, Item
from cssc.delivery import deliver
from cssc.errors import UserError
from cssc.features.extraction import extract_shard
from cssc.features.matrix import Features, assemble, mark_failures
from cssc.features.planning import Plan
from cssc.features.space import FeatureSpace
from cssc.files import csv_text, read_json, write_json
from cssc.outputs.findings import SKIPPED_FILE, skipped_table
from cssc.progress import log
from cssc.run.dataset import Dataset

_SHARE_THAT_MAY_VANISH = 0.1


def extract(dataset: Dataset, shard: str) -> None:
    """It opens only its own files. The causes of what failed are saved for `gather`."""
    plan = Plan.load(dataset.work.plan)
    work = [
        (Item(*item), names) for item, names in read_json(dataset.work.shards / f"{shard}.json")
    ]
    title = f"{dataset.name}: extracting shard {int(shard) + 1} of {len(plan.shards)}"
    causes = extract_shard(work, dataset.source, plan.space, dataset.cache, title)
    write_json(dataset.work.failures(shard), causes)


def extract_all(dataset: Dataset, cores: int) -> None:
    """On this machine. Each thread only waits for its shard's own process."""
    from joblib import Parallel, delayed  # A shard's job starts faster without it.

    shards = Plan.load(dataset.work.plan).shards
    Parallel(cores, backend="threading")(delayed(extract)(dataset, own.name) for own in shards)


def gather(dataset: Dataset) -> None:
    work, cache = dataset.work, dataset.cache
    planned, plan = Catalog.load(work.planned), Plan.load(work.plan)
    unreadable = cache.unreadable(set(planned.keys))
    causes = {k: v for own in plan.shards for k, v in read_json(work.failures(own.name)).items()}
    listed = mark_failures(planned, plan.space, cache, unreadable | causes)
    skipped = [item for item in listed if item.kind == SKIPPED]
    _require_most_files(dataset, listed, skipped)
    example = f" ({skipped[0].id}: {skipped[0].problem})" if skipped else ""
    if len(listed.usable_rows) < (1 if dataset.sorter else 2):
        raise UserError(f"{dataset.name} has fewer than two files that can be read{example}")
    space = replace(plan.space, descriptors={d.name: d for d in dataset.descriptors(planned.kinds)})
    features_of(dataset, listed, listed.usable_rows, space).save(*work.features)
    write_json(work.retry, [i.id for i in skipped if i.signature and i.key not in unreadable])
    deliver(table := dataset.results / SKIPPED_FILE, csv_text(*skipped_table(listed)))
    if skipped:
        log.warning(
            "%s: %d files skipped%s, listed in %s", dataset.name, len(skipped), example, table
        )


def features_of(
    dataset: Dataset, listed: Catalog, rows: Sequence[int], space: FeatureSpace
) -> Features:
    """Of these rows, which are all in the cache or in the data set's own table."""
    if space.descriptors:
        keys = [listed.keys[row] for row in rows]
        values, scalings = assemble(keys, space, dataset.cache, list(space.descriptors))
        return Features(listed, rows, values, replace(space, scalings=scalings))
    table = read_table(find_table(dataset.source, has_media=False) or dataset.source)
    values = dataset.sorter.columns_of(table) if dataset.sorter else table.values
    values = values if len(rows) == len(listed) else values[list(rows)]
    return Features(listed, rows, values, replace(space, columns=space.columns or table.columns))


def has_files_to_retry(dataset: Dataset) -> bool:
    return bool(read_json(dataset.work.retry, default=[]))


def _require_most_files(dataset: Dataset, listed: Catalog, skipped: list[Item]) -> None:
    """Results without those that vanished meanwhile would replace better ones."""
    require_present(dataset.source, listed)
    n_gone = sum(bool(i.signature) and not (dataset.source / i.file).exists() for i in skipped)
    if n_gone > max(_SHARE_THAT_MAY_VANISH * len(listed), 1):
        raise UserError(
            f"{n_gone} items of {dataset.source} vanished during the run, so the results are left "
            "as they were. Put them back, or run again to go on without them."
        )
