"""The steps that run one method's trials: on a data set, or on one of the papers' tables."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from cssc.arrays import Array, Indices
from cssc.datasets.encoding import encode
from cssc.datasets.paper_tables import load_table
from cssc.errors import UserError
from cssc.experiments.accuracy import COLUMNS, Grid, curve_scores, kept_out_scores, score
from cssc.experiments.learner import Learner
from cssc.experiments.methods import METHODS, Method
from cssc.experiments.questions import chosen_scores, random_scores
from cssc.experiments.splits import Trial
from cssc.experiments.studies import STUDIES
from cssc.features.matrix import assemble
from cssc.files import write_csv, write_text
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.featurising import load_features, load_items, load_plan
from cssc.pipeline.project import TABLES, Project
from cssc.progress import log, track


def labelled_rows(dataset: Dataset, thumbnails: bool = False) -> tuple[Array, Indices]:
    """The features and classes that curves are measured on."""
    items = load_items(dataset)
    usable, answers = [item for item in items if item.usable], dataset.answers(items)
    dataset.require_two_classes(answers)
    labels = encode(answers, [item.path for item in usable])[1]
    rows = np.flatnonzero(labels >= 0)
    rows = np.sort(rows[Trial(labels[rows], dataset.seed, 0).labelled(dataset.max_curve_items)])
    X = (
        assemble(usable, load_plan(dataset).recipe, ["thumbnail"])
        if thumbnails
        else load_features(dataset)
    )
    return X[rows], labels[rows]


def measure_curves(dataset: Dataset, name: str, curves: Path, kept_out: Path) -> None:
    X, classes = labelled_rows(dataset, thumbnails=name == "thumbnail")
    grid = Grid.suited_to(classes, dataset.labels, dataset.pairs)
    if unmet := sorted({*dataset.labels} - {*grid.labels}) + sorted(
        {*dataset.pairs} - {*grid.pairs}
    ):
        log.warning(
            "%s: left out of the grids, as the data cannot meet them: %s", dataset.name, unmet
        )
    learner = Learner.of(dataset.methods[name], X, dataset.n_neighbors, dataset.sigma, dataset.seed)
    trials = [Trial(classes, dataset.seed, number) for number in range(dataset.trials)]
    for output, experiment, wanted in (
        (curves, curve_scores, True),
        (kept_out, kept_out_scores, learner.uses_pairs),
    ):
        rows = [
            (name, n_labels, n_pairs, trial.number, *result[:2])
            for trial in track(trials if wanted else [], f"{dataset.name}: trials of {name}")
            for n_labels, n_pairs, result in experiment(learner, trial, grid)
        ]
        write_csv(output, COLUMNS, sorted(rows))


def measure_questions(dataset: Dataset, output: Path) -> None:
    X, classes = labelled_rows(dataset)
    learner = Learner.of(METHODS["belief"], X, dataset.n_neighbors, dataset.sigma)
    rows = [
        ("belief", classes.max() + 1, count, number, *result[:2], choice)
        for number in track(range(dataset.trials), f"{dataset.name}: trials of questions")
        for choice, experiment in (("chosen", chosen_scores), ("random", random_scores))
        for count, result in experiment(
            learner, Trial(classes, dataset.seed, number), dataset.questions
        )
    ]
    write_csv(output, (*COLUMNS, "choice"), rows)


def check_table(project: Project, table: str, status: Path) -> None:
    """`status` is empty, or says why the table is missing. The other tables go on regardless."""
    folder, problem = project.data_dir / TABLES, ""
    try:
        load_table(table, folder)
    except (UserError, OSError) as error:
        problem = f"{error}. Run again, or put the file in {folder}."
        log.warning("%s is missing: %s", table, problem)
    write_text(status, problem)


def missing_tables(statuses: Iterable[str]) -> dict[str, str]:
    problems = {Path(status).stem: Path(status).read_text(encoding="utf-8") for status in statuses}
    return {table: problem for table, problem in problems.items() if problem}


def measure_table(
    project: Project, study: str, table: str, name: str, status: Path, output: Path
) -> None:
    missing = status.stat().st_size > 0
    rows = [] if missing else _table_rows(project, study, table, project.study_methods(study)[name])
    write_csv(output, ("dataset", *COLUMNS, "accuracy_paired"), sorted(rows))


def _table_rows(
    project: Project, study: str, name: str, method: Method
) -> list[tuple[object, ...]]:
    """A table that comes with splits is run on those; the others get random ones."""
    setting, table = STUDIES[study].tables[name], load_table(name, project.data_dir / TABLES)
    seed, n_trials = project.settings["seed"], project.settings["trials"]
    learner = Learner.of(method, table.X, setting.n_neighbors, setting.sigma, seed)
    rows: list[tuple[object, ...]] = []
    numbers = range(n_trials if table.splits is None else min(n_trials, len(table.splits)))
    for number in track(numbers, f"{name}: trials of {method.name}"):
        trial = Trial(table.classes, seed, number)
        for n_labels in setting.labels:
            labelled = trial.labelled(n_labels) if table.splits is None else table.splits[number]
            hidden = ~np.isin(np.arange(len(table.classes)), labelled)
            for n_pairs in setting.cannot_links:
                split = trial.split(labelled, trial.pairs(n_pairs, hidden, different_only=True))
                result = score(learner.classify(split), table.classes, split)
                rows.append((name, method.name, n_labels, n_pairs, number, *result))
    return rows
