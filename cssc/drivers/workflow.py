"""The driver for projects: what the Snakefile asks while it builds the jobs of a run.

Snakemake goes by the dates of files, and by records of its own that may be missing or ignored. So
a rule has a fingerprint file among its inputs, which is written again whenever its job is due.
"""

import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock

from cssc import migrate
from cssc.catalog.listing import list_folder
from cssc.drivers.project import PRESETS, Project, id_of
from cssc.outputs.file_tree import is_whole
from cssc.outputs.sorted_tree import SORTED, sorted_tree_at
from cssc.research import curve_files
from cssc.research.papers.presets import PAPER, PAPER_DEEP
from cssc.run import fingerprints
from cssc.run.checks import announce
from cssc.run.corrections import with_corrections
from cssc.run.dataset import Dataset
from cssc.run.finish import is_as_written
from cssc.run.plan import is_slow_to_read
from cssc.run.results import wanted_files
from cssc.support.files import digest
from cssc.support.lock import lock_folder

_FINGERPRINTS = Path("features/fingerprints")


class Workflow:
    def __init__(self, project: Project, is_dry_run: Callable[[], bool]) -> None:
        self.project, self._is_dry_run = project, is_dry_run
        self._goals: dict[str, list[Path]] = {}
        self._watched: dict[Path, Path] = {}
        self._prepared: set[str] = set()
        self._lock: BaseFileLock | None = None

    def files_of(self, goal: str) -> list[Path]:
        """The data sets' part of `all`, `paper` or `features`."""
        if goal not in self._goals:
            ids = PAPER | PAPER_DEEP if goal == "paper" else self.project.own_ids()
            self._goals[goal] = [
                file for dataset_id in ids for file in _files_of(self.dataset(dataset_id), goal)
            ]
        return self._goals[goal]

    def dataset(self, dataset_id: str) -> Dataset:
        """With its corrected predictions as labels, before any job depends on those."""
        datasets = self.project.datasets
        if dataset_id not in self._prepared and not self._is_dry_run():
            self._wait_for_other_runs()
            migrate.results_folder(datasets[dataset_id].results)
            datasets[dataset_id] = with_corrections(datasets[dataset_id])
            self._prepared.add(dataset_id)
        return datasets[dataset_id]

    def watch(self, path: Path, fingerprint: Callable[[], str], due: Callable[[], bool]) -> Path:
        """The file to depend on. A dry run changes nothing, and gets a new file somewhere else."""
        if path not in self._watched:
            self._wait_for_other_runs()
            self._watched[path], present = path, fingerprint()
            if due() or not fingerprints.is_saved(path, present):
                if self._is_dry_run():
                    self._watched[path] = Path(self._scratch.name, path)
                fingerprints.save(self._watched[path], present)
        return self._watched[path]

    def _wait_for_other_runs(self) -> None:
        if not self._lock and not self._is_dry_run():
            self.project.features.mkdir(exist_ok=True)
            self._lock = lock_folder(self.project.features)

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory()


def fingerprint_file(job: str) -> Path:
    """Alone in its folder: Snakemake lists a folder once, and misses files written later."""
    return _FINGERPRINTS / job / "fingerprint.json"


def done_file(job: str) -> Path:
    """Snakemake removes it when the job starts, and it comes back only if the job succeeds."""
    return _FINGERPRINTS / f"{job}.done"


def n_items(dataset: Dataset) -> int:
    return PRESETS[dataset.name].n_items if dataset.is_fetched_later else len(dataset.catalog)


def has_digest_shards(dataset: Dataset) -> bool:
    """It goes by all files and not the new ones, or else a run would change its own jobs."""
    return dataset.origin == "user" and is_slow_to_read(dataset.catalog.files())


def of_folder(dataset: Dataset) -> str:
    """A fetched folder has one for all the data sets that are made of it, and so no labels."""
    is_fetched = dataset.origin != "user"
    return (list_folder(dataset.source) if is_fetched else dataset.catalog).fingerprint()


def of_finish(dataset: Dataset) -> str:
    return digest(fingerprints.of_results(dataset), curve_files.wanted_curves(dataset))


def lacks_results(dataset: Dataset) -> bool:
    has_tree = dataset.options.sort == "none" or is_whole(sorted_tree_at(dataset.results / SORTED))
    return not (is_as_written(dataset) and has_tree)


def _files_of(dataset: Dataset, goal: str) -> list[Path]:
    if not dataset.is_fetched_later:
        announce(dataset, needs_labels=goal != "features")
    if goal == "features":
        return [dataset.work.matrix]
    if not dataset.is_fetched_later:
        curve_files.warn_of_no_curves(dataset)
    for method in curve_files.methods(dataset).values():
        curve_files.of_method(method)  # A mistake in one shows now, even if there are no curves.
    # Snakemake's own report gathers the tables that it can name.
    offered = (file.name for file in wanted_files(dataset) if file.is_offered and file.is_certain)
    tables = [name for name in offered if ".csv" in name]
    named = [dataset.results / name for name in tables if dataset.results == dataset.figures]
    return [done_file(f"finish/{id_of(dataset.name)}"), *named]
