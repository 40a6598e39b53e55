"""The default features on whole clips beside each of their descriptors, and what they cost."""

from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.decoding import (
    CORES,
    decode_all,
    decode_clip,
    ratio_row,
    ratio_table,
    through_workflow,
)
from benchmarks.measure import in_turns, isolated, results_table, verdict
from benchmarks.video_sets import N_TRIALS, extracted, surveillance
from cssc import BeliefCSSC
from cssc.features.space import FeatureSpace
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.splits import Trial
from cssc.support.arrays import Array, Indices

_DESCRIPTORS = ("dinov2", "stip", "mosift", "jolts")


def whole_clips(folder: Path) -> tuple[Array, Indices, FeatureSpace]:
    """A row and a class for each. Of the odd clip that is cut, the first window stands for it."""
    items, X, space = extracted(folder)
    firsts = [rows[0] for rows in items.rows_by_file()]
    names = [item.label or item.id[:2] for item in items.take(firsts)]
    return X[firsts], np.unique(names, return_inverse=True)[1], space


def accuracy(model: BeliefCSSC, X: Array, classes: Indices, n_labels: int, even: bool) -> float:
    learner, results = Learner(model, X), []
    for trial in (Trial(classes, 0, number) for number in range(N_TRIALS)):
        labelled = trial.labelled_per_class(n_labels // 2) if even else trial.labelled(n_labels)
        split = trial.split(labelled, trial.pairs(0))
        results.append(np.mean((learner.classify(split) == classes)[split.labels < 0]))
    return float(np.mean(results))


def accuracy_table(data: Path) -> str:
    rows = []
    for title, folder, *labels, goal in (
        ("surveillance, 10 a class", surveillance(data), 20, True, 0.75),
        ("HockeyFight, l=40", data / "hockeyfight", 40, False, 0.93),
    ):
        X, classes, space = whole_clips(folder)
        singles = np.hsplit(X, np.cumsum(space.blocks or [])[:-1])[: len(_DESCRIPTORS)]
        cases = [(BeliefCSSC(True), block) for block in (*singles, X)]
        cases += [
            (BeliefCSSC(is_open, space.blocks, space.close_up), X) for is_open in (True, False)
        ]
        jobs = (delayed(accuracy)(*case, classes, *labels) for case in cases)
        scores = Parallel(-1, max_nbytes=None)(jobs)
        met = scores[-2] >= max(goal, max(scores[:-3]) - 0.01)
        rows.append([title, *(f"{score:.3f}" for score in scores), goal, verdict(met)])
    header = ["Case", *_DESCRIPTORS, "All alike", "By trust", "And `--closed`", "Target", ""]
    return results_table(header, rows)


def run(data: Path) -> dict[str, str]:
    floor, ours = in_turns(
        3,
        lambda: isolated(decode_all, decode_clip, data / "hockeyfight"),
        lambda: through_workflow(data, "hockeyfight", CORES),
    )
    speed = ratio_row("HockeyFight, STIP and MoSIFT, by the workflow", ours, floor, "decoding", 7)
    return {"clips": accuracy_table(data), "speed of clips": ratio_table([speed])}
