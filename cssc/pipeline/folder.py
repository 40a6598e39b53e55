"""The driver for one folder: the steps in order, in this process."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from cssc.datasets.items import list_folder
from cssc.datasets.ownership import upgrade_owner
from cssc.delivery import has_stand_in, withdraw_others
from cssc.errors import UserError, one_line
from cssc.exports.verdicts import VERDICTS
from cssc.features.planning import Plan
from cssc.files import OWN_FOLDER, digest, file_digest, mark_as_own
from cssc.lock import locked
from cssc.partials import sweep
from cssc.pipeline import fingerprints, targets
from cssc.pipeline.corrections import with_corrections
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.last_run import FILE_SETTINGS, inherited_settings
from cssc.pipeline.settings import with_defaults
from cssc.pipeline.steps.features import extract, feature_matrix, manifest
from cssc.pipeline.steps.names import match_names
from cssc.pipeline.steps.results import events, findings, html_report, predictions, sorted_tree
from cssc.reports.result import Result

Place: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Choices:
    """The options that choose the answers and the features, which the commands share."""

    labels: Place | None = None
    pairs: Place | None = None
    features: str | Sequence[str] = ""
    model: Place = ""
    folder_labels: bool | None = None
    closed: bool = False
    sorter: Place | None = None
    names: str | Sequence[str] = ()
    window: float | None = None

    def settings(self) -> dict[str, Any]:
        """Those that were made, under their keys in config.yaml."""
        places = {"labels_file": self.labels, "pairs_file": self.pairs, "sorter": self.sorter}
        is_folder = self.model and Path(self.model).is_dir()
        made = {
            "descriptors": [n.lower() if n.isalnum() else n for n in _listed(self.features)],
            "model": os.fspath(Path(self.model).resolve() if is_folder else self.model),
            "closed": self.closed,
            "names": _listed(self.names),
            **{key: str(Path(place).resolve()) for key, place in places.items() if place},
        }
        # These two mean something even when they are false.
        given = {"window": self.window, "folder_labels": self.folder_labels}
        return {key: own for key, own in made.items() if own} | {
            key: own for key, own in given.items() if own is not None
        }


def classify(
    folder: Place,
    out: Place,
    *,
    labels: Place | None = None,
    pairs: Place | None = None,
    features: str | Sequence[str] = "",
    model: Place = "",
    cores: int | None = None,
    no_folder_labels: bool = False,
    curves: bool = False,
    sort: str = "none",
    refit_vocabulary: bool = False,
    closed: bool = False,
    sorter: Place | None = None,
    names: str | Sequence[str] = (),
    window: float | None = None,
    folder_labels: bool | None = None,
) -> Result:
    """Classify a folder, and write predictions and a report to `out`.

    The arguments are the options of `cssc classify`, and `sorter` makes it `cssc apply`. The
    result's `predictions` is a DataFrame like predictions.csv. A mistake in the input raises
    `cssc.UserError`, and progress goes to the logger `cssc`.
    """
    if folder_labels and no_folder_labels:
        raise UserError("give folder_labels or no_folder_labels, not both")
    by_folder = False if no_folder_labels else folder_labels
    choices = Choices(labels, pairs, features, model, by_folder, closed, sorter, names, window)
    outputs: dict[str, Any] = {"curves": curves, "sort": sort, "refit_vocabulary": refit_vocabulary}
    with opened(Path(folder), Path(out), choices, **outputs) as dataset:
        targets.announce(dataset, needs_labels=True)
        return run_steps(dataset, usable_cores(cores))


@contextmanager
def opened(
    folder: Path, out: Path, choices: Choices, goes_on: bool = False, **settings: Any
) -> Iterator[Dataset]:
    """The folder as a data set whose cache is in `out`, which no other run uses meanwhile.

    If it `goes_on` from the last run there, that one's options stand where none are given.
    """
    try:
        _check_folders(folder, out)
        source, hidden = folder.resolve(), out.absolute() / OWN_FOLDER
        given = choices.settings() | settings
        options = (inherited_settings(out, source, given) if goes_on else {}) | given
        places = {key: options.pop(key) for key in FILE_SETTINGS if key in options}
        values = with_defaults(options | {"predictions": "always"}, "options") | places
        name = source.name.encode(errors="replace").decode() or "items"
        dataset = Dataset.configured(name, source, values, hidden / "features", hidden.parent)
        mark_as_own(out)
        with locked(hidden):
            upgrade_owner(out)
            for place in (source, out, *(Path(inner) for inner, _, _ in os.walk(hidden))):
                sweep(place)
            yield with_corrections(dataset)
    except OSError as error:
        raise UserError(one_line(error)) from error


def run_steps(dataset: Dataset, cores: int) -> Result:
    """Those that are due."""
    files, inputs = dataset.files, _inputs(dataset)
    is_current = fingerprints.is_saved(files.last_run, digest(inputs, _outputs(dataset)))
    if not is_current:
        make_features(dataset, cores)
        _make_results(dataset, cores)
        waiting = has_stand_in(targets.result_files(dataset))
        settled = not waiting and not targets.has_files_to_retry(dataset)
        fingerprints.save(files.last_run, digest(inputs, _outputs(dataset)) if settled else "")
    result = Result.load(files.result)
    if is_current:  # Otherwise the solve has said this.
        targets.warn_of_remarks(dataset, result.remarks)
    if dataset.sort != "none":
        sorted_tree(dataset, files.result, files.listing)
    return result


def usable_cores(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise UserError(f"cores must be at least 1, not {asked}")
    return int(min(asked or cpu_count(), cpu_count()))


def make_features(dataset: Dataset, cores: int) -> None:
    plan_features(dataset, cores)
    finish_features(dataset, cores)


def plan_features(dataset: Dataset, cores: int) -> None:
    files = dataset.files
    dataset.make_results_folder()
    manifest(dataset, files.manifest, files.plan, files.shards, cores, cores)


def finish_features(dataset: Dataset, cores: int) -> None:
    files = dataset.files
    failures = {shard.name: files.failures(shard.name) for shard in Plan.load(files.plan).shards}
    # Each thread only waits for its shard's own process.
    Parallel(cores, backend="threading")(
        delayed(extract)(dataset, shard, files.plan, files.shards, path)
        for shard, path in failures.items()
    )
    outputs = files.matrix, files.listing, files.space, files.retry, files.skipped
    feature_matrix(dataset, files.manifest, files.plan, list(failures.values()), *outputs)


def _make_results(dataset: Dataset, cores: int) -> None:
    # A run with nothing to do needs neither OpenCV nor the solver.
    from cssc.pipeline.steps.copies import find_copies
    from cssc.pipeline.steps.solve import solve

    files, figures = dataset.files, targets.curve_figures(dataset)
    result, listing, space, copies = files.result, files.listing, files.space, files.copies
    for path in (scores := targets.name_scores(dataset)):
        match_names(dataset, files.matrix, listing, path, cores)
    outputs = result, files.probabilities, files.sorter
    solve(dataset, files.matrix, listing, space, scores, *outputs, cores)
    find_copies(dataset, listing, copies)
    predictions(dataset, result, listing, copies, files.predictions_csv, files.predictions_xlsx)
    findings(dataset, result, listing, copies, *files.findings)
    if dataset.window_seconds:
        events(dataset, result, listing, files.events)
    if figures:
        _make_curves(dataset, cores)
    html_report(dataset, result, listing, space, copies, figures, files.report)
    withdraw_others(files.results, targets.result_files(dataset))


def _make_curves(dataset: Dataset, cores: int) -> None:
    from cssc.pipeline.steps.figures import curves, samples
    from cssc.pipeline.steps.trials import trials

    files, methods = dataset.files, list(dataset.methods)
    scores, kept_out = list(map(files.scores, methods)), list(map(files.kept_out_scores, methods))
    inputs = files.matrix, files.listing, files.plan, files.space
    with parallel_config("loky", inner_max_num_threads=1), threadpool_limits(1):
        Parallel(cores)(
            delayed(trials)(dataset, method, *inputs, *outputs)
            for method, *outputs in zip(methods, scores, kept_out, strict=True)
        )
    tables = files.accuracy, files.accuracy_kept_out, files.means
    figures = files.labels_figure, files.pairs_figure, files.kept_out_figure
    curves(dataset, scores, kept_out, *tables, *figures)
    if files.samples[0] in targets.result_files(dataset):
        samples(dataset, files.listing, files.samples)


def _inputs(dataset: Dataset) -> str:
    return digest(
        fingerprints.of_folder(dataset.items),
        fingerprints.of_features(dataset),
        fingerprints.of_solve(dataset),
        fingerprints.of_report(dataset),
    )


def _outputs(dataset: Dataset) -> list[str]:
    made = [dataset.files.listing, dataset.files.result, *targets.result_files(dataset)]
    made += targets.subtitles(dataset)
    return [file_digest(path) for path in (*made, dataset.destination / VERDICTS)]


def _listed(names: str | Sequence[str]) -> list[str]:
    return [n.strip() for n in (names.split(",") if isinstance(names, str) else names) if n.strip()]


def _check_folders(folder: Path, out: Path) -> None:
    if not folder.exists():
        raise UserError(f"{folder} does not exist")
    source, results = folder.resolve(), out.resolve()
    if results.is_file():
        raise UserError(f"--out {out} is a file: name a folder")
    # An output folder is never read as input, so whatever it held would silently drop out.
    unmarked = results.is_relative_to(source) and out.exists() and not (out / OWN_FOLDER).exists()
    same = results == source or source.is_relative_to(results / OWN_FOLDER)
    if same or (unmarked and any(item.usable for item in list_folder(out))):
        raise UserError(f"--out {out} holds your own files: name a new folder")
