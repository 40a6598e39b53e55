"""Goldberg et al.'s experiment: error against the number of cannot-links."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from cssc.research.curves import plot_means
from cssc.research.experiments.methods import title_of
from cssc.research.papers.published import PUBLISHED_USPS_ERRORS
from cssc.research.papers.studies import STUDIES
from cssc.research.style import line_styles
from cssc.research.tables import markdown_table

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


def as_errors(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.assign(**{column: 100 * (1 - trials[column].astype(float)) for column in _ERRORS})


def error_tables(errors: pd.DataFrame, missing: Mapping[str, str]) -> str:
    sections = [_NOTE]
    for name, setting in STUDIES["goldberg"].tables.items():
        body = (
            f"Missing: {missing[name]}"
            if name in missing
            else _table(errors[errors["dataset"] == name], name)
        )
        sections += [f"## {setting.title}", body]
    return "\n\n".join(sections) + "\n"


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
    header = ["Cannot-links", *map(title_of, methods)]
    return markdown_table([*header, "SVM, published"] if published else header, rows)


def draw_errors(figure: Figure, errors: pd.DataFrame) -> None:
    tables, styles = STUDIES["goldberg"].tables, line_styles(errors["method"].unique())
    grid = figure.subplots(len(tables), len(_ERRORS), sharey="row")
    legend: dict[Any, Any] = {}
    for (name, setting), panels in zip(tables.items(), grid, strict=True):
        of_table = errors[errors["dataset"] == name]
        for (column, title), axes in zip(_ERRORS.items(), panels, strict=True):
            if of_table.empty:
                axes.text(0.5, 0.5, "The data is missing", ha="center", transform=axes.transAxes)
            else:
                plot_means(axes, of_table, "pairs", column, styles)
            axes.set(title=f"{setting.title}: {title.lower()}", xlabel="Cannot-links")
            legend |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
        panels[0].set(ylabel="Error, % (mean ± s.d.)", ylim=(0, None))
    figure.legend(
        list(legend.values()), list(legend), loc="outside lower center", ncols=5, handlelength=3
    )
