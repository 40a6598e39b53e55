"""The questions that the Snakefile asks while it builds the jobs of a run."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cssc.errors import UserError
from cssc.experiments.studies import STUDIES
from cssc.features.planning import Plan
from cssc.features.recipe import deep_is_installed
from cssc.files import digest
from cssc.memory import collect_garbage_rarely
from cssc.pipeline.console import show_messages
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.project import Project
from cssc.pipeline.publishing import is_published
from cssc.pipeline.settings import load_settings
from cssc.pipeline.survey import Survey, method_digest
from cssc.progress import log

PAPER_FILES = (
    "results/toy/signed_graphs.png",
    "results/table2/table2.md",
    "results/goldberg/errors.md",
)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        log.error("error: %s", error)
        os._exit(1)  # Snakemake would wrap any exception, SystemExit too, in a page of its own.


class Run:
    def __init__(self, overrides: Mapping[str, Any]) -> None:
        collect_garbage_rarely()
        show_messages()
        sys.path.append(str(Path.cwd()))  # For an estimator in the project's folder.
        with _one_line_errors():
            self.project = Project(load_settings(Path("config.yaml"), overrides))
        self._surveys: dict[str, Survey] = {}
        self._targets: dict[str, list[str]] = {}

    def survey(self, dataset_id: str) -> Survey:
        return self._surveys.setdefault(dataset_id, Survey(self.project[dataset_id]))

    def targets(self, goal: str) -> Callable[[Any], list[str]]:
        """The files of `all`, `paper` or `features`, as an input function: only one is needed."""

        def files(_wildcards: Any) -> list[str]:
            if goal not in self._targets:
                with _one_line_errors():
                    self._targets[goal] = self._goal_files(goal)
            return self._targets[goal]

        return files

    def fetch_marker(self, dataset_id: str) -> list[str]:
        """Once made, it stays an input: Snakemake reruns a job whose list of inputs changes."""
        dataset = self.project[dataset_id]
        marker = Path("features/fetched", dataset.origin, dataset.source.name)
        return [str(marker)] if self.survey(dataset_id).waiting or marker.exists() else []

    def result_files(self, dataset_id: str, curves_only: bool = False) -> list[str]:
        survey = self.survey(dataset_id)
        names = survey.curve_files() if curves_only else survey.result_files()
        return [str(survey.dataset.results / name) for name in names]

    def trials_digest(self, dataset_id: str, method: str) -> str:
        return digest(
            self.survey(dataset_id).curves_digest(),
            method_digest(self.project[dataset_id].methods[method]),
        )

    def questions_digest(self, dataset_id: str) -> str:
        d = self.project[dataset_id]
        labels = self.survey(dataset_id).labels_digest()
        return digest(labels, d.questions, d.max_curve_items, d.trials, d.seed)

    def study_digest(self, study: str, table: str, method: str) -> str:
        settings = self.project.settings
        own = method_digest(self.project.study_methods(study)[method])
        return digest(STUDIES[study].tables[table], settings["trials"], settings["seed"], own)

    def study_trials(self, study: str) -> list[str]:
        methods = self.project.study_methods(study)
        return [
            f"results/{study}/trials/{table}/{method}.csv"
            for table in STUDIES[study].tables
            for method in methods
        ]

    def _goal_files(self, goal: str) -> list[str]:
        datasets = self.project.paper_datasets() if goal == "paper" else self.project.own_datasets()
        files = [file for dataset in datasets for file in self._files(dataset, goal)]
        return files + self._study_files() if goal == "paper" else files

    def _files(self, dataset: Dataset, goal: str) -> list[str]:
        survey = self.survey(dataset.id)
        survey.announce(needs_labels=goal != "features")
        if survey.waiting:
            _expire(*self.fetch_marker(dataset.id))
        else:
            survey.features_digest()
        if goal == "features":
            return [str(dataset.cache / "features.npy")]
        for method in dataset.methods.values():
            method_digest(method)
        markers = {}
        if dataset.sort != "none":
            markers["sorted"] = (dataset.destination / "sorted").exists()
        if dataset.destination != dataset.results:
            markers["published"] = is_published(dataset, survey.result_files())
        _expire(*(dataset.cache / name for name, holds in markers.items() if not holds))
        return [*self.result_files(dataset.id), *(str(dataset.cache / name) for name in markers)]

    def _study_files(self) -> list[str]:
        if not deep_is_installed():
            log.info("the DINOv2 curves are left out, since the extra `deep` is not installed")
        statuses = Path("features/tables").glob("*.status")
        _expire(*(status for status in statuses if status.stat().st_size))  # Try them again.
        return list(PAPER_FILES)


def _expire(*markers: str | Path) -> None:
    """A marker stands for files that Snakemake must not own, since it deletes what it reruns."""
    for marker in markers:
        Path(marker).unlink(missing_ok=True)


def shard_markers(plan: str) -> list[str]:
    return [
        str(Path(plan).parent / "shards" / f"{shard.name}.done")
        for shard in Plan.load(Path(plan)).shards
    ]
