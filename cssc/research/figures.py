"""The steps that draw a data set's figures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from cssc.catalog.table import Catalog
from cssc.measures.tallies import Confusion
from cssc.research.confusion_figure import draw_confusion
from cssc.research.curve_files import CONFUSION_COLUMNS, CurveFiles, methods
from cssc.research.curves import (
    against_labels,
    against_pairs,
    against_questions,
    against_seconds,
    join_trials,
    mean_tables,
)
from cssc.research.experiments.methods import title_of
from cssc.research.papers import figure2 as paper
from cssc.research.samples import N_COLUMNS, SampleSheet, sample_sheet
from cssc.research.style import drawing
from cssc.run.dataset import Dataset
from cssc.support.delivery import deliver
from cssc.support.files import csv_text, read_columns


def curves(dataset: Dataset) -> None:
    files, names = CurveFiles.of(dataset), list(methods(dataset))
    trials, unpaired = (
        join_trials([*map(f, names)]) for f in (files.scores, files.kept_out_scores)
    )
    deliver(files.accuracy, trials.to_csv(index=False))
    deliver(files.accuracy_kept_out, unpaired.to_csv(index=False))
    for path, text in zip(files.means, mean_tables(trials), strict=True):
        deliver(path, text)
    with _chart(dataset, files.labels_figure) as axes:
        against_labels(axes, trials)
    with _chart(dataset, files.pairs_figure) as axes:
        # A method that ignores pairs would only add a flat line.
        against_pairs(axes, trials[trials["method"].isin(unpaired["method"]) | unpaired.empty])
    with _chart(dataset, files.kept_out_figure) as axes:
        axes.set_title(f"{dataset.title}\nOn a fifth of the items, kept out of all pairs")
        against_pairs(axes, unpaired, "accuracy_unpaired")
    _confusion(dataset, files, names)


def _confusion(dataset: Dataset, files: CurveFiles, names: list[str]) -> None:
    """The picture is of the first method, with the fewest labels and no pairs."""
    cells = [
        row for name in names for row in read_columns(files.confusions(name), CONFUSION_COLUMNS)
    ]
    deliver(files.confusion, csv_text(CONFUSION_COLUMNS, cells))
    method, n_labels, _ = first = cells[0][:3] if cells else (names[0], "0", "0")
    confusion = Confusion({(row[3], row[4]): int(row[5]) for row in cells if row[:3] == first})
    title = f"{dataset.title}\n{title_of(method)} with {n_labels} labels, summed over the trials"
    draw_confusion(
        files.confusion_figure, confusion, sorted({true for true, _ in confusion}), title
    )


def questions_curve(dataset: Dataset) -> None:
    files = CurveFiles.of(dataset)
    deliver(files.accuracy_questions, files.question_scores.read_bytes())
    deliver(files.accuracy_seconds, files.timed_scores.read_bytes())
    with _chart(dataset, files.questions_figure) as axes:
        against_questions(axes, pd.read_csv(files.question_scores))
    with _chart(dataset, files.seconds_figure) as axes:
        against_seconds(axes, pd.read_csv(files.timed_scores))


def samples(dataset: Dataset) -> None:
    sheet, n_classes = _sheet(dataset, N_COLUMNS)
    shown = len(sheet.classes)
    size = dataset.options.figure_size or (
        7.2,
        0.5 + 6.2 * sheet.picture.height / sheet.picture.width,
    )
    with drawing(CurveFiles.of(dataset).samples, size) as canvas:
        axes = canvas.subplots()
        sheet.draw(axes)
        cut = f" ({shown} of {n_classes} classes)" if shown < n_classes else ""
        axes.set_title(dataset.title + cut)


def figure2(dataset: Dataset) -> None:
    files, sheet = CurveFiles.of(dataset), _sheet(dataset, paper.N_SAMPLES)[0]
    trials = join_trials(list(map(files.scores, methods(dataset))))
    with drawing(files.figure2, dataset.options.figure_size or paper.SIZE) as canvas:
        paper.draw_figure2(canvas, trials, sheet, dataset.title)


@contextmanager
def _chart(dataset: Dataset, files: list[Path]) -> Iterator[Axes]:
    with drawing(files, dataset.options.figure_size or (6.4, 3.7)) as canvas:
        axes = canvas.subplots()
        axes.set_title(dataset.title)
        yield axes
        if n_lines := len(axes.get_legend_handles_labels()[0]):
            axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=2.6)
        if n_lines > 6 and not dataset.options.figure_size:
            canvas.set_figheight(4.4)


def _sheet(dataset: Dataset, n_columns: int) -> tuple[SampleSheet, int]:
    """With the number of classes."""
    listed = Catalog.load(dataset.work.catalog)
    evidence = dataset.answer_book(listed).evidence()
    labels = {listed.ids[row]: name for row, name in evidence.names.items()}
    sheet = sample_sheet(listed.usable(), labels, dataset.source, n_columns)
    return sheet, len(evidence.class_counts)
