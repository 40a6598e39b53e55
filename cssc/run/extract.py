"""The second stage: each shard into the cache, and then the cache into the data set's features."""

from collections.abc import Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits

from cssc import migrate
from cssc.catalog.cameras import with_cameras
from cssc.catalog.companions import folded, twins, without_namesakes
from cssc.catalog.feature_table import find_table, read_table
from cssc.catalog.listing import require_present
from cssc.catalog.table import SKIPPED, Catalog, Item
from cssc.features.captures import captures_of
from cssc.features.extraction import extract_shard, side_by_side
from cssc.features.focus import Focus, find_focus, save_focus
from cssc.features.matrix import Features, assemble, assemble_scene, mark_failures
from cssc.features.planning import Plan
from cssc.features.scene_decision import SceneDecision
from cssc.features.space import FeatureSpace, described_rows
from cssc.outputs.findings import SKIPPED_FILE, skipped_table
from cssc.run.inventory import Inventory
from cssc.run.plan import deal
from cssc.support.delivery import deliver
from cssc.support.errors import UserError
from cssc.support.files import csv_text, read_json, write_json
from cssc.support.progress import log

_SHARE_THAT_MAY_VANISH = 0.1


def extract(dataset: Inventory, shard: str, threads: int, what: str = "features") -> None:
    """It opens only its own files. The causes of what failed are saved for `gather`."""
    plan = Plan.load(dataset.work.plan)
    work = [
        (Item(*item), names) for item, names in read_json(dataset.work.shards / f"{shard}.json")
    ]
    title = f"{dataset.name}: extracting {what}, shard {int(shard) + 1} of {len(plan.shards)}"
    planned = replace(plan.shards[int(shard)], cores=threads)
    causes = extract_shard(planned, work, dataset.source, plan.space, dataset.cache, title)
    write_json(dataset.work.failures(shard), causes)


def extract_all(dataset: Inventory, cores: int, what: str = "features") -> None:
    shards = Plan.load(dataset.work.plan).shards
    side_by_side(lambda shard: extract(dataset, shard.name, shard.cores, what), shards, cores)


def focus(dataset: Inventory, workers: int) -> None:
    """In a fixed scene, find each item's box, and plan a second pass over those places."""
    listed, space = _extracted(dataset), Plan.load(dataset.work.plan).space
    save_focus(dataset.work.focus, found := focus_of(dataset, listed, space))
    if space.has_details and not dataset.sorter:
        _decision(dataset, listed, space).keep(bool(found))
    if found:
        log.info("%s: the scene is fixed, so what changes in it counts most", dataset.name)
    wanted = found.boxed(listed).usable().close_ups() if found else Catalog.of([])
    migrate.decoded_files(dataset.cache.previews, wanted, dataset.source)
    deal(dataset.for_close_ups(), wanted, space.of_close_ups(), workers, "close-ups")


def focus_of(dataset: Inventory, listed: Catalog, space: FeatureSpace) -> Focus | None:
    known = dataset.sorter.scene if dataset.sorter else None
    if not (space.has_details and listed.usable_rows):
        return None
    if not (known or _decision(dataset, listed, space).decide()):
        return None
    with threadpool_limits(1):  # Or a box might depend on the number of cores.
        return find_focus(listed.usable(), space, dataset.cache, known)


def close_up(dataset: Inventory, shard: str, threads: int) -> None:
    extract(dataset.for_close_ups(), shard, threads, "close-ups")


def look_closer(dataset: Inventory, cores: int) -> None:
    """`focus` and all its shards, on this machine."""
    if Plan.load(dataset.work.plan).space.has_details:
        focus(dataset, cores)
        extract_all(dataset.for_close_ups(), cores, "close-ups")


