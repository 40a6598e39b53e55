"""The steps that measure accuracy on the labelled items, by hiding most of their labels."""

from pathlib import Path

import numpy as np

from cssc.arrays import Array, Indices
from cssc.datasets.encoding import encode
from cssc.errors import UserError
from cssc.experiments.accuracy import COLUMNS, Grid, curve_scores, kept_out_scores
from cssc.experiments.learner import Learner
from cssc.experiments.person import PAIR_SECONDS
from cssc.experiments.questions import chosen_scores, group_scores, random_scores
from cssc.experiments.splits import Trial
from cssc.features.matrix import assemble
from cssc.features.planning import Plan
from cssc.features.space import FeatureSpace
from cssc.files import write_csv
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.steps.features import load_rows
from cssc.progress import log, track
from cssc.solvers.belief import BeliefCSSC


def trials(
    dataset: Dataset,
    method: str,
    matrix: Path,
    listing: Path,
    plan: Path,
    space: Path,
    scores: Path,
    kept_out: Path,
) -> None:
    X, classes = labelled_rows(dataset, matrix, listing, plan if method == "thumbnail" else None)
    grid = Grid.suited_to(classes, dataset.labels, dataset.pairs, dataset.pairs_at)
    unmet = {*dataset.labels, dataset.pairs_at} - {*grid.labels, 0}
    unmet |= {*dataset.pairs} - {*grid.pairs}
    if unmet:
        message = "%s: left out of the grids, as the data cannot meet them: %s"
        log.warning(message, dataset.name, sorted(unmet))
    graph = dataset.n_neighbors, dataset.sigma
    blocks = None if method == "thumbnail" else FeatureSpace.load(space).blocks
    learner = Learner.of(dataset.methods[method], X, *graph, dataset.seed, blocks)
    splits = [Trial(classes, dataset.seed, number) for number in range(dataset.trials)]
    for output, experiment, wanted in (
        (scores, curve_scores, splits),
        (kept_out, kept_out_scores, splits if learner.uses_pairs else []),
    ):
        rows = [
            (method, n_labels, n_pairs, trial.number, *result[:2])
            for trial in track(wanted, f"{dataset.name}: trials of {method}")
            for n_labels, n_pairs, result in experiment(learner, trial, grid)
        ]
        write_csv(output, COLUMNS, sorted(rows))


def questions(
    dataset: Dataset, matrix: Path, listing: Path, space: Path, scores: Path, timed: Path
) -> None:
    """Pairs by their number, and beside them groups for the same time."""
    X, classes = labelled_rows(dataset, matrix, listing)
    learner = Learner(BeliefCSSC(blocks=FeatureSpace.load(space).blocks), X)
    seconds = [PAIR_SECONDS * count for count in dataset.questions]
    by_count, by_time = [], []
    for number in track(range(dataset.trials), f"{dataset.name}: trials of questions"):
        trial = Trial(classes, dataset.seed, number)
        for choice, experiment in (("chosen", chosen_scores), ("random", random_scores)):
            for count, result in experiment(learner, trial, dataset.questions):
                by_count.append(("belief", classes.max() + 1, count, number, *result[:2], choice))
                by_time.append((choice, PAIR_SECONDS * count, number, result.overall))
        for spent, result in group_scores(learner, trial, seconds):
            by_time.append(("groups", spent, number, result.overall))
    write_csv(scores, (*COLUMNS, "choice"), by_count)
    write_csv(timed, ("choice", "seconds", "trial", "accuracy"), by_time)


def labelled_rows(
    dataset: Dataset, matrix: Path, listing: Path, thumbnails_of: Path | None = None
) -> tuple[Array, Indices]:
    """The features and classes that curves are measured on; with a plan, the clips' thumbnails."""
    items, X = load_rows(matrix, listing)
    usable = [item for item in items if item.usable]
    answers = dataset.read_answers(dataset.follow(items))
    if len(answers.class_counts) < 2:
        raise UserError(f"{dataset.name}: curves need readable items of two classes")
    labels = encode(answers, [item.path for item in usable])[1]
    rows = np.flatnonzero(labels >= 0)
    rows = np.sort(rows[Trial(labels[rows], dataset.seed, 0).labelled(dataset.max_curve_items)])
    if thumbnails_of:
        X = assemble(usable, Plan.load(thumbnails_of).space, dataset.cache, ["thumbnail"])[0]
    return X[rows], labels[rows]
