"""The wait for the next group, a refit and the page's questions, beside the last release's."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import clusters
from benchmarks.measure import RELEASE, results_table, unpacked_release, verdict
from cssc.research.experiments.splits import Trial
from cssc.support.errors import UserError

PAGE = "belief.md"
ROOT = Path(__file__).resolve().parent.parent
CASES = [(100_000, 20, 40), (10_000, 300, 3)]
"""Items, classes, and labels a class."""
N_REFUSED, N_TURNS, TARGET = 200, 2, 0.25


def write_case(file: Path, n_items: int, n_classes: int, per_class: int) -> None:
    """Labels, and rows that were said not to be of some other class, as groups leave them."""
    X, classes = clusters(n_items, n_classes)
    trial = Trial(classes, 0, 0)
    labelled = trial.labelled_per_class(per_class)
    labels = trial.split(labelled, trial.pairs(0)).labels
    refused = np.flatnonzero(labels < 0)[:N_REFUSED]
    examples = labelled[(classes[refused] + 1) % n_classes * per_class]
    cannot_link = np.column_stack([refused, examples])
    np.savez(file, X=X, classes=classes, labels=labels, cannot_link=cannot_link)


def pages(root: Path, file: Path) -> Any:
    script = [sys.executable, "-P", str(ROOT / "benchmarks/one_page.py"), str(file)]
    found = json.loads(subprocess.check_output(script, env=os.environ | {"PYTHONPATH": str(root)}))
    if not Path(found["source"]).is_relative_to(root):
        raise UserError(f"cssc came from {found['source']} and not from {root}")
    return found


def run(_data: Path) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        roots, file = (unpacked_release(Path(scratch)), ROOT), Path(scratch, "case.npz")
        for n_items, n_classes, per_class in CASES:
            write_case(file, n_items, n_classes, per_class)
            turns = [[pages(root, file) for root in roots] for _ in range(N_TURNS)]
            seconds = np.median([[own["seconds"] for own in turn] for turn in turns], axis=(0, 2))
            shown = (
                f"{wall:.2f} s, accuracy {own['accuracy']:.3f}"
                for (wall, _), own in zip(seconds, turns[0], strict=True)
            )
            wall, processor = seconds[1] / seconds[0]
            title = f"{n_items:,} items, {n_classes} classes, {n_classes * per_class} labels"
            ratios = f"{wall:.2f}x", f"{processor:.2f}x"
            rows.append([title, *shown, *ratios, f"{TARGET}x", verdict(wall <= TARGET)])
    header = ["Case", RELEASE, "Now", "Time", "Processor time", "At most", ""]
    return results_table(header, rows)
