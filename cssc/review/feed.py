"""The stages behind the open page: a random sample first, then ever more, and at last all."""

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from cssc.catalog.cameras import bursts
from cssc.catalog.companions import folded
from cssc.catalog.digests import known_contents, with_digests
from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.drivers.folder import make_features
from cssc.encoders.hub import DINOV2
from cssc.features.focus import Focus
from cssc.features.matrix import Features, mark_failures
from cssc.features.names import NameScores
from cssc.features.planning import Plan
from cssc.features.shards import seconds_for
from cssc.measures.records import Rolls
from cssc.run.classifier import scores_for
from cssc.run.dataset import Dataset
from cssc.run.extract import extract_all, features_of, focus, focus_of, gather, gathered
from cssc.run.layout import Layout
from cssc.run.models import BASE_COST
from cssc.run.plan import plan, plan_extraction
from cssc.support.files import OWN_FOLDER
from cssc.support.lock import locked

_SAMPLE_SECONDS, _MIN_SAMPLE, _MAX_SAMPLE = 10, 24, 400
_GROWTH = 1.5
_FIRST_JUDGED = 64


@dataclass(frozen=True)
class Stage:
    features: Features
    is_complete: bool = True
    scores: NameScores | None = None

    @cached_property
    def has_boxes(self) -> bool:
        return any(self.features.listed.columns["box"])

    @cached_property
    def recordings(self) -> dict[str, range]:
        """The rows of their windows, by file."""
        items = self.features.catalog
        files = items.rows_by_file() if items.has_windows else ()
        return {items[rows[0]].file: rows for rows in files if items[rows[0]].span}

    @property
    def long_clips(self) -> list[Item]:
        """Each as a whole."""
        firsts = (self.features.catalog[rows.start] for rows in self.recordings.values())
        return [item._replace(start=None, end=None, box="", heat="") for item in firsts]

    @cached_property
    def rolls(self) -> Rolls:
        return Rolls(self.features.listed)

    @cached_property
    def bursts(self) -> dict[int, list[int]]:
        """For each row that is in one, all of it in the order of time."""
        found: dict[int, list[int]] = {}
        for first, second in bursts(self.features.catalog):
            found[second] = found.setdefault(first, [first])
            found[second].append(second)
        return found


def feed(
    dataset: Dataset, cores: int, offer: Callable[[Stage], None], count: Callable[[int], None]
) -> None:
    """`offer` gets each stage, and `count` the number of items that are extracted so far."""
    scores = None
    with locked(dataset.results / OWN_FOLDER):
        for features in _growing(dataset, cores, count):
            # A few items are matched with the names at first, and the rest for the last stage.
            scores = scores or scores_for(dataset, features, cores, _FIRST_JUDGED)
            offer(Stage(features, False, scores))
        features = _gathered(dataset)
        if dataset.options.names and not scores:
            offer(Stage(features, False, scores_for(dataset, features, cores, _FIRST_JUDGED)))
        offer(Stage(features, True, scores_for(dataset, features, cores)))


def complete_stage(dataset: Dataset, cores: int) -> Stage:
    """At once, for a folder of which most is extracted already."""
    with locked(dataset.results / OWN_FOLDER):
        make_features(dataset, cores)
        return Stage(features := _gathered(dataset), True, scores_for(dataset, features, cores))


def _gathered(dataset: Dataset) -> Features:
    """A copy, since Windows would not let a later run replace a file that is mapped."""
    features = gathered(dataset)
    return replace(features, values=np.array(features.values))


def _growing(dataset: Dataset, cores: int, count: Callable[[int], None]) -> Iterator[Features]:
    """Plans and extracts, and meanwhile gives the features of those that are ready."""
    n_offered = 0
    if (sample := _sample(dataset, cores)) and (first := _extract_sample(dataset, sample, cores)):
        n_offered = len(first.rows)
        yield first
    plan(dataset, cores, cores)
    planned, work = Catalog.load(dataset.work.planned), Plan.load(dataset.work.plan)
    extraction = _in_background(lambda: extract_all(dataset, cores))
    keys, packs, done = Counter(planned.usable().keys), set[Path](), set[str]()
    while wait([extraction], timeout=1).not_done:
        vectors = dataset.cache.vectors(work.space, next(iter(work.space.descriptors)))
        done |= vectors.locations(packs).keys() & keys.keys()
        count(n_done := sum(keys[key] for key in done))
        if max(_GROWTH * n_offered, _MIN_SAMPLE) <= n_done < keys.total():
            n_offered = n_done
            yield from filter(None, [_ready(dataset, planned)])
    extraction.result()
    if work.space.has_details:
        focus(dataset, cores)
        if Plan.load(dataset.work.close_ups.plan).shards:
            yield from filter(None, [_ready(dataset, planned, Focus.load(dataset.work.focus))])
            extract_all(dataset.for_close_ups(), cores, "close-ups")
    gather(dataset)


def _sample(dataset: Dataset, cores: int) -> list[int]:
    """A few seconds' work, with examples of the classes; none if the folder is nearly as quick.

    The whole folder must be read for its digests before anything else is extracted.
    """
    catalog = dataset.catalog
    if not (descriptors := dataset.descriptors(catalog.media)):
        return []
    rows = list(catalog.usable_rows)
    random.Random(0).shuffle(rows)
    # Photos may get the base model, after the small one has tested their scene.
    may_be_slow = PHOTO in catalog.media and dataset.options.model != DINOV2.model
    is_slow = may_be_slow and any(descriptor.uses_encoder for descriptor in descriptors)
    size, seconds, budget = 0, 0.0, _SAMPLE_SECONDS * cores / (BASE_COST + 1 if is_slow else 1)
    while size < _MIN_SAMPLE or (seconds < budget and size < _MAX_SAMPLE):
        seconds += seconds_for(catalog[rows[size % len(rows)]], descriptors)
        size += 1
    files = catalog.files()
    known = known_contents(files, [dataset.work.known_digests])
    if sum(not known[files.rows[file]] for file in catalog.usable().columns["file"]) < 4 * size:
        return []
    labels, taken, examples = dataset.evidence.names, Counter[str](), []
    for row in filter(labels.__contains__, rows):
        taken[labels[row]] += 1
        examples += [row] * (taken[labels[row]] <= 3)
    return sorted(list(dict.fromkeys([*examples[: size // 2], *rows]))[:size])


def _extract_sample(dataset: Dataset, rows: list[int], cores: int) -> Features | None:
    """With visual words of its own, since the folder's depend on all its digests."""
    aside, catalog = replace(dataset, work=Layout(dataset.work.folder / "sample")), dataset.catalog
    sample = with_digests(catalog.take(rows), dataset.source, aside.work.known_digests)
    plan_extraction(aside, sample, cores, cores)
    extract_all(aside, cores)
    digests = dict(zip(sample.columns["file"], sample.columns["content"], strict=True))
    contents = [digests.get(file, "") for file in catalog.columns["file"]]
    return _ready(aside, catalog.with_columns(content=contents))


def _ready(dataset: Dataset, listed: Catalog, found: Focus | None = None) -> Features | None:
    """Without the close-ups, since the boxes still move as more of the scene becomes known."""
    space = Plan.load(dataset.work.plan).space
    if len((marked := folded(mark_failures(listed, space, dataset.cache, {}))).usable_rows) < 2:
        return None
    found = found or focus_of(dataset, marked, space)
    return features_of(dataset, listed, marked.usable_rows, space, found, with_close_ups=False)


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
