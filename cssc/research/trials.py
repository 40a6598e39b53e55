"""The steps that measure accuracy on the labelled items, by hiding most of their labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from cssc.catalog.cameras import bursts
from cssc.catalog.evidence import Evidence
from cssc.catalog.table import Catalog
from cssc.catalog.windows import neighbours
from cssc.constraints import pair_matrix
from cssc.features.matrix import Features, assemble
from cssc.features.planning import Plan
from cssc.features.space import FeatureSpace
from cssc.measures.tallies import NO_NAMED_CLASS
from cssc.research.curve_files import CONFUSION_COLUMNS, CurveFiles, methods
from cssc.research.experiments.accuracy import COLUMNS, Grid, Score, curve_scores, kept_out_scores
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.person import PAIR_SECONDS
from cssc.research.experiments.questions import chosen_scores, group_scores, random_scores
from cssc.research.experiments.splits import Trial
from cssc.run.dataset import Dataset
from cssc.solvers.belief import BeliefCSSC
from cssc.support.arrays import Array, Indices
from cssc.support.errors import UserError
from cssc.support.files import write_csv
from cssc.support.progress import log, track

Experiment = Callable[[Learner, Trial, Grid], Iterator[tuple[int, int, Score]]]
Point = tuple[int, int, int, Score]
"""The numbers of labels and of pairs, that of the trial, and its score."""


def trials(dataset: Dataset, method: str) -> None:
    options, files = dataset.options, CurveFiles.of(dataset)
    X, classes, recordings = labelled_rows(dataset, as_thumbnails=method == "thumbnail")
    splits = [Trial(classes, options.seed, n, recordings) for n in range(options.trials)]
    fewest = min((split.taught for split in splits), key=np.count_nonzero)
    grid = Grid.suited_to(classes[fewest], options.labels, options.pairs, options.pairs_at)
    unmet = {*options.labels, options.pairs_at} - {*grid.labels, 0}
    unmet |= {*options.pairs} - {*grid.pairs}
    if unmet:
        message = "%s: left out of the grids, as the data cannot meet them: %s"
        log.warning(message, dataset.name, sorted(unmet))
    graph = options.n_neighbors, options.sigma
    space = FeatureSpace.load(dataset.work.space)
    blocks = (None, None) if method == "thumbnail" else (space.blocks, space.close_up)
    learner = Learner.of(methods(dataset)[method], X, *graph, options.seed, *blocks)

    def measure(output: Path, experiment: Experiment, wanted: Sequence[Trial]) -> list[Point]:
        points = [
            (n_labels, n_pairs, trial.number, result)
            for trial in track(wanted, f"{dataset.name}: trials of {method}")
            for n_labels, n_pairs, result in experiment(learner, trial, grid)
        ]
        rows = ((method, *point, *result[:2], result.n_unpaired) for *point, result in points)
        write_csv(output, (*COLUMNS, "n_unpaired"), sorted(rows))
        return points

    points = measure(files.scores(method), curve_scores, splits)
    measure(files.kept_out_scores(method), kept_out_scores, splits if learner.uses_pairs else [])
    names = [*_evidence(dataset, Features.load(*dataset.work.features)).class_counts]
    write_csv(files.confusions(method), CONFUSION_COLUMNS, _confusions(method, points, names))


def _confusions(method: str, points: Sequence[Point], names: Sequence[str]) -> Iterator[Any]:
    """For each point of the curves the sum over the trials, without the cells that are 0."""
    sums: dict[tuple[int, int], Any] = defaultdict(int)
    for n_labels, n_pairs, _, result in points:
        sums[n_labels, n_pairs] += result.confusion
    for point, counts in sorted(sums.items()):
        for true, predicted in np.argwhere(counts).tolist():
            named = names[predicted] if predicted < len(counts) else NO_NAMED_CLASS
            yield method, *point, names[true], named, counts[true, predicted]


def _evidence(dataset: Dataset, features: Features) -> Evidence:
    return dataset.answer_book(features.listed).evidence().renumbered(features.places)


def questions(dataset: Dataset) -> None:
    """Pairs by their number, and beside them groups for the same time."""
    options, files = dataset.options, CurveFiles.of(dataset)
    X, classes, recordings = labelled_rows(dataset)
    space = FeatureSpace.load(dataset.work.space)
    learner = Learner(BeliefCSSC(False, space.blocks, space.close_up), X)
    seconds = [PAIR_SECONDS * count for count in options.questions]
    by_count, by_time = [], []
    for number in track(range(options.trials), f"{dataset.name}: trials of questions"):
        trial = Trial(classes, options.seed, number, recordings)
        for choice, experiment in (("chosen", chosen_scores), ("random", random_scores)):
            for count, result in experiment(learner, trial, options.questions):
                by_count.append(("belief", classes.max() + 1, count, number, *result[:2], choice))
                by_time.append((choice, PAIR_SECONDS * count, number, result.overall))
        for spent, result in group_scores(learner, trial, seconds):
            by_time.append(("groups", spent, number, result.overall))
    write_csv(files.question_scores, (*COLUMNS, "choice"), by_count)
    write_csv(files.timed_scores, ("choice", "seconds", "trial", "accuracy"), by_time)


def labelled_rows(
    dataset: Dataset, as_thumbnails: bool = False
) -> tuple[Array, Indices, Indices | None]:
    """The features and classes that curves are measured on, and what must be held out whole."""
    features, options = Features.load(*dataset.work.features), dataset.options
    evidence = _evidence(dataset, features)
    if len(evidence.class_counts) < 2:
        raise UserError(f"{dataset.name}: curves need readable items of two classes")
    X, labels = features.values, evidence.encoded(len(features.rows))[1]
    rows = np.flatnonzero(labels >= 0)
    rows = np.sort(rows[Trial(labels[rows], options.seed, 0).labelled(options.max_curve_items)])
    if as_thumbnails:
        space = Plan.load(dataset.work.plan).space
        space = space.without(space.descriptors.keys() - {"thumbnail"})
        X = assemble(features.catalog, space, dataset.cache)[0]
    return X[rows], labels[rows], _recordings(features.catalog, rows, labels[rows])


def _recordings(catalog: Catalog, rows: Indices, classes: Indices) -> Indices | None:
    """A number for each recording or burst; None if there are none.

    Where that would leave nothing to score, as with one recording, it is for each run of a class.
    """
    if not (links := [*neighbours(catalog), *bursts(catalog)]):
        return None
    whole = connected_components(pair_matrix(np.array(links), len(catalog)))[1][rows]
    runs = np.cumsum((np.diff(whole, prepend=-1) != 0) | (np.diff(classes, prepend=-1) != 0))
    leaves_some = not Trial(classes, 0, 0, whole).taught.all()
    return np.asarray(whole if leaves_some else runs)
