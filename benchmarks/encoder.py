"""The default encoder beside a plain float32 loop: time, memory and accuracy."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks import everyday_cases as cases
from benchmarks.measure import Measured, command, results_table, verdict
from cssc import BeliefCSSC
from cssc.encoders.dinov2_onnx import graph_file
from cssc.encoders.hub import DINOV2, DINOV2_BASE
from cssc.features.planning import Plan
from cssc.support.arrays import Array

_ROOT = Path(__file__).parent.parent
_N_TRIALS = 20


def plain_loop(folder: Path, vectors: Path, precision: str) -> Measured:
    return command(_ROOT, "benchmarks.plain_dinov2", folder, vectors, DINOV2_BASE.model, precision)


def speeds(folder: Path, scratch: Path) -> list[list[object]]:
    """Ours is the whole command, to the report. The loops only encode."""
    ours = command(scratch, "cssc", "classify", folder, "--out", "out")
    rows: list[list[object]] = [["`cssc classify` on the nine animals, cold", ours, "", ""]]
    for precision, least in (("float32", 4), ("bfloat16", 1)):
        plain = plain_loop(folder, scratch / f"{precision}.npz", precision)
        ratio = plain.seconds / ours.seconds
        measured = f"{plain}; ours is {ratio:.1f}x as fast"
        rows.append(
            [f"The plain loop in {precision}", measured, f"{least}x", verdict(ratio >= least)]
        )
    return rows


def accuracy(folder: cases.Folder, data: Path, vectors: Path) -> list[object]:
    """Also with half of the rows from each, as in a folder of which a GPU has seen a part."""
    classes = folder.rows(data)[1]
    dataset, stored = cases.dataset(folder.source, data), dict(np.load(vectors))
    row_of = {str(name): row for row, name in enumerate(stored["files"])}
    items = folder.items(data)
    plain = stored["vectors"][[row_of[item.id] for item in items]]
    packs = dataset.cache.vectors(Plan.load(dataset.work.plan).space, "dinov2")
    cached = dict(packs.read({item.key for item in items}))
    ours = np.array([np.frombuffer(cached[item.key], "<f4") for item in items])
    mixed = np.where(np.random.default_rng(0).random((len(ours), 1)) < 0.5, ours, plain)

    def score(X: Array) -> float:
        X = X - X.mean(axis=0)
        X /= np.linalg.norm(X, axis=1, keepdims=True)
        trials = [folder.trial(classes, number) for number in range(_N_TRIALS)]
        model = BeliefCSSC().fit(X, trials[0][1])
        return float(
            np.mean(
                [(model.refit(y).transduction_ == truth)[y < 0].mean() for truth, y, _ in trials]
            )
        )

    scores = list(map(score, (ours, plain, mixed)))
    measured = "{:.3f}; float32 {:.3f}; half of each {:.3f}".format(*scores)
    measured += f"; mean cosine {np.vecdot(ours, plain).mean():.3f}"
    met = min(scores[0], scores[2]) >= scores[1] - 0.01
    return [f"Accuracy, {folder.name}", measured, "within 1 point", verdict(met)]


def run(data: Path) -> str:
    for model in (DINOV2, DINOV2_BASE):
        graph_file(model)
    cases.extract(cases.ANIMALS, data)
    with tempfile.TemporaryDirectory() as scratch:
        rows = speeds(data / "caltech256", Path(scratch))
        rows.append(accuracy(cases.NINE_ANIMALS, data, Path(scratch, "float32.npz")))
    return results_table(["Work", "Measured", "Target", ""], rows)
