"""What each special case of BeliefCSSC earns: it is taken out, and the same trials are run."""

import sys
import warnings
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import sem

from benchmarks.held_out import Teaching, taught
from cssc.constraints import ContradictionWarning
from cssc.research.tables import markdown_table
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array

ACCURACY, DOUBT, BLAME = MEASURES = ("accuracy", "expected error", "pairs blamed")
"""In the order of `taught`'s columns. For the last two, less is better."""
Settings = list[tuple[str, Teaching]]


@dataclass(frozen=True)
class SpecialCase:
    title: str
    without: dict[str, Any]
    """The tuned values that take it out."""
    settings: Settings
    """Those in which it acts."""
    measure: str = ACCURACY


def _on(sets: tuple[str, ...], *teachings: Teaching) -> Settings:
    return list(product(sets, teachings))


SETS = ("solar", "tiles", "ranch", "forest", "scenes", "room", "animals")
OPEN, STRANGERS = Teaching(open_set=True), Teaching(open_set=True, strangers=True)
PAIRS = _on(SETS, Teaching(then="pairs"))
QUESTIONS = _on(SETS, replace(STRANGERS, then="questions"))
LINKS = _on(("room", "ranch", "surveillance windows"), replace(OPEN, labels="runs", blocks=True))
CASES = [
    SpecialCase(
        "One label a class: weaker regressions",
        {"lone_label_regressions": 1},
        _on(SETS, Teaching(1)),
        DOUBT,
    ),
    SpecialCase(
        "One label a class: questions lower the trust",
        {"lone_label_fade": 1},
        _on(SETS, Teaching(1, then="questions")),
        DOUBT,
    ),
    SpecialCase(
        "Many small classes: the likeness counts",
        {"small_class_likeness": 0},
        _on(("groceries", "caltech-100"), Teaching()),
    ),
    SpecialCase(
        "Class sizes from the labels",
        {"size_concentrations": (1e4,)},
        _on((*SETS, "usps"), Teaching(5, "random")),
    ),
    SpecialCase("The far diffusion", {"far_share": 0}, _on((*SETS, "uspst", "moons"), Teaching(1))),
    SpecialCase("A near island is reached", {"island_gap": 0}, _on(("bursts",), Teaching())),
    SpecialCase(
        "A tiny folder has a narrower walk",
        {"walk_rows_a_neighbor": 1},
        _on(("forest",), OPEN, STRANGERS),
    ),
    SpecialCase("Later trust is cut", {"optimism": 1}, PAIRS, DOUBT),
    SpecialCase("Random pairs revise the trust", {"revision_pairs": 1e9}, PAIRS, DOUBT),
    SpecialCase("A must-linked group gets one class", {"clean_error_rate": 0}, PAIRS),
    SpecialCase(
        "Pairs of strangers are no check",
        {"member": 2},
        _on(SETS, replace(STRANGERS, then="pairs")),
        BLAME,
    ),
    SpecialCase("An answer about an example is firm", {"careless_error_rate": 1e-9}, QUESTIONS),
    SpecialCase("A chosen answer is no check", {"settled": 0}, QUESTIONS),
    SpecialCase("The likeness learns from pairs", {"learns_from_pairs": False}, QUESTIONS),
    SpecialCase("Questions prefer doubtful neighbours", {"doubtful_neighbours": 0}, QUESTIONS),
    SpecialCase(
        "Labels from groups limit the threshold",
        {"grouped_labels": 1e9},
        _on((*SETS, "groceries"), replace(OPEN, per_class=0, then="groups")),
    ),
    SpecialCase("A label's likeness is lifted", {"left_out_lift": 0}, _on(SETS, OPEN, STRANGERS)),
    SpecialCase(
        "Instability raises the doubt",
        {"instability": 0},
        _on((*SETS, "surveillance"), Teaching()),
        DOUBT,
    ),
    SpecialCase("Links: a run is one label", {"run_alike": 2}, LINKS),
    SpecialCase("Links: twins hear only the labels", {"twins": 1e-9}, LINKS, DOUBT),
    SpecialCase("Links: weak at a cut", {"link_cut_quantile": 0}, LINKS),
    SpecialCase("Links: they add little confidence", {"link_gains": (1, 1)}, LINKS, DOUBT),
]


@cache
def _by_default(name: str, teaching: Teaching, data: Path) -> Array:
    return taught(name, teaching, Tuning(), data)


def earnings(case: SpecialCase, data: Path) -> list[str]:
    """In points, with standard errors over the trials."""
    tuning = replace(Tuning(), **case.without)
    differences = [
        _by_default(*setting, data) - taught(*setting, tuning, data) for setting in case.settings
    ]
    gains = np.array(differences) * [100, -100, -100]
    in_measure = gains[..., MEASURES.index(case.measure)]
    by_setting = in_measure.mean(axis=1)
    extremes = (
        f"{by_setting[place]:+.1f} {case.settings[place][0]}"
        for place in (by_setting.argmax(), by_setting.argmin())
    )
    earned = f"{in_measure.mean():+.1f} ± {sem(in_measure.mean(axis=0)):.1f}"
    row = [case.title, case.measure, earned, *extremes, f"{gains[..., 0].mean():+.1f}"]
    print(*row, sep=" | ", file=sys.stderr)
    return row


def run(data: Path) -> str:
    warnings.simplefilter("ignore", ContradictionWarning)
    header = ["Special case", "Judged by", "Earns", "At best", "At worst", "In accuracy"]
    return markdown_table(header, [earnings(case, data) for case in CASES])
