"""The default encoder beside a plain float32 loop: time, memory and accuracy."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks import everyday_cases as cases
from benchmarks.decoding import CORES, through_workflow
from benchmarks.measure import Measured, command, in_turns, results_table, verdict
from cssc import BeliefCSSC
from cssc.drivers.folder import make_features
from cssc.encoders.dinov2_onnx import graph_file
from cssc.encoders.hub import DINOV2
from cssc.features.planning import Plan
from cssc.support.arrays import Array

_ROOT = Path(__file__).parent.parent
_N_TRIALS = 20


def plain_loop(folder: Path, vectors: Path) -> Measured:
    return command(_ROOT, "benchmarks.plain_dinov2", folder, vectors)


def speed(data: Path, scratch: Path) -> list[object]:
    ours, plain = in_turns(
        3,
        lambda: through_workflow(data, cases.ANIMALS, CORES),
        lambda: plain_loop(data / "caltech256", scratch / f"{cases.ANIMALS}.npz"),
    )
    ratio = plain.seconds / ours.seconds
    measured = f"{ours}; the plain loop {plain}; {ratio:.2f}x as fast"
    met = ratio >= 1.8 and ours.gigabytes <= 0.7
    return ["The animals, cold, to the feature matrix", measured, "1.8x, 0.7 GB", verdict(met)]


def twenty_photos(data: Path, scratch: Path) -> list[object]:
    for animal in sorted((data / "caltech256").glob("*/"))[:2]:
        (scratch / "twenty" / animal.name).mkdir(parents=True)
        for number, photo in enumerate(sorted(animal.glob("*.jpg"))[:10]):
            shutil.copy(photo, scratch / "twenty" / (animal.name if number < 3 else ""))

    def cold() -> Measured:
        shutil.rmtree(scratch / "out", ignore_errors=True)
        return command(scratch, "cssc", "classify", "twenty", "--out", "out")

    (measured,) = in_turns(3, cold)
    return ["`cssc classify` on 20 photos", measured, "5 s", verdict(measured.seconds <= 5)]


def accuracy(folder: cases.Folder, data: Path, vectors: Path) -> list[object]:
    """Also with half of the rows from each, as in a folder that cssc 0.1 has seen part of."""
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
    graph_file(DINOV2)
    folders = cases.NINE_ANIMALS, cases.CALTECH, cases.GROCERIES
    with tempfile.TemporaryDirectory() as name:
        rows = [speed(data, Path(name)), twenty_photos(data, Path(name))]
        vectors = [Path(name, f"{folder.source}.npz") for folder in folders]
        for folder, file in zip(folders, vectors, strict=True):
            make_features(dataset := cases.dataset(folder.source, data), CORES)
            if not file.exists():
                plain_loop(dataset.source, file)
        rows += Parallel(-1)(
            delayed(accuracy)(own, data, file) for own, file in zip(folders, vectors, strict=True)
        )
    return results_table(["Work", "Measured", "Target", ""], rows)
