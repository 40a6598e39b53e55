"""Accuracy against labels, pairs and questions: the panels, and the table of their means."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cssc.research.experiments.methods import title_of
from cssc.research.style import BLUE, line_styles
from cssc.research.tables import latex_table, markdown_table
from cssc.support.files import csv_text

Styles = dict[str, dict[str, Any]]

_DODGE = 0.004
"""Of the axis: error bars are moved sideways by this much, so that they do not hide each other."""
_NARROWEST_GAP = 0.08
"""Of the axis: with less between two ticks, their numbers would touch."""
_MAX_TICKS = 10
_QUESTION_STYLES: Styles = {
    "groups": {"color": "#D55E00", "marker": "D", "lw": 2, "ms": 5, "label": "Groups"},
    "chosen": {"color": BLUE, "marker": "o", "lw": 2, "label": "Chosen questions"},
    "random": {"color": "#555555", "marker": "s", "ls": "--", "ms": 4, "label": "Random pairs"},
}


def join_trials(files: Sequence[Path]) -> pd.DataFrame:
    tables = [pd.read_csv(file, converters={"method": str}) for file in files]
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def against_labels(axes: Axes, trials: pd.DataFrame) -> None:
    _panel(axes, trials[trials["pairs"] == 0], "labels", "accuracy", "Labelled items, l")


def against_pairs(axes: Axes, trials: pd.DataFrame, y: str = "accuracy") -> None:
    with_pairs = trials[trials["pairs"] > 0]
    n_labels = (with_pairs if len(with_pairs) else trials)["labels"].min()
    x_label = f"Random pairs, q (with l = {n_labels} labels)" if len(trials) else "Random pairs, q"
    _panel(axes, trials[trials["labels"] == n_labels], "pairs", y, x_label)


def against_questions(axes: Axes, trials: pd.DataFrame) -> None:
    x_label = "Questions answered (from one label a class)"
    by_choice = trials.assign(method=trials["choice"])
    _panel(axes, by_choice, "pairs", "accuracy", x_label, _QUESTION_STYLES)


def against_seconds(axes: Axes, trials: pd.DataFrame) -> None:
    x_label = "Seconds of a simulated person's time (from one label a class)"
    by_choice = trials.assign(method=trials["choice"])
    _panel(axes, by_choice, "seconds", "accuracy", x_label, _QUESTION_STYLES)


def mean_tables(trials: pd.DataFrame) -> tuple[str, str, str]:
    """Each method's mean and deviation at each l and q, as CSV, Markdown and LaTeX."""
    groups = trials.groupby(["method", "labels", "pairs"], sort=False)["accuracy"]
    means = groups.agg(["mean", "std", "count"]).fillna(0)
    records = [(*key, round(m, 4), round(s, 4), n) for key, m, s, n in means.itertuples()]
    cells = {key: f"{mean:.3f} ± {std:.3f}" for key, mean, std, _ in means.itertuples()}
    points = sorted({(n_pairs, n_labels) for _, n_labels, n_pairs in cells})
    header = ["Method", *(f"l={n}, q={q}" if q else f"l={n}" for q, n in points)]
    rows = [
        [title_of(method), *(cells[method, n, q] for q, n in points)]
        for method in trials["method"].unique()
    ]
    note = f"Accuracy, mean ± standard deviation over {trials['trial'].nunique()} trials."
    return (
        csv_text(("method", "labels", "pairs", "mean", "std", "trials"), records),
        f"{markdown_table(header, rows)}\n\n{note}\n",
        latex_table(header, rows),
    )


def plot_means(axes: Axes, trials: pd.DataFrame, x: str, y: str, styles: Styles) -> None:
    """A line a method, best first, with bars of one standard deviation over the trials.

    The points of a grid that is too uneven for its ticks are spaced evenly.
    """
    grid = np.unique(trials[x])
    crowded = len(grid) > 2 and np.diff(grid).min() < _NARROWEST_GAP * np.ptp(grid)
    ticks = np.arange(len(grid)) if crowded else grid
    summary = trials.dropna(subset=y).groupby(["method", x])[y].agg(["mean", "std"]).fillna(0)
    order = (
        summary["mean"].groupby("method").mean().sort_values(ascending=False, kind="stable").index
    )
    for rank, method in enumerate(order):
        points, style = summary.loc[method], styles[method]
        places = ticks[np.searchsorted(grid, points.index)]
        shifted = places + _DODGE * np.ptp(ticks) * (rank - (len(order) - 1) / 2)
        bars = {"fmt": "none", "color": style["color"], "lw": 0.8, "alpha": 0.5}
        axes.errorbar(shifted, points["mean"], points["std"], **bars)
        axes.plot(shifted, points["mean"], **style)
    step = (len(grid) - 1) // _MAX_TICKS + 1
    axes.set_xticks(ticks[::step], (f"{value:.10g}" for value in grid[::step]))


def _panel(
    axes: Axes, trials: pd.DataFrame, x: str, y: str, x_label: str, styles: Styles | None = None
) -> None:
    axes.set(xlabel=x_label, ylabel=f"Accuracy (mean ± s.d., {trials['trial'].nunique()} trials)")
    if trials[y].notna().any():
        plot_means(axes, trials, x, y, styles or line_styles(trials["method"].unique()))
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))
    else:
        axes.text(0.5, 0.5, "None of the methods uses pairs", ha="center", transform=axes.transAxes)
