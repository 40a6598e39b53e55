"""The steps from a folder to its feature matrix, and the files that pass between them."""

import shutil
from pathlib import Path

import numpy as np

from cssc.arrays import Array
from cssc.datasets.feature_table import find_table, read_table
from cssc.datasets.inventory import take_inventory
from cssc.datasets.listing import SKIPPED, Item
from cssc.datasets.manifest import read_manifest, with_keys, write_manifest
from cssc.errors import UserError
from cssc.features.matrix import assemble, mark_failures
from cssc.features.planning import Plan, choose_recipe, missing_work
from cssc.features.recipe import Recipe
from cssc.features.shards import Work, split_work
from cssc.files import atomic, copy_file, mark_as_own, read_json, write_csv, write_json
from cssc.pipeline.dataset import STORE, Dataset
from cssc.progress import log


def plan_extraction(
    dataset: Dataset, manifest: Path, plan: Path, n_workers: int, n_threads: int
) -> None:
    """All that the shards share: the items' keys, the vocabularies, and who does what."""
    for folder in ("features", "results", "logs"):
        mark_as_own(Path(folder))
    items = _list_with_keys(dataset, manifest)
    recipe = _prepare_recipe(dataset, items, n_threads)
    work = missing_work(items, recipe)
    shards = split_work(work, n_workers)
    shutil.rmtree(dataset.cache / "shards", ignore_errors=True)
    for shard, part in shards:
        write_json(dataset.cache / "shards" / f"{shard.name}.json", part)
    Plan(recipe, [shard for shard, _ in shards]).save(plan)
    if recipe.settings:
        log.info("%s: %d items to extract", dataset.name, len(work))


def _list_with_keys(dataset: Dataset, manifest: Path) -> list[Item]:
    # Snakemake has deleted the old manifest by now, so its keys are kept in a copy.
    known = dataset.cache / "known.csv"
    items = with_keys(take_inventory(dataset.source, dataset.selection), dataset.source, known)
    copy_file(known, manifest)
    return items


def _prepare_recipe(dataset: Dataset, items: list[Item], n_threads: int) -> Recipe:
    descriptors = dataset.extracted_descriptors(items)
    history = dataset.cache / "vocabularies.json"
    recipe, samples = choose_recipe(
        items, descriptors, dataset.model, STORE, history, dataset.refit_vocabulary
    )
    if samples:
        from cssc.features.vocabulary import fit_vocabularies  # Most runs need no decoder here.

        log.info("%s: fitting visual words", dataset.name)
        fit_vocabularies(recipe, samples, items, dataset.source, n_threads)
    return recipe


def read_shard(dataset: Dataset, name: str) -> Work:
    return [
        (Item(*item), names) for item, names in read_json(dataset.cache / "shards" / f"{name}.json")
    ]


def gather_features(dataset: Dataset, manifest: Path, plan: Path) -> None:
    listed, recipe = read_manifest(manifest), Plan.load(plan).recipe
    descriptors, items = dataset.descriptors_for(listed), mark_failures(listed, recipe)
    skipped = [(item.path, item.problem) for item in items if item.kind == SKIPPED]
    usable = [item for item in items if item.usable]
    if len(usable) < 2:
        example = " ({}: {})".format(*skipped[0]) if skipped else ""
        raise UserError(f"{dataset.name} has fewer than two files that can be read{example}")
    if table := None if descriptors else find_table(dataset.source, has_media=False):
        matrix = read_table(table).values[[item.usable for item in items]]
    else:
        matrix = assemble(usable, recipe, descriptors)
    with atomic(dataset.cache / "features.npy") as partial:
        np.save(partial, matrix)
    if items == listed:
        copy_file(manifest, dataset.cache / "items.csv")
    else:
        write_manifest(dataset.cache / "items.csv", items)
    write_csv(dataset.results / "skipped.csv", ("path", "reason"), skipped)
    if skipped:
        log.warning(
            "%s: %d files skipped, listed in %s",
            dataset.name,
            len(skipped),
            dataset.destination / "skipped.csv",
        )


def load_items(dataset: Dataset) -> list[Item]:
    """All items; the usable ones are the rows of the feature matrix."""
    return read_manifest(dataset.cache / "items.csv")


def load_features(dataset: Dataset) -> Array:
    return np.asarray(np.load(dataset.cache / "features.npy", mmap_mode="r"))


def load_plan(dataset: Dataset) -> Plan:
    return Plan.load(dataset.plan_file)
