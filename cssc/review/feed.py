"""Extraction behind the open page: a random sample first, then ever more, and at last all."""

import random
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cssc.arrays import Array
from cssc.datasets.items import Item, known_items, read_manifest
from cssc.datasets.keys import with_keys
from cssc.features.extraction import extract_here
from cssc.features.matrix import mark_failures
from cssc.features.names import NameScores, score_names
from cssc.features.planning import Plan, missing_work, prepare_encoder
from cssc.features.shards import seconds_for
from cssc.features.space import FeatureSpace
from cssc.features.upgrade import upgrade_cache
from cssc.files import OWN_FOLDER
from cssc.lock import locked
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.folder import finish_features, make_features, plan_features
from cssc.pipeline.layout import Layout
from cssc.pipeline.steps.features import feature_space, load_rows, matrix_of

_SAMPLE_SECONDS, _MIN_SAMPLE, _MAX_SAMPLE = 10, 24, 400
_GROWTH = 1.5
_FIRST_JUDGED = 64


@dataclass(frozen=True)
class Stage:
    items: list[Item]
    """All that the folder holds, with keys where they are known."""
    ready: list[Item]
    features: Array
    is_complete: bool = True
    scores: NameScores | None = None
    blocks: list[int] | None = None

    @classmethod
    def complete(cls, dataset: Dataset) -> "Stage":
        items, features = load_rows(dataset.files.matrix, dataset.files.listing)
        # A copy, since Windows would not let a later run replace a file that is mapped.
        ready, blocks = (
            [i for i in items if i.usable],
            FeatureSpace.load(dataset.files.space).blocks,
        )
        return cls(items, ready, np.array(features), blocks=blocks)


def feed(
    dataset: Dataset, cores: int, offer: Callable[[Stage], None], count: Callable[[int], None]
) -> None:
    """`offer` gets each stage, and `count` the number of items that are extracted so far."""
    offer = _with_names(dataset, cores, offer) if dataset.names else offer
    with locked(dataset.destination / OWN_FOLDER):
        n_offered = 0
        if (sample := _sample(dataset, cores)) and (
            stage := _extract_sample(dataset, sample, cores)
        ):
            offer(stage)
            n_offered = len(stage.ready)
        plan_features(dataset, cores)
        items, plan = read_manifest(dataset.files.manifest), Plan.load(dataset.files.plan)
        extraction = _in_background(lambda: finish_features(dataset, cores))
        keys, packs = Counter(item.key for item in items if item.usable), set[Path]()
        done: set[str] = set()
        while wait([extraction], timeout=1).not_done:
            if plan.shards:
                vectors = dataset.cache.vectors(plan.space, next(reversed(plan.space.descriptors)))
                done |= vectors.locations(packs).keys() & keys.keys()
                count(n_done := sum(keys[key] for key in done))
                if n_done >= max(_GROWTH * n_offered, _MIN_SAMPLE) and n_done < keys.total():
                    n_offered = n_done
                    if stage := _partial(dataset, items, items, plan.space):
                        offer(stage)
        extraction.result()
        offer(Stage.complete(dataset))


def complete_stage(dataset: Dataset, cores: int) -> Stage:
    """At once, for a folder of which most is extracted already."""
    with locked(dataset.destination / OWN_FOLDER):
        make_features(dataset, cores)
        stage = Stage.complete(dataset)
        return _scored(stage, dataset, cores) if dataset.names else stage


def _scored(stage: Stage, dataset: Dataset, cores: int, *limit: int) -> Stage:
    rows = dataset.names, stage.ready, stage.features, dataset.source, dataset.cache, cores
    return replace(stage, scores=score_names(*rows, *limit))


def _with_names(
    dataset: Dataset, cores: int, offer: Callable[[Stage], None]
) -> Callable[[Stage], None]:
    """A few items are matched with the names for the first stage, and the rest for the last."""
    scores = None

    def offer_with_names(stage: Stage) -> None:
        nonlocal scores
        if not scores:
            scores = _scored(stage, dataset, cores, _FIRST_JUDGED).scores
            offer(replace(stage, scores=scores, is_complete=False))
        elif not stage.is_complete:
            offer(replace(stage, scores=scores))
        if stage.is_complete:
            offer(_scored(stage, dataset, cores))

    return offer_with_names


def _sample(dataset: Dataset, cores: int) -> list[Item]:
    """A few seconds' work, with examples of the classes; none if the folder is nearly as quick.

    The whole folder must be read for its keys before anything else is extracted.
    """
    if not (descriptors := dataset.matrix_descriptors(dataset.items)):
        return []
    known = {(item.path, item.signature) for item in known_items(dataset.files.known_keys)}
    usable = [item for item in dataset.items if item.usable]
    random.Random(0).shuffle(usable)
    size, seconds = 0, 0.0
    while size < _MIN_SAMPLE or (seconds < _SAMPLE_SECONDS * cores and size < _MAX_SAMPLE):
        seconds += seconds_for(usable[size % len(usable)], descriptors)
        size += 1
    if sum((item.file, item.signature) not in known for item in usable) < 4 * size:
        return []
    labels, taken = dataset.answers.labels, Counter[str]()
    examples = []
    for item in usable:
        if label := labels.get(item.path):
            taken[label] += 1
            examples += [item] * (taken[label] <= 3)
    return list(dict.fromkeys([*examples[: size // 2], *usable]))[:size]


def _extract_sample(dataset: Dataset, sample: list[Item], cores: int) -> Stage | None:
    """With visual words of its own, since the folder's depend on all its keys."""
    aside = replace(dataset, files=Layout(dataset.files.work / "sample", dataset.files.results))
    keyed = with_keys(sample, dataset.source, aside.files.known_keys)
    upgrade_cache(keyed, dataset.source, dataset.cache)
    space = feature_space(aside, keyed, cores)
    lacking = missing_work(keyed, space, dataset.cache)
    prepare_encoder(lacking, space, dataset.cache)
    extract_here(lacking, dataset.source, space, dataset.cache, cores, "extracting a sample")
    by_path = {item.path: item for item in keyed}
    return _partial(dataset, [by_path.get(i.path, i) for i in dataset.items], keyed, space)


def _partial(
    dataset: Dataset, items: list[Item], keyed: Sequence[Item], space: FeatureSpace
) -> Stage | None:
    marked = mark_failures(keyed, space, dataset.cache, {})
    if len(ready := [item for item in marked if item.usable]) < 2:
        return None
    features, fitted = matrix_of(dataset, list(keyed), ready, space)
    return Stage(items, ready, features, False, blocks=fitted.blocks)


def _in_background(work: Callable[[], None]) -> Future[None]:
    """Not in a pool, whose threads Ctrl-C would have to wait for."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work()
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
