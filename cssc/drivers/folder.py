"""The driver for one folder: the three stages in order, in this process."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from loky import cpu_count

from cssc import migrate
from cssc.catalog.listing import chosen_from, list_folder
from cssc.drivers.project import id_of
from cssc.drivers.result import Result
from cssc.features.cache import FeatureCache
from cssc.options import Options
from cssc.research.curve_files import CurveFiles, methods, wanted_curves, warn_of_no_curves
from cssc.run import fingerprints
from cssc.run.checks import announce, warn_of_remarks
from cssc.run.corrections import with_corrections
from cssc.run.dataset import Dataset
from cssc.run.extract import extract_all, gather, has_files_to_retry, look_closer
from cssc.run.finish import finish, is_as_written, sort
from cssc.run.last_run import inherited_options
from cssc.run.layout import Layout
from cssc.run.plan import plan
from cssc.support.errors import UserError, one_line
from cssc.support.files import OWN_FOLDER, digest, mark_as_own, version_of
from cssc.support.lock import locked
from cssc.support.partials import sweep
from cssc.verdicts.editions import latest_edition
from cssc.verdicts.predictions import Predictions

Place: TypeAlias = str | os.PathLike[str]
_UNLIKE_A_PROJECT = {"curves": False, "predictions": "always"}


def classify(
    folder: Place | Sequence[Place],
    out: Place,
    *,
    cores: int | None = None,
    no_folder_labels: bool = False,
    **options: Any,
) -> Result:
    """Classify a folder, and write predictions and a report to `out`.

    The keywords are the options of `cssc classify`, and `sorter` makes it `cssc apply`, which
    also takes a file, or a list of files and folders. The result's `predictions` is a DataFrame
    like predictions.csv, and its `features` and `items` have a row for each usable item. A mistake
    in the input raises `cssc.UserError`, and progress goes to the logger `cssc`.
    """
    places = [Path(folder)] if isinstance(folder, str | os.PathLike) else list(map(Path, folder))
    with classified(places, Path(out), cores, no_folder_labels, **options) as (dataset, found):
        return Result.of(found, dataset)


@contextmanager
def classified(
    places: Sequence[Path],
    out: Path,
    cores: int | None,
    no_folder_labels: bool | None = False,
    **options: Any,
) -> Iterator[tuple[Dataset, Predictions]]:
    """No other run changes the results during the block."""
    if no_folder_labels and options.get("folder_labels"):
        raise UserError("give folder_labels or no_folder_labels, not both")
    options |= {"folder_labels": False} if no_folder_labels else {}
    if len(places) != 1 and not (places and options.get("sorter")):
        raise UserError("give one folder. Only a sorter takes several files or folders")
    source, chosen = chosen_from(places) if options.get("sorter") else (places[0], ())
    with opened(source, out, chosen=chosen, **options) as dataset:
        announce(dataset, needs_labels=True)
        warn_of_no_curves(dataset)
        yield dataset, run(dataset, usable_cores(cores))


@contextmanager
def opened(
    folder: Path, out: Path, goes_on: bool = False, chosen: Sequence[str] = (), **keywords: Any
) -> Iterator[Dataset]:
    """The folder as a data set whose cache is in `out`, which no other run uses meanwhile.

    If it `goes_on` from the last run there, that one's options stand where none are given.
    """
    try:
        check_folders(folder, out)
        source, hidden, given = (
            folder.resolve(),
            out.absolute() / OWN_FOLDER,
            Options.of_keywords(keywords),
        )
        mark_as_own(out)
        with locked(hidden):
            migrate.results_folder(out)
            for place in (source, out, *(Path(inner) for inner, _, _ in os.walk(hidden))):
                sweep(place)
            inherited = inherited_options(out, source, given) if goes_on else {}
            options = Options.of(_UNLIKE_A_PROJECT | inherited | given.given(), "")
            name = source.name.encode(errors="replace").decode() or "items"
            cache = FeatureCache.in_results(hidden.parent)
            work, results = Layout(hidden / "features/sets" / id_of(name)), hidden.parent
            places = cache, work, results, results
            yield with_corrections(Dataset(name, source, options, *places, chosen=tuple(chosen)))
    except OSError as error:
        raise UserError(one_line(error)) from error


def run(dataset: Dataset, cores: int) -> Predictions:
    """The stages that are due."""
    work, curves = dataset.work, wanted_curves(dataset)
    of_folder = dataset.catalog.fingerprint(), fingerprints.of_features(dataset)

    def note_features() -> None:
        made = None if has_files_to_retry(dataset) else _feature_files(dataset)
        fingerprints.save(work.last_features, digest(of_folder, made))

    if not fingerprints.is_saved(work.last_features, digest(of_folder, _feature_files(dataset))):
        work.last_run.unlink(missing_ok=True)
        make_features(dataset, cores)
        note_features()
    fingerprint = digest(fingerprints.of_results(dataset), curves)
    is_current = fingerprints.is_saved(work.last_run, fingerprint) and is_as_written(dataset)
    if is_current and (edition := latest_edition(dataset.results)):
        warn_of_remarks(dataset, edition.predictions.remarks)
        sort(dataset, edition)
        return edition.predictions
    work.last_run.unlink(missing_ok=True)
    if curves:
        _draw_curves(dataset, cores, curves)
    predictions = finish(dataset, cores, curves)
    fingerprints.save(work.last_run, fingerprint)
    if dataset.options.names:  # Their pictures have joined the cache.
        note_features()
    return predictions


def make_features(dataset: Dataset, cores: int) -> None:
    plan(dataset, cores, cores)
    extract_all(dataset, cores)
    look_closer(dataset, cores)
    gather(dataset)


def usable_cores(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise UserError(f"cores must be at least 1, not {asked}")
    return int(min(asked or cpu_count(), cpu_count()))


def _feature_files(dataset: Dataset) -> list[str]:
    """Their versions, and those of the cache's folders, which change when a pack is removed."""
    return list(map(version_of, (*dataset.work.features, *sorted(dataset.cache.root.glob("*")))))


def _draw_curves(dataset: Dataset, cores: int, wanted: list[Path]) -> None:
    # Other runs need none of these, which are slow to import.
    from joblib import Parallel, delayed, parallel_config
    from threadpoolctl import threadpool_limits

    from cssc.research import figures
    from cssc.research.trials import trials

    with parallel_config("loky", inner_max_num_threads=1), threadpool_limits(1):
        Parallel(cores)(delayed(trials)(dataset.listed_anew(), name) for name in methods(dataset))
    figures.curves(dataset)
    if CurveFiles.of(dataset).samples[0] in wanted:
        figures.samples(dataset)


def check_folders(folder: Path, out: Path) -> None:
    if not folder.exists():
        raise UserError(f"{folder} does not exist")
    source, results = folder.resolve(), out.resolve()
    if results.is_file():
        raise UserError(f"--out {out} is a file: name a folder")
    # An output folder is never read as input, so whatever it held would silently drop out.
    unmarked = results.is_relative_to(source) and out.exists() and not (out / OWN_FOLDER).exists()
    same = results == source or source.is_relative_to(results / OWN_FOLDER)
    if same or (unmarked and list_folder(out).usable_rows):
        raise UserError(f"--out {out} holds your own files: name a new folder")
