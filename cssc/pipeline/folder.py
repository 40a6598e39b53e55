"""The driver for one folder: the steps in order, in this process."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from cssc.datasets.feature_table import find_table
from cssc.datasets.items import list_folder
from cssc.datasets.ownership import upgrade_owner
from cssc.delivery import has_stand_in, withdraw_others
from cssc.errors import UserError, one_line
from cssc.features.planning import Plan
from cssc.features.space import default_descriptor
from cssc.files import OWN_FOLDER, digest, file_digest
from cssc.lock import lock_folder
from cssc.pipeline import fingerprints, targets
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.settings import with_defaults
from cssc.pipeline.steps.features import extract, feature_matrix, manifest
from cssc.pipeline.steps.results import html_report, predictions, sorted_tree
from cssc.reports.result import Result

Place: TypeAlias = str | os.PathLike[str]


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
) -> Result:
    """Classify a folder, and write predictions and a report to `out`.

    The arguments are the options of `cssc classify`. The result's `predictions` is a DataFrame
    like predictions.csv. A mistake in the input raises `cssc.UserError`, and progress goes to the
    logger `cssc`.
    """
    settings = {
        "curves": curves,
        "sort": sort,
        "refit_vocabulary": refit_vocabulary,
        "closed": closed,
    }
    chosen = labels, pairs, features, model, no_folder_labels
    with opened(Path(folder), Path(out), *chosen, settings) as dataset:
        files, n_cores = dataset.files, usable_cores(cores)
        targets.announce(dataset, needs_labels=True)
        inputs, last_run = _inputs(dataset), files.last_run
        if not fingerprints.is_saved(last_run, digest(inputs, _outputs(dataset))):
            make_features(dataset, n_cores)
            _make_results(dataset, n_cores)
            waiting = has_stand_in(targets.result_files(dataset))
            settled = not waiting and not targets.has_files_to_retry(dataset)
            fingerprints.save(last_run, digest(inputs, _outputs(dataset)) if settled else "")
        else:
            targets.warn_of_remarks(dataset, Result.load(files.result).remarks)
        if dataset.sort != "none":
            sorted_tree(dataset, files.result, files.listing)
        return Result.load(files.result)


@contextmanager
def opened(
    folder: Path,
    out: Path,
    labels: Place | None,
    pairs: Place | None,
    features: str | Sequence[str],
    model: Place,
    no_folder_labels: bool,
    settings: Mapping[str, Any],
) -> Iterator[Dataset]:
    """The folder as a data set whose cache is in `out`, which no other run uses meanwhile."""
    try:
        _check_folders(folder, out)
        options = {
            **settings,
            "descriptors": _descriptors(folder, features, model),
            "model": Path(model).resolve() if model and Path(model).is_dir() else os.fspath(model),
            "folder_labels": not no_folder_labels,
            "predictions": "always",
        }
        values = with_defaults(options, "options")
        places = {"labels_file": labels, "pairs_file": pairs}
        values |= {key: str(Path(place).resolve()) for key, place in places.items() if place}
        source, hidden = folder.resolve(), out.absolute() / OWN_FOLDER
        name = source.name.encode(errors="replace").decode() or "items"
        dataset = Dataset.configured(name, source, values, hidden / "features", hidden.parent)
        lock = lock_folder(hidden)
        try:
            upgrade_owner(out)
            yield dataset
        finally:
            lock.release()
    except OSError as error:
        raise UserError(one_line(error)) from error


def usable_cores(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise UserError(f"cores must be at least 1, not {asked}")
    return int(min(asked or cpu_count(), cpu_count()))


def make_features(dataset: Dataset, cores: int) -> None:
    files = dataset.files
    manifest(dataset, files.manifest, files.plan, files.shards, cores, cores)
    failures = {shard.name: files.failures(shard.name) for shard in Plan.load(files.plan).shards}
    # Each thread only waits for its shard's own process.
    Parallel(cores, backend="threading")(
        delayed(extract)(dataset, shard, files.plan, files.shards, path)
        for shard, path in failures.items()
    )
    outputs = files.matrix, files.listing, files.retry, files.skipped
    feature_matrix(dataset, files.manifest, files.plan, list(failures.values()), *outputs)


def _make_results(dataset: Dataset, cores: int) -> None:
    from cssc.pipeline.steps.solve import solve  # A run with nothing to do needs no solver.

    files, figures = dataset.files, targets.curve_figures(dataset)
    solve(dataset, files.matrix, files.listing, files.result, cores)
    predictions(files.result, files.predictions_csv, files.predictions_xlsx)
    if figures:
        _make_curves(dataset, cores)
    html_report(dataset, files.result, files.listing, files.plan, figures, files.report)
    withdraw_others(files.results, targets.result_files(dataset))


def _make_curves(dataset: Dataset, cores: int) -> None:
    from cssc.pipeline.steps.figures import curves, samples
    from cssc.pipeline.steps.trials import trials

    files, methods = dataset.files, list(dataset.methods)
    scores, kept_out = list(map(files.scores, methods)), list(map(files.kept_out_scores, methods))
    with parallel_config("loky", inner_max_num_threads=1), threadpool_limits(1):
        Parallel(cores)(
            delayed(trials)(dataset, method, files.matrix, files.listing, files.plan, *outputs)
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
        fingerprints.of_presentation(dataset),
    )


def _outputs(dataset: Dataset) -> list[str]:
    made = [dataset.files.listing, dataset.files.result, *targets.result_files(dataset)]
    return [file_digest(path) for path in made]


def _descriptors(folder: Path, features: str | Sequence[str], model: Place) -> list[str]:
    if features:
        names = [
            n.strip() for n in (features.split(",") if isinstance(features, str) else features)
        ]
        return [name.lower() if name.isalnum() else name for name in names if name] or ["auto"]
    if find_table(folder, has_media=True):
        return ["auto"]
    return ["dinov2" if model else default_descriptor()]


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
