import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import dataset_at
from matplotlib import font_manager
from PIL import Image

from cssc.research.curve_files import CurveFiles
from cssc.research.curves import against_pairs, mean_tables
from cssc.research.figures import questions_curve
from cssc.research.papers.figure2 import SIZE, draw_figure2
from cssc.research.samples import SampleSheet
from cssc.research.style import drawing


def trials(methods=("belief",), pairs=(0, 10)):
    rows = [
        (method, 4, n_pairs, trial, 0.5 + 0.2 * trial)
        for method, n_pairs, trial in itertools.product(methods, pairs, range(2))
    ]
    return pd.DataFrame(rows, columns=["method", "labels", "pairs", "trial", "accuracy"])


@pytest.mark.parametrize("grid", [(0, 10, 100, 1000), (0, 1000, 2000), range(0, 40_000, 1000)])
def test_ticks_never_touch(grid):
    with drawing([], (6.4, 3.7)) as figure:
        against_pairs(axes := figure.subplots(), trials(pairs=grid))
        figure.draw_without_rendering()
        boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
    assert len(boxes) >= min(len(grid), 5)
    assert all(left.x1 < right.x0 for left, right in itertools.pairwise(boxes))


def test_the_table_of_means():
    csv, markdown, latex = mean_tables(trials(["my_own"]))
    assert csv.splitlines()[:2] == [
        "method,labels,pairs,mean,std,trials",
        "my_own,4,0,0.6,0.1414,2",
    ]
    assert "| Method | l=4 | l=4, q=10 |" in markdown
    assert r"my\_own & 0.600 $\pm$ 0.141 & 0.600 $\pm$ 0.141 \\" in latex


def test_figure_2_has_the_papers_methods_and_ours():
    sheet = SampleSheet(Image.new("RGB", (9, 9)), ["057.dolphin-101"])
    with drawing([], SIZE) as figure:
        draw_figure2(figure, trials(["belief", "cssc", "hf", "e2cp", "poisson"]), sheet, "")
    assert [axes.get_title()[:3] for axes in figure.axes] == ["(a)", "(b)", "(c)"]
    assert {text.get_text() for text in figure.legends[0].texts} == {"BeliefCSSC", "CSSC", "HF"}


def test_the_size_is_configured_and_other_scripts_are_not_boxes(tmp_path):
    fonts = [path for path in font_manager.findSystemFonts() if "emoji" not in path.lower()]
    if not any(font_manager.get_font(path).get_char_index(ord("猫")) for path in fonts):
        pytest.skip("the system has no font for Chinese")
    dataset = dataset_at(tmp_path, tmp_path, title="猫 and dog", figure_size=[4, 3])
    files = CurveFiles.of(dataset)
    for folder in (dataset.work.folder, dataset.figures):
        folder.mkdir(parents=True)
    for scores in (files.question_scores, files.timed_scores):
        trials().assign(choice="chosen", seconds=1.5).to_csv(scores)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        questions_curve(dataset)
    assert np.asarray(Image.open(files.questions_figure[0])).shape[:2] == (600, 800)
