"""The default features on whole clips beside each of their descriptors, and what they cost."""

import tempfile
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
from benchmarks.joined import hockey_clips, write_still_hour
from benchmarks.measure import command, in_turns, isolated, results_table, verdict
from benchmarks.video_sets import N_TRIALS, extracted, surveillance
from cssc import BeliefCSSC
from cssc.arrays import Array, Indices
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.splits import Trial

_LABELS = "path,start,end,label\n" + "".join(
    f"hour.mp4,{minute}:00,{minute}:06,play\nhour.mp4,{minute}:20,{minute}:40,still\n"
    for minute in range(3)
)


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
        ("surveillance, 10 a class", surveillance(data), 20, True, 0.70),
        ("HockeyFight, l=40", data / "hockeyfight", 40, False, 0.93),
    ):
        items, X, space = extracted(folder)
        classes = np.unique([item.label or item.id[:2] for item in items], return_inverse=True)[1]
        singles = np.hsplit(X, np.cumsum(space.blocks or [])[:-1])
        cases = [(BeliefCSSC(True), own) for own in (*singles, X)]
        cases += [
            (BeliefCSSC(is_open, space.blocks, space.close_up), X) for is_open in (True, False)
        ]
        jobs = (delayed(accuracy)(*case, classes, *labels) for case in cases)
        scores = Parallel(-1, max_nbytes=None)(jobs)
        met = scores[-2] >= max(goal, max(scores[:-3]) - 0.01)
        rows.append([title, *(f"{own:.3f}" for own in scores), goal, verdict(met)])
    header = ["Case", *space.scalings, "All alike", "By trust", "And `--closed`", "Target", ""]
    return results_table(header, rows)


def still_hour(data: Path) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "camera")).mkdir()
        write_still_hour(folder / "hour.mp4", hockey_clips(data)[0])
        floor = isolated(decode_all, decode_clip, folder)
        (folder / "labels.csv").write_text(_LABELS, encoding="utf-8")
        ours = command(Path(scratch), "cssc", "classify", folder, "--out", "out", "--window", 2)
    return [
        "An hour of 720p, a tenth of it moving, `cssc classify --window 2`",
        ours,
        f"decoding on one core: {floor.seconds:.1f} s",
        f"{ours.seconds / floor.seconds:.2f}x",
        "600 s, 1.5 GB",
        verdict(ours.seconds <= 600 and ours.gigabytes <= 1.5),
    ]


def run(data: Path) -> str:
    floor, ours = in_turns(
        3,
        lambda: isolated(decode_all, decode_clip, data / "hockeyfight"),
        lambda: through_workflow(data, "hockeyfight", CORES),
    )
    speed = ratio_row("HockeyFight, STIP and MoSIFT, by the workflow", ours, floor, "decoding", 7)
    return f"{ratio_table([speed, still_hour(data)])}\n\n{accuracy_table(data)}"
