"""The steps that fetch the papers' tables, and measure a method on one."""

from pathlib import Path

import numpy as np

from cssc.research.experiments.accuracy import COLUMNS, score
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.methods import Method
from cssc.research.experiments.splits import Trial
from cssc.research.papers.studies import STUDIES, StudySettings, TableSetting
from cssc.research.papers.tables import load_table
from cssc.support.errors import UserError
from cssc.support.files import write_csv, write_text
from cssc.support.progress import log, track


def fetch_table(studies: StudySettings, table: str, status: Path) -> None:
    """`status` is empty, or says why the table is missing. The other tables go on regardless."""
    problem = ""
    try:
        load_table(table, studies.tables_dir)
    except (UserError, OSError) as error:
        problem = f"{error}. Run again, or put the file in {studies.tables_dir}."
        log.warning("%s is missing: %s", table, problem)
    write_text(status, problem)


def table_trials(
    studies: StudySettings, study: str, table: str, method: str, status: Path, scores: Path
) -> None:
    setting, chosen = STUDIES[study].tables[table], studies.methods[study][method]
    rows = [] if status.stat().st_size else _table_rows(studies, table, setting, chosen)
    write_csv(scores, ("dataset", *COLUMNS, "accuracy_paired"), sorted(rows))


def _table_rows(
    studies: StudySettings, name: str, setting: TableSetting, method: Method
) -> list[tuple[object, ...]]:
    """A table that comes with splits is run on those; the others get random ones."""
    table, seed, n_trials = load_table(name, studies.tables_dir), studies.seed, studies.trials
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
                rows.append((name, method.name, n_labels, n_pairs, number, *result[:3]))
    return rows
