"""The steps that turn a result into the user's files."""

import platform
from importlib.metadata import version
from pathlib import Path

from cssc import __version__
from cssc.datasets.items import read_manifest
from cssc.delivery import deliver, withdraw_others
from cssc.descriptors import Descriptor
from cssc.features.planning import Plan
from cssc.features.space import FeatureSpace
from cssc.files import csv_text
from cssc.pipeline.dataset import Dataset
from cssc.progress import log
from cssc.reports.report import render_report
from cssc.reports.result import COLUMNS, Result
from cssc.reports.sorted_tree import sort_items
from cssc.reports.workbook import workbook

_PACKAGES = ("snakemake", "numpy", "scipy", "scikit-learn", "pillow", "av")


def predictions(result: Path, csv: Path, xlsx: Path) -> None:
    rows = Result.load(result).rows()
    deliver(csv, csv_text(COLUMNS, rows))
    deliver(xlsx, workbook(rows))


def sorted_tree(dataset: Dataset, result: Path, listing: Path) -> None:
    if items := [item for item in read_manifest(listing) if item.usable and item.key]:
        copies, tree = dataset.sort == "copies", dataset.sorted_tree
        sort_items(Result.load(result), items, dataset.source, tree, copies, dataset.doubt_below)
    else:
        log.warning("%s is a feature table, so there are no files to sort", dataset.name)


def html_report(
    dataset: Dataset, result: Path, listing: Path, plan: Path, figures: list[Path], page: Path
) -> None:
    items = read_manifest(listing)
    facts = _facts(dataset, dataset.matrix_descriptors(items), Plan.load(plan).space, bool(figures))
    shown = Result.load(result), items, dataset.cache.previews, dataset.doubt_below, figures
    deliver(page, render_report(dataset.title, *shown, facts))


def publish(dataset: Dataset, results: list[Path]) -> None:
    """Copy the results to a folder that Snakemake cannot name as an output."""
    copies = {dataset.destination / file.name: file for file in results}
    for copy, file in copies.items():
        deliver(copy, file.read_bytes())
    withdraw_others(dataset.destination, copies)


def _facts(
    dataset: Dataset, descriptors: list[Descriptor], space: FeatureSpace, has_curves: bool
) -> dict[str, str]:
    features = ", ".join(f"{d.name} (version {d.version})" for d in descriptors)
    facts = {
        "Data": str(dataset.source),
        "Solver": f"BeliefCSSC, {'closed' if dataset.closed else 'open'} set",
        "Features": features or "the data set's own table",
    }
    packages = list(_PACKAGES)
    if space.encoder:
        facts["Model"] = space.encoder.model
        packages += ["torch", "transformers"]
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
