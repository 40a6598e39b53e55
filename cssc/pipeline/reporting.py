"""The steps that turn a solution into the user's files."""

import platform
from importlib.metadata import version
from pathlib import Path

from cssc import __version__
from cssc.descriptors import DESCRIPTORS
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.featurising import load_items, load_plan
from cssc.progress import log
from cssc.reports.predictions import write_predictions
from cssc.reports.report import write_report
from cssc.reports.solution import Solution
from cssc.reports.sorted_tree import sort_items

_PACKAGES = ("snakemake", "numpy", "scipy", "scikit-learn", "pillow", "av")


def export_predictions(
    dataset: Dataset, solution_file: Path, csv_path: Path, xlsx_path: Path
) -> None:
    solution = Solution.load(solution_file)
    if dataset.sort != "none":
        items = [item for item in load_items(dataset) if item.usable and item.key]
        if items:
            tree = dataset.destination / "sorted"
            sort_items(
                solution, items, dataset.source, tree, dataset.sort == "copies", dataset.doubt_below
            )
        else:
            log.warning("%s is a feature table, so there are no files to sort", dataset.name)
    write_predictions(solution, csv_path, xlsx_path)


def make_report(
    dataset: Dataset, solution_file: Path, curve_files: list[Path], output: Path
) -> None:
    items, recipe = load_items(dataset), load_plan(dataset).recipe
    descriptors = [DESCRIPTORS[name] for name in dataset.descriptors_for(items)]
    uses_model = any(descriptor.uses_model for descriptor in descriptors)
    packages = [*_PACKAGES, *("torch", "transformers") * uses_model]
    curves = f"{', '.join(dataset.methods)}; {dataset.trials} trials, seed {dataset.seed}"
    facts = {
        "Data": str(dataset.source),
        "Solver": "BeliefCSSC",
        "Features": ", ".join(f"{d.name} (version {d.version})" for d in descriptors)
        or "the data set's own table",
        "Model": dataset.model * uses_model,
        "Vocabularies": ", ".join(recipe.settings[d.name] for d in descriptors if d.words),
        "Labels": ", ".join(
            f"{key}: {value}"
            for key, value in vars(dataset.selection).items()
            if value != () and value != ""
        ),
        "Curves": f"{curves}, K = {dataset.n_neighbors}, σ = {dataset.sigma or 'from the data'}"
        * bool(curve_files),
        "Versions": ", ".join(
            [
                f"cssc {__version__}",
                f"Python {platform.python_version()}",
                *(f"{name} {version(name)}" for name in packages),
            ]
        ),
    }
    figures = [file for file in curve_files if file.match("accuracy*.png")]
    stated = {name: value for name, value in facts.items() if value}
    write_report(
        output,
        dataset.title,
        Solution.load(solution_file),
        items,
        recipe.previews,
        dataset.doubt_below,
        figures,
        stated,
    )
