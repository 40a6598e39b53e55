"""Accuracy against labels, pairs and questions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cssc.files import atomic
from cssc.reports.style import BLUE, line_styles, save

_DODGE = 0.004
"""Of the axis: error bars are moved sideways by this much, so that they do not hide each other."""


def join_trials(files: Sequence[Path], output: Path) -> pd.DataFrame:
    tables = [pd.read_csv(file, converters={"method": str}) for file in files]
    trials = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    with atomic(output) as partial:
        trials.to_csv(partial, index=False)
    return trials


def draw_curves(trials: pd.DataFrame, kept_out: pd.DataFrame, title: str, folder: Path) -> None:
    few = trials["labels"].min()
    _figure(
        trials[trials["pairs"] == 0],
        "labels",
        "accuracy",
        title,
        "Labelled items, l",
        folder / "accuracy_vs_labels.png",
    )
    # A method that ignores pairs would only add a flat line.
    with_pairs = trials["method"].isin(kept_out["method"]) | kept_out.empty
    pairs_label = f"Random pairs, q (with l = {few} labels)"
    at_few = trials[with_pairs & (trials["labels"] == few)]
    _figure(at_few, "pairs", "accuracy", title, pairs_label, folder / "accuracy_vs_pairs.png")
    subtitle = f"{title}\nOn a fifth of the items, kept out of all pairs"
    _figure(
        kept_out,
        "pairs",
        "accuracy_unpaired",
        subtitle,
        pairs_label,
        folder / "accuracy_kept_out.png",
    )


def draw_questions(table: Path, title: str, output: Path) -> None:
    trials = pd.read_csv(table)
    styles = {
        "chosen": {"color": BLUE, "marker": "o", "lw": 2, "label": "Chosen questions"},
        "random": {"color": "#555555", "marker": "s", "ls": "--", "ms": 4, "label": "Random pairs"},
    }
    label = "Questions answered (from one label a class)"
    _figure(
        trials.assign(method=trials["choice"]), "pairs", "accuracy", title, label, output, styles
    )


def plot_means(
    axes: Axes, trials: pd.DataFrame, x: str, y: str, styles: dict[str, dict[str, Any]]
) -> None:
    """A line a method, best first, with bars of one standard deviation over the trials."""
    summary = trials.dropna(subset=y).groupby(["method", x])[y].agg(["mean", "std"]).fillna(0)
    order = (
        summary["mean"].groupby("method").mean().sort_values(ascending=False, kind="stable").index
    )
    for rank, method in enumerate(order):
        points, style = summary.loc[method], styles[method]
        shifted = points.index + _DODGE * (trials[x].max() - trials[x].min()) * (
            rank - (len(order) - 1) / 2
        )
        axes.errorbar(
            shifted,
            points["mean"],
            points["std"],
            fmt="none",
            color=style["color"],
            lw=0.8,
            alpha=0.5,
        )
        axes.plot(shifted, points["mean"], **style)
    axes.set_xticks(np.unique(trials[x]))


def _figure(
    trials: pd.DataFrame,
    x: str,
    y: str,
    title: str,
    x_label: str,
    output: Path,
    styles: dict[str, dict[str, Any]] | None = None,
) -> None:
    figure = Figure(figsize=(6.4, 4.4 if trials["method"].nunique() > 6 else 3.7))
    axes = figure.subplots()
    axes.set(
        title=title,
        xlabel=x_label,
        ylabel=f"Accuracy (mean ± s.d., {trials['trial'].nunique()} trials)",
    )
    if trials[y].notna().any():
        plot_means(axes, trials, x, y, styles or line_styles(trials["method"].unique()))
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=2.6)
    else:
        axes.text(0.5, 0.5, "None of the methods uses pairs", ha="center", transform=axes.transAxes)
    save(figure, output)
