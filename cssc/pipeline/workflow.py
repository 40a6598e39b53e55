"""The driver for projects: what the Snakefile asks while it builds the jobs of a run.

Snakemake goes by the dates of files, and by records of its own that may be missing or ignored. So
a rule has a fingerprint file among its inputs, which is written again whenever its job is due.
"""

import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock

from cssc.delivery import has_stand_in
from cssc.exports.verdicts import VERDICTS
from cssc.files import file_digest
from cssc.lock import lock_folder
from cssc.pipeline import fingerprints, targets
from cssc.pipeline.corrections import with_corrections
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.project import PRESETS, Project

_FINGERPRINTS = Path("features/fingerprints")


class Workflow:
    def __init__(self, project: Project, is_dry_run: Callable[[], bool]) -> None:
        self.project, self._is_dry_run = project, is_dry_run
        self._goals: dict[str, list[Path]] = {}
        self._watched: dict[Path, Path] = {}
        self._lock: BaseFileLock | None = None

    def files_of(self, goal: str) -> list[Path]:
        """The data sets' part of `all`, `paper` or `features`."""
        if goal not in self._goals:
            self._wait_for_other_runs()
            datasets = (
                self.project.paper_datasets() if goal == "paper" else self.project.own_datasets()
            )
            if not self._is_dry_run():
                datasets = [self.project.renew(with_corrections(own)) for own in datasets]
            self._goals[goal] = [file for own in datasets for file in _files_of(own, goal)]
        return self._goals[goal]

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
    return PRESETS[dataset.name].n_items if dataset.is_fetched_later else len(dataset.items)


def awaits_excel(*names: str) -> Callable[[Dataset], bool]:
    """Whether one of these files of the layout could not be replaced last time."""
    return lambda dataset: has_stand_in(getattr(dataset.files, name) for name in names)


def lacks_findings(dataset: Dataset) -> bool:
    return has_stand_in(dataset.files.findings) or not (dataset.destination / VERDICTS).exists()


def lacks_events(dataset: Dataset) -> bool:
    missing = not all(path.exists() for path in targets.subtitles(dataset))
    return missing or has_stand_in([dataset.files.events])


def lacks_copies(dataset: Dataset) -> bool:
    results = targets.result_files(dataset)
    return any(
        file_digest(path) != file_digest(dataset.destination / path.name) for path in results
    )


def _files_of(dataset: Dataset, goal: str) -> list[Path]:
    if not dataset.is_fetched_later:
        targets.announce(dataset, needs_labels=goal != "features")
    if goal == "features":
        return [dataset.files.matrix]
    for method in dataset.methods.values():
        fingerprints.of_method(method)  # A mistake in one shows now, even if there are no curves.
    files = targets.result_files(dataset)
    if dataset.sort != "none":
        files.append(done_file(f"sorted_tree/{dataset.id}"))
    if dataset.destination != dataset.files.results:
        files.append(done_file(f"publish/{dataset.id}"))
    return files
