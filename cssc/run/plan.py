"""The first stage: from a folder to its catalog, its feature space, and the shards of work."""

import math
import shutil
from collections.abc import Set
from dataclasses import replace
from pathlib import Path

from cssc import migrate
from cssc.catalog.digests import known_contents, unread, with_digests
from cssc.catalog.table import PHOTO, ROW, Catalog
from cssc.descriptors import DESCRIPTORS, PATCHES, Descriptor
from cssc.encoders.hub import DINOV2, DINOV2_BASE
from cssc.features.encoder import Encoder, may_have_gpu
from cssc.features.planning import Plan, derive_patches, missing_work, prepare_encoder
from cssc.features.shards import Shard, split_work
from cssc.features.space import FeatureSpace
from cssc.features.vocabulary import choose_samples, provide_vocabularies
from cssc.run.inventory import Inventory
from cssc.run.models import encoder_for, with_model
from cssc.support.errors import UserError
from cssc.support.files import write_json
from cssc.support.progress import log

_BYTES_A_SECOND, _SECONDS_A_FILE = 200e6, 0.002
_SHORTEST_SHARD, _LONGEST_SHARD = 5, 300
_QUICK_PROCESSOR, _LONG_MINUTES = 0.25, 5


def plan(dataset: Inventory, workers: int, threads: int) -> None:
    """It reads the files whose digests neither an earlier run nor a shard has made."""
    dataset.places.make_results_folder()
    dataset.tables.read()
    dataset.tables.history.save()  # First, since the digests of files that have gone are forgotten.
    by_shards = dataset.work.shard_digests.glob("[0-9]*.csv")
    known = dataset.work.known_digests
    catalog = with_digests(dataset.catalog, dataset.source, known, by_shards, threads)
    dataset.lengths.save()
    plan_extraction(dataset, catalog, workers, threads)


def plan_extraction(dataset: Inventory, catalog: Catalog, workers: int, threads: int) -> None:
    catalog.save(dataset.work.planned)
    space = _feature_space(dataset, catalog, threads)
    for cached in (dataset.cache.close_ups_of_subjects(catalog), catalog):
        migrate.decoded_files(dataset.cache.previews, cached, dataset.source)
    space = with_model(dataset, catalog, space, threads)
    if PATCHES in space.descriptors:
        derive_patches(catalog, space, dataset.cache)
    deal(dataset, catalog, space, workers, "items")


def deal(
    dataset: Inventory, catalog: Catalog, space: FeatureSpace, workers: int, what: str
) -> None:
    """Share out what the cache lacks, and save the plan."""
    work = missing_work(catalog, space, dataset.cache)
    prepare_encoder(work, space, dataset.cache)
    shards, folder = [], _emptied(dataset.work.shards)
    for shard, part in split_work(work, space, workers):
        write_json(folder / f"{shard.name}.json", part)
        shards.append(shard)
    Plan(space, shards).save(dataset.work.plan)
    if n_lacking := sum(bool(names) for _, names in work):
        duration = _duration(dataset, space, shards, workers)
        log.info("%s: %d %s to extract%s", dataset.name, n_lacking, what, duration)


def is_slow_to_read(files: Catalog) -> bool:
    """Whether the digests are worth jobs of their own."""
    return _seconds_to_read(files, unread(files, files.columns["content"])) > 2 * _SHORTEST_SHARD


def share_digests(dataset: Inventory, workers: int) -> None:
    """Deal the files that no run has read into shards, for `digest`."""
    files = dataset.catalog.files()
    rows = unread(files, known_contents(files, [dataset.work.known_digests]))
    seconds = _seconds_to_read(files, rows)
    count = int(max(min(workers, seconds / _SHORTEST_SHARD), seconds / _LONGEST_SHARD))
    by_size = sorted(rows, key=lambda row: files[row].size)
    shutil.rmtree(dataset.work.shard_digests, ignore_errors=True)
    folder = _emptied(dataset.work.unread)
    for number in range(count):
        files.take(sorted(by_size[number::count])).save(folder / f"{number}.json")


def digest(dataset: Inventory, shard: str) -> None:
    files = Catalog.load(dataset.work.unread / f"{shard}.json")
    with_digests(files, dataset.source, dataset.work.digests(shard))


def extracted_descriptors(dataset: Inventory, media: Set[str]) -> list[Descriptor]:
    """Also the one that the thumbnail baseline runs on."""
    chosen, thumbnail = dataset.descriptors(media), DESCRIPTORS["thumbnail"]
    if thumbnail.name not in dataset.options.methods or thumbnail in chosen:
        return chosen
    if not media.isdisjoint((PHOTO, ROW)):
        raise UserError(f"{dataset.name}: the method thumbnail is for clips only")
    return [*chosen, thumbnail]


def _feature_space(dataset: Inventory, catalog: Catalog, threads: int) -> FeatureSpace:
    descriptors, cache = extracted_descriptors(dataset, catalog.media), dataset.cache
    by_name, encoder = (
        {descriptor.name: descriptor for descriptor in descriptors},
        encoder_for(dataset, descriptors),
    )
    if sorter := dataset.sorter:
        words = sorter.vocabularies.items()
        names = {name: cache.add_vocabulary(f"{name}-sorter", centres) for name, centres in words}
        return replace(sorter.space, descriptors=by_name, vocabularies=names, encoder=encoder)
    history, refit = dataset.work.vocabulary_samples, dataset.options.refit_vocabulary
    samples = choose_samples(catalog, descriptors, cache, history, refit)
    names = provide_vocabularies(samples, catalog, dataset.source, cache, threads)
    return FeatureSpace(by_name, names, encoder).without(samples.keys() - names.keys())


def _duration(dataset: Inventory, space: FeatureSpace, shards: list[Shard], workers: int) -> str:
    """The estimates are a slow processor's, and say nothing of a GPU or of other models."""
    minutes = sum(shard.seconds for shard in shards) / min(workers, len(shards)) / 60
    is_built_in = space.encoder and space.encoder.is_built_in
    if minutes < 1 or (shards[0].wants_gpu and (may_have_gpu() or not is_built_in)):
        return ""
    text = f", in about {math.ceil(minutes * _QUICK_PROCESSOR)} to {math.ceil(minutes + 1)} minutes"
    is_chosen_here = not (dataset.options.model or dataset.sorter)
    if minutes > _LONG_MINUTES and is_chosen_here and space.encoder == Encoder(*DINOV2_BASE):
        text += f". --model {DINOV2.model} takes a third of that, and makes more mistakes"
    return text


def _seconds_to_read(files: Catalog, rows: list[int]) -> float:
    return sum(files[row].size for row in rows) / _BYTES_A_SECOND + len(rows) * _SECONDS_A_FILE


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
