"""The steps that draw a data set's figures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from cssc.datasets.items import read_manifest
from cssc.delivery import deliver
from cssc.papers import figure2 as paper
from cssc.pipeline.dataset import Dataset
from cssc.reports.curves import (
    against_labels,
    against_pairs,
    against_questions,
    against_seconds,
    join_trials,
    mean_tables,
)
from cssc.reports.samples import N_COLUMNS, SampleSheet, sample_sheet
from cssc.reports.style import drawing


def curves(
    dataset: Dataset,
    scores: list[Path],
    kept_out: list[Path],
    accuracy: Path,
    accuracy_kept_out: Path,
    means: list[Path],
    labels_figure: list[Path],
    pairs_figure: list[Path],
    kept_out_figure: list[Path],
) -> None:
    trials, unpaired = join_trials(scores), join_trials(kept_out)
    deliver(accuracy, trials.to_csv(index=False))
    deliver(accuracy_kept_out, unpaired.to_csv(index=False))
    for path, text in zip(means, mean_tables(trials), strict=True):
        deliver(path, text)
    with _chart(dataset, labels_figure) as axes:
        against_labels(axes, trials)
    with _chart(dataset, pairs_figure) as axes:
        # A method that ignores pairs would only add a flat line.
        against_pairs(axes, trials[trials["method"].isin(unpaired["method"]) | unpaired.empty])
    with _chart(dataset, kept_out_figure) as axes:
        axes.set_title(f"{dataset.title}\nOn a fifth of the items, kept out of all pairs")
        against_pairs(axes, unpaired, "accuracy_unpaired")


def questions_curve(
    dataset: Dataset,
    scores: Path,
    timed: Path,
    accuracy: Path,
    accuracy_seconds: Path,
    figure: list[Path],
    seconds_figure: list[Path],
) -> None:
    deliver(accuracy, scores.read_bytes())
    deliver(accuracy_seconds, timed.read_bytes())
    with _chart(dataset, figure) as axes:
        against_questions(axes, pd.read_csv(scores))
    with _chart(dataset, seconds_figure) as axes:
        against_seconds(axes, pd.read_csv(timed))


def samples(dataset: Dataset, listing: Path, figure: list[Path]) -> None:
    sheet, n_classes = _sheet(dataset, listing, N_COLUMNS)
    shown = len(sheet.classes)
    size = dataset.figure_size or (7.2, 0.5 + 6.2 * sheet.picture.height / sheet.picture.width)
    with drawing(figure, size) as canvas:
        axes = canvas.subplots()
        sheet.draw(axes)
        cut = f" ({shown} of {n_classes} classes)" if shown < n_classes else ""
        axes.set_title(dataset.title + cut)


def figure2(dataset: Dataset, scores: list[Path], listing: Path, figure: list[Path]) -> None:
    sheet = _sheet(dataset, listing, paper.N_SAMPLES)[0]
    with drawing(figure, dataset.figure_size or paper.SIZE) as canvas:
        paper.draw_figure2(canvas, join_trials(scores), sheet, dataset.title)


@contextmanager
def _chart(dataset: Dataset, files: list[Path]) -> Iterator[Axes]:
    with drawing(files, dataset.figure_size or (6.4, 3.7)) as canvas:
        axes = canvas.subplots()
        axes.set_title(dataset.title)
        yield axes
        if n_lines := len(axes.get_legend_handles_labels()[0]):
            axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=2.6)
        if n_lines > 6 and not dataset.figure_size:
            canvas.set_figheight(4.4)


def _sheet(dataset: Dataset, listing: Path, n_columns: int) -> tuple[SampleSheet, int]:
    """With the number of classes."""
    items = read_manifest(listing)
    usable = [item for item in items if item.usable]
    answers = dataset.read_answers(dataset.follow(items))
    sheet = sample_sheet(usable, answers.labels, dataset.source, n_columns)
    return sheet, len(answers.class_counts)
