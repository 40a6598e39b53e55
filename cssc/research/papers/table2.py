"""Gong et al.'s Table 2, ours beside the published numbers, as CSV, Markdown and LaTeX."""

from collections.abc import Mapping, Sequence

import pandas as pd

from cssc.research.experiments.methods import title_of
from cssc.research.papers.published import PUBLISHED_TABLE2
from cssc.research.papers.studies import STUDIES
from cssc.research.tables import latex_table, markdown_table
from cssc.support.files import csv_text

_NOTE = (
    "Accuracy, mean ± standard deviation over {} trials. Iris and Wine are scikit-learn's copies, "
    "Seeds is UCI's, and USPS is that of Chapelle, Schölkopf and Zien."
)


def table2_texts(
    trials: pd.DataFrame, methods: Sequence[str], missing: Mapping[str, str]
) -> tuple[str, str, str]:
    tables = STUDIES["table2"].tables
    columns = [(name, n_labels) for name, setting in tables.items() for n_labels in setting.labels]
    groups = trials.groupby(["method", "dataset", "labels"])["accuracy"]
    ours = {
        key: (round(group.mean(), 4), round(group.std() if len(group) > 1 else 0, 4))
        for key, group in groups
    }
    records, rows = [], []
    for method in methods:
        measured = [ours.get((method, *column)) for column in columns]
        published = PUBLISHED_TABLE2.get(method, [None] * len(columns))
        for column, mine, theirs in zip(columns, measured, published, strict=True):
            records.append((*column, method, *(mine or ("", "")), *(theirs or ("", ""))))
        rows.append([title_of(method), *map(_cell, measured)])
        if method in PUBLISHED_TABLE2:
            rows.append([f"{title_of(method)}, published", *map(_cell, published)])
    header = ["Method", *(f"{tables[name].title}, l={n_labels}" for name, n_labels in columns)]
    notes = [
        _NOTE.format(trials["trial"].nunique()),
        *(f"{name} is missing: {why}" for name, why in missing.items()),
    ]
    headings = ("dataset", "labels", "method", "mean", "std", "published_mean", "published_std")
    markdown = "\n\n".join([markdown_table(header, rows), *notes]) + "\n"
    return csv_text(headings, records), markdown, latex_table(header, rows)


def _cell(value: tuple[float, float] | None) -> str:
    return f"{value[0]:.3f} ± {value[1]:.3f}" if value else "missing"
