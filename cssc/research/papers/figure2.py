"""Gong et al.'s Fig. 2 in its own layout, with their methods and BeliefCSSC."""

import pandas as pd
from matplotlib.figure import Figure

from cssc.research.curves import against_labels, against_pairs
from cssc.research.papers.studies import STUDIES
from cssc.research.samples import SampleSheet

SIZE = (11.5, 4.6)
N_SAMPLES = 5


def draw_figure2(figure: Figure, trials: pd.DataFrame, sheet: SampleSheet, title: str) -> None:
    labels, pairs, samples = figure.subplots(1, 3, width_ratios=(10, 9, 7))
    against_labels(labels, trials[trials["method"].isin(STUDIES["table2"].methods)])
    against_pairs(pairs, trials[trials["method"].isin(("cssc", "belief"))])
    # Caltech's folders are called 056.dog and 057.dolphin-101.
    names = [name.split(".")[-1].removesuffix("-101") for name in sheet.classes]
    sheet._replace(classes=names).draw(samples)
    labels.set_title("(a) CSSC and the baselines")
    pairs.set_title("(b) With extra pairs")
    samples.set_title("(c) Examples")
    figure.suptitle(title)
    handles = labels.get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=8, handlelength=3)
