"""The steps that turn a result into the user's files."""

import platform
from importlib.metadata import version
from pathlib import Path

from cssc import __version__
from cssc.corrections.editions import save_edition
from cssc.corrections.finding import mark_as_taken
from cssc.datasets.items import read_manifest
from cssc.delivery import deliver, withdraw, withdraw_others
from cssc.encoders.hub import SIGLIP
from cssc.exports.verdicts import Verdicts
from cssc.features.space import FeatureSpace
from cssc.files import csv_text, read_json, write_text
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.last_run import save_last_run
from cssc.pipeline.targets import main_tables
from cssc.progress import log
from cssc.reports.events import (
    deliver_subtitles,
    events_csv,
    find_events,
    subtitle_files,
    withdraw_subtitles,
)
from cssc.reports.findings import Copies, Table, groups_table, suspects_table
from cssc.reports.measurement import classes_by_content, describe_latest, load_measurements
from cssc.reports.report import Report
from cssc.reports.result import COLUMNS, Result
from cssc.reports.sorted_tree import sort_items
from cssc.reports.workbook import workbook

_PACKAGES = ("snakemake", "numpy", "scipy", "scikit-learn", "pillow", "av")


def predictions(
    dataset: Dataset, result: Path, listing: Path, copies: Path, csv: Path, xlsx: Path
) -> None:
    """And the record against which a person's corrections to them are found."""
    found, items = Result.load(result), [item for item in read_manifest(listing) if item.usable]
    save_edition(dataset.destination, found, items, dataset.source)
    table = Table(COLUMNS, found.rows())
    deliver(csv, csv_text(*table))
    deliver(xlsx, workbook({"predictions": table} | _findings(found, copies)))
    mark_as_taken(dataset.destination)


def findings(
    dataset: Dataset,
    result: Path,
    listing: Path,
    copies: Path,
    suspects: Path,
    duplicates: Path,
    near_duplicates: Path,
) -> None:
    """Also saves the records from which later commands go on, and removes outdated events."""
    found, paths = Result.load(result), (suspects, duplicates, near_duplicates)
    for path, table in zip(paths, _findings(found, copies).values(), strict=True):
        deliver(path, csv_text(*table))
    items = [item for item in read_manifest(listing) if item.usable]
    Verdicts.of(found, items, dataset.source, dataset.doubt_below).save(dataset.destination)
    save_last_run(dataset)
    if not dataset.window_seconds:
        withdraw(dataset.files.events)
    withdraw_subtitles(dataset.destination, subtitle_files(items, dataset.destination).values())


def events(dataset: Dataset, result: Path, listing: Path, csv: Path) -> None:
    """And the subtitles, which have users' names and so cannot be a rule's outputs."""
    items = [item for item in read_manifest(listing) if item.usable]
    found = find_events(Result.load(result), items, lambda clip: dataset.lengths.of(clip)[0])
    deliver(csv, events_csv(found))
    deliver_subtitles(found, subtitle_files(items, dataset.destination), dataset.doubt_below)


def sorted_tree(dataset: Dataset, result: Path, listing: Path) -> None:
    if items := [item for item in read_manifest(listing) if item.usable and item.key]:
        if any(item.span for item in items):
            log.warning("%s: recordings are not cut, so see events.csv for them", dataset.name)
        copies, tree = dataset.sort == "copies", dataset.sorted_tree
        sort_items(Result.load(result), items, dataset.source, tree, copies, dataset.doubt_below)
    else:
        log.warning("%s is a feature table, so there are no files to sort", dataset.name)


def html_report(
    dataset: Dataset,
    result: Path,
    listing: Path,
    space: Path,
    copies: Path,
    figures: list[Path],
    page: Path,
    short_page: Path | None = None,
) -> None:
    found, items, folder = Result.load(result), read_manifest(listing), dataset.destination
    facts = _facts(dataset, FeatureSpace.load(space), found, bool(figures))
    measurements = load_measurements(dataset.answers_folder)
    classes = classes_by_content(found, [i for i in items if i.usable]) if measurements else {}
    shown = found, items, Copies(*read_json(copies)), dataset.doubt_below, facts
    report = Report(dataset.title, *shown, describe_latest(measurements, classes))
    tables = main_tables(dataset)
    deliver(page, report.whole(dataset.cache, dataset.source, folder, figures, tables))
    if short_page:
        write_text(short_page, report.short(dataset.cache, folder / page.name))


def publish(dataset: Dataset, results: list[Path]) -> None:
    """Copy the results to a folder that Snakemake cannot name as an output."""
    copies = {dataset.destination / file.name: file for file in results}
    for copy, file in copies.items():
        deliver(copy, file.read_bytes())
    withdraw_others(dataset.destination, copies)


def _findings(result: Result, copies: Path) -> dict[str, Table]:
    identical, alike = read_json(copies)
    return {
        "suspects": suspects_table(result),
        "duplicates": groups_table(identical, result),
        "near duplicates": groups_table(alike, result),
    }


def _facts(
    dataset: Dataset, space: FeatureSpace, result: Result, has_curves: bool
) -> dict[str, str]:
    features = ", ".join(f"{d.name} (version {d.version})" for d in space.descriptors.values())
    facts = {
        "Data": str(dataset.source),
        "Solver": f"BeliefCSSC, {'closed' if dataset.closed else 'open'} set",
        "Features": features or "the data set's own table",
    }
    if space.blocks:
        trust = zip(space.descriptors, result.weights, strict=True)
        facts["Trust"] = ", ".join(f"{name} {weight:.0%}" for name, weight in trust)
    if dataset.window_seconds:
        facts["Windows"] = f"{dataset.window_seconds:g} s"
    if dataset.sorter:
        facts["Sorter"] = dataset.sorter
    if dataset.names:
        facts["Names"] = f"{', '.join(dataset.names)}; matched by {SIGLIP.model}"
    packages = list(_PACKAGES)
    if space.encoder:
        facts["Model"] = f"{space.encoder.model}, revision {space.encoder.revision[:12]}"
        packages += ["onnxruntime"] if space.encoder.is_default else ["torch", "transformers"]
    if space.vocabularies:
        facts["Vocabularies"] = ", ".join(space.vocabularies.values())
    selection = vars(dataset.selection).items()
    facts["Labels"] = ", ".join(f"{key}: {own}" for key, own in selection if own not in ((), ""))
    if has_curves:
        facts["Curves"] = (
            f"{', '.join(dataset.methods)}; {dataset.trials} trials, seed {dataset.seed}, "
            f"K = {dataset.n_neighbors}, σ = {dataset.sigma or 'from the data'}"
        )
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    facts["Versions"] = f"cssc {__version__}, Python {platform.python_version()}, {versions}"
    return facts
