"""Goldberg et al.'s experiment: error against the number of cannot-links."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from cssc.experiments.methods import title_of
from cssc.experiments.published import PUBLISHED_USPS_ERRORS
from cssc.experiments.studies import STUDIES
from cssc.files import write_text
from cssc.reports.curves import plot_means
from cssc.reports.markdown import markdown_table
from cssc.reports.style import line_styles, save

_ERRORS = {
    "accuracy": "Overall",
    "accuracy_paired": "In-sample",
    "accuracy_unpaired": "Out-of-sample",
}
_NOTE = (
    "Error in per cent: overall / in-sample (unlabelled items in a cannot-link) / out-of-sample. "
    "Means over the splits of 50 labels that come with the data. With ten classes the SVM is the "
    "sum-to-zero one, and our USPS (uspst) may be another part of it than the poster's. "
    "The politics.com data is not available, so that experiment is not repeated."
)


def report_goldberg(trials: pd.DataFrame, missing: Mapping[str, str], folder: Path) -> None:
    errors = trials.assign(
        **{column: 100 * (1 - trials[column].astype(float)) for column in _ERRORS}
    )
    _draw(errors, folder / "error_vs_cannot_links.png")
    sections = [_NOTE]
    for name, setting in STUDIES["goldberg"].tables.items():
        body = (
            f"Missing: {missing[name]}"
            if name in missing
            else _table(errors[errors["dataset"] == name], name)
        )
        sections += [f"## {setting.title}", body]
    write_text(folder / "errors.md", "\n\n".join(sections) + "\n")


def _table(errors: pd.DataFrame, name: str) -> str:
    methods = list(errors["method"].unique())
    means = errors.groupby(["pairs", "method"])[list(_ERRORS)].mean()
    published = PUBLISHED_USPS_ERRORS if name == "uspst" else {}
    rows = []
    for n_pairs in errors["pairs"].unique():
        cells = [means.loc[n_pairs, method] for method in methods]
        cells += [published[n_pairs]] if published else []
        rows.append(
            [n_pairs, *(" / ".join(f"{v:.1f}" for v in cell).replace("nan", "-") for cell in cells)]
        )
    return markdown_table(
        ["Cannot-links", *map(title_of, methods), *["SVM, published"] * bool(published)], rows
    )


def _draw(errors: pd.DataFrame, output: Path) -> None:
    tables, styles = STUDIES["goldberg"].tables, line_styles(errors["method"].unique())
    figure = Figure(figsize=(9.5, 8))
    grid = figure.subplots(len(tables), len(_ERRORS), sharey="row")
    legend: dict[Any, Any] = {}
    for (name, setting), panels in zip(tables.items(), grid, strict=True):
        # The counts grow by factors, so they are spaced evenly.
        own = errors[errors["dataset"] == name]
        own = own.assign(step=own["pairs"].map(setting.cannot_links.index))
        for (column, title), axes in zip(_ERRORS.items(), panels, strict=True):
            if own.empty:
                axes.text(0.5, 0.5, "The data is missing", ha="center", transform=axes.transAxes)
            else:
                plot_means(axes, own, "step", column, styles)
            axes.set_xticks(range(len(setting.cannot_links)), map(str, setting.cannot_links))
            axes.set(title=f"{setting.title}: {title.lower()}", xlabel="Cannot-links")
            legend |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
        panels[0].set(ylabel="Error, % (mean ± s.d.)", ylim=(0, None))
    figure.legend(
        list(legend.values()), list(legend), loc="outside lower center", ncols=5, handlelength=3
    )
    save(figure, output)