def gather(dataset: Inventory) -> None:
    work, listed, space = dataset.work, _extracted(dataset), Plan.load(dataset.work.plan).space
    if found := Focus.load(work.focus) if space.has_details else None:
        marked = _marked(dataset.for_close_ups(), found.boxed(listed).close_ups())
        listed = listed.with_columns(kind=marked.columns["kind"], problem=marked.columns["problem"])
    skipped = [item for item in listed if item.kind == SKIPPED]
    _require_most_files(dataset, listed, skipped)
    listed = _with_captures(dataset, listed, is_scene=bool(found))
    example = f" ({skipped[0].id}: {skipped[0].problem})" if skipped else ""
    if len(listed.usable_rows) < (1 if dataset.sorter else 2):
        raise UserError(f"{dataset.name} has fewer than two files that can be read{example}")
    wanted = {
        descriptor.name for descriptor in dataset.descriptors(Catalog.load(work.planned).media)
    }
    space = space.without(space.descriptors.keys() - wanted)
    features_of(dataset, listed, listed.usable_rows, space, found).save(*work.features)
    unreadable = dataset.cache.unreadable({item.key for item in skipped})
    write_json(work.retry, [i.id for i in skipped if i.signature and i.key not in unreadable])
    deliver(table := dataset.results / SKIPPED_FILE, csv_text(*skipped_table(listed)))
    if skipped:
        log.warning(
            "%s: %d files skipped%s, listed in %s", dataset.name, len(skipped), example, table
        )


def gathered(dataset: Inventory) -> Features:
    features = Features.load(*dataset.work.features)
    is_scene = features.space.close_up is not None
    return replace(features, focus=Focus.load(dataset.work.focus)) if is_scene else features


def features_of(
    dataset: Inventory,
    listed: Catalog,
    rows: Sequence[int],
    space: FeatureSpace,
    found: Focus | None,
    with_close_ups: bool = True,
) -> Features:
    """Of these rows, which are all in the cache or in the data set's own table."""
    cache, listed = dataset.cache, found.boxed(listed) if found else listed
    items = listed if len(rows) == len(listed) else listed.take(rows)
    idle = {
        name
        for name, descriptor in space.descriptors.items()
        if not described_rows(descriptor, items)
    }
    space = space.without(idle - space.scalings.keys())
    if found:
        values, scalings = assemble_scene(items, found, space, cache, with_close_ups)
        return Features(listed, rows, values, replace(space, scalings=scalings), found)
    if (space := space.without_details()).descriptors:
        values, scalings = assemble(items, space, cache)
        if space.encoder and (subjects := dict(cache.subjects.read(set(items.keys)))):
            listed = listed.with_columns(box=[subjects.get(k, b"").decode() for k in listed.keys])
        return Features(listed, rows, values, replace(space, scalings=scalings))
    table = read_table(find_table(dataset.source, has_media=False) or dataset.source)
    values = dataset.sorter.columns_of(table) if dataset.sorter else table.values
    values = values if len(rows) == len(listed) else values[list(rows)]
    return Features(listed, rows, values, replace(space, columns=space.columns or table.columns))


def has_files_to_retry(dataset: Inventory) -> bool:
    return bool(read_json(dataset.work.retry, default=[]))


def _decision(dataset: Inventory, listed: Catalog, space: FeatureSpace) -> SceneDecision:
    return SceneDecision(listed.usable(), space, dataset.cache, dataset.work.scene_decision)


def _with_captures(dataset: Inventory, listed: Catalog, is_scene: bool) -> Catalog:
    paired = (listed[row] for twin in twins(listed) for row in twin)
    captures = captures_of(listed.usable() if is_scene else paired, dataset.source, dataset.cache)
    listed = folded(without_namesakes(listed, captures)) if captures else listed
    return with_cameras(listed, captures) if is_scene else listed


def _extracted(dataset: Inventory) -> Catalog:
    return _marked(dataset, Catalog.load(dataset.work.planned))


def _marked(dataset: Inventory, catalog: Catalog) -> Catalog:
    """With the items that the plan's shards have failed on as skipped."""
    work, plan = dataset.work, Plan.load(dataset.work.plan)
    causes = {
        k: v for shard in plan.shards for k, v in read_json(work.failures(shard.name)).items()
    }
    causes = dataset.cache.unreadable(set(catalog.keys)) | causes
    return mark_failures(catalog, plan.space, dataset.cache, causes)


def _require_most_files(dataset: Inventory, listed: Catalog, skipped: list[Item]) -> None:
    """Results without those that vanished meanwhile would replace better ones."""
    require_present(dataset.source, listed)
    n_gone = sum(bool(i.signature) and not (dataset.source / i.file).exists() for i in skipped)
    if n_gone > max(_SHARE_THAT_MAY_VANISH * len(listed), 1):
        raise UserError(
            f"{n_gone} items of {dataset.source} vanished during the run, so the results are left "
            "as they were. Put them back, or run again to go on without them."
        )
