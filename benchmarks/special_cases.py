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
from cssc.arrays import Array
from cssc.constraints import ContradictionWarning
from cssc.reports.tables import markdown_table
from cssc.solvers.tuning import Tuning

PAGE = "belief.md"
Settings = list[tuple[str, Teaching]]


@dataclass(frozen=True)
class Case:
    title: str
    without: dict[str, Any]
    """The tuned values that take it out."""
    settings: Settings
    """Those in which it acts."""


def _on(sets: tuple[str, ...], *teachings: Teaching) -> Settings:
    return list(product(sets, teachings))


SETS = ("solar", "tiles", "ranch", "forest", "scenes", "room", "animals")
OPEN, STRANGERS = Teaching(open_set=True), Teaching(open_set=True, strangers=True)
LONE = _on(SETS, Teaching(1))
PAIRS = _on(SETS, Teaching(then="pairs"))
QUESTIONS = _on(SETS, replace(STRANGERS, then="questions"))
GROUPS = _on(SETS, replace(STRANGERS, then="groups"))
EITHER = _on(SETS, OPEN, STRANGERS)
MANY = _on(("groceries", "caltech-100"), Teaching())
LINKS = _on(
    ("room", "ranch", "surveillance windows"), Teaching(3, "runs", open_set=True, blocks=True)
)
VIDEO = ("room", "surveillance")
CASES = [
    Case("One label a class: weaker regressions", {"lone_label_regressions": 1}, LONE),
    Case(
        "One label a class: fade", {"lone_label_fade": 1}, _on(SETS, Teaching(1, then="questions"))
    ),
    Case("Many small classes: the likeness counts", {"small_class_likeness": 0}, MANY),
    Case("Many small classes: no self-training", {"small_class_fade": 0}, MANY),
    Case(
        "Class sizes from the labels",
        {"size_concentrations": (1e4,)},
        _on((*SETS, "usps"), Teaching(5, "random")),
    ),
    Case("The far diffusion", {"far_share": 0}, _on((*SETS, "uspst", "moons"), Teaching(1))),
    Case(
        "A near island is reached", {"island_gap": 0}, _on(("bursts", "ranch", "room"), Teaching())
    ),
    Case(
        "Short walk in a tiny folder",
        {"walk_rows_a_neighbor": 1},
        _on(("forest",), OPEN, STRANGERS),
    ),
    Case("More rounds for random pairs", {"rounds_with_loose_pairs": 6}, PAIRS),
    Case("Later trust is cut", {"optimism": 1}, PAIRS),
    Case("Random pairs revise the trust", {"revision_pairs": 1e9}, PAIRS),
    Case("A must-linked group gets one class", {"clean_error_rate": 0}, PAIRS),
    Case(
        "Pairs of strangers are no check",
        {"member": 2},
        _on(SETS, replace(STRANGERS, then="pairs")),
    ),
    Case("A chosen answer outweighs the features", {"careless_error_rate": 1e-9}, QUESTIONS),
    Case("A chosen answer is no check", {"settled": 0}, QUESTIONS),
    Case("The likeness learns from pairs", {"learns_from_pairs": False}, QUESTIONS),
    Case("Questions explore", {"exploration": 0}, QUESTIONS),
    Case("Questions prefer doubtful neighbours", {"doubtful_neighbours": 0}, QUESTIONS),
    Case("Chosen labels tell of strangers", {"chosen_label_weight": 0}, GROUPS),
    Case("Many labels cap the threshold", {"highest_threshold": (1, 1)}, GROUPS),
    Case(
        "Under three examples: likeness lifted",
        {"few_examples_lift": 0},
        _on(SETS, replace(OPEN, per_class=1), replace(STRANGERS, per_class=1)),
    ),
    Case("A label's own likeness is lifted", {"left_out_lift": 0}, EITHER),
    Case("Strangers need familiar members", {"familiar_members": 0}, EITHER),
    Case("Weak features are not strangers", {"weak_features": 0}, EITHER),
    Case(
        "Instability raises the doubt", {"instability": 0}, _on((*SETS, "surveillance"), Teaching())
    ),
    Case(
        "Narrow descriptors count less",
        {"block_width_power": 0},
        _on(VIDEO, Teaching(10, blocks=True)),
    ),
    Case(
        "Chosen pairs weigh less for descriptors",
        {"block_chosen_pair": 1},
        _on(VIDEO, Teaching(then="questions", blocks=True)),
    ),
    Case("Links: a run is one label", {"run_alike": 2}, LINKS),
    Case("Links: twins hear only the labels", {"twins": 1e-9}, LINKS),
    Case("Links: they vote", {"link_vote": 0}, LINKS),
    Case("Links: weak at a cut", {"link_cut_quantile": 0}, LINKS),
    Case("Links: weak at a span's end", {"link_borders": False}, LINKS),
    Case("Links: some features mislead", {"link_misleading": 1e-9}, LINKS),
    Case("Links: alike rows share evidence", {"link_shared_evidence": 0}, LINKS),
]


@cache
def _by_default(name: str, teaching: Teaching, data: Path) -> Array:
    return taught(name, teaching, Tuning(), data)


def earnings(case: Case, data: Path) -> list[str]:
    """In points, with standard errors over the trials."""
    tuning = replace(Tuning(), **case.without)
    differences = [_by_default(*own, data) - taught(*own, tuning, data) for own in case.settings]
    gains = np.array(differences) * [100, -100]
    by_trial, by_setting = gains.mean(axis=0), gains.mean(axis=1)[:, 0]
    means = (f"{own.mean():+.1f} ± {sem(own):.1f}" for own in by_trial.T)
    extremes = (
        f"{by_setting[place]:+.1f} {case.settings[place][0]}"
        for place in (by_setting.argmax(), by_setting.argmin())
    )
    row = [case.title, *means, *extremes]
    print(*row, sep=" | ", file=sys.stderr)
    return row


def run(data: Path) -> str:
    warnings.simplefilter("ignore", ContradictionWarning)
    header = ["Special case", "Accuracy", "Expected error", "Best accuracy", "Worst accuracy"]
    return markdown_table(header, [earnings(case, data) for case in CASES])
