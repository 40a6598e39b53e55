"""The solvers' speed and memory at scale, graph included, beside their peers."""

import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from sklearn.semi_supervised import LabelSpreading

from benchmarks.data import clusters, fashion_features
from benchmarks.measure import Measured, isolated, results_table, timed, verdict
from cssc import CSSC, BeliefCSSC
from cssc.research.experiments.splits import Split, Trial
from cssc.support.arrays import Array, Indices

N_SPLITS = 3
FASHION_SIGMA = 3.0


def belief(X: Array, split: Split) -> Any:
    return BeliefCSSC().fit(X, split.labels, split.must_link, split.cannot_link).transduction_


def open_belief(X: Array, split: Split) -> Any:
    model = BeliefCSSC(open_set=True)
    return model.fit(X, split.labels, split.must_link, split.cannot_link).transduction_


def paper(X: Array, split: Split) -> Any:
    return CSSC(sigma=FASHION_SIGMA).fit(X, split.labels).transduction_


def poisson(X: Array, split: Split) -> Any:
    import graphlearning

    known = np.flatnonzero(split.labels >= 0)
    return graphlearning.ssl.poisson(graphlearning.weightmatrix.knn(X, 10)).fit_predict(
        known, split.labels[known]
    )


def spreading(X: Array, split: Split) -> Any:
    model = LabelSpreading("knn", n_neighbors=10, alpha=0.99, max_iter=10_000, n_jobs=-1)
    return model.fit(X, split.labels).transduction_


def fit(method: Any, file: Path, n_pairs: int = 0, number: int = 0) -> Measured:
    with np.load(file) as stored:
        X, classes = stored["X"], stored["classes"]
    trial = Trial(classes, 0, number)
    split = trial.split(trial.labelled_per_class(5), trial.pairs(n_pairs))
    few = Trial(classes[:300], 0, 0)
    method(X[:300], few.split(few.labelled_per_class(1), few.pairs(0)))  # Imports are not the work.
    return timed(lambda: float(np.mean((method(X, split) == classes)[split.labels < 0])))


def over_splits(method: Any, file: Path, n_pairs: int = 0) -> Measured:
    runs = [isolated(fit, method, file, n_pairs, number) for number in range(N_SPLITS)]
    seconds, accuracy = (
        np.median([run.seconds for run in runs]),
        np.mean([run.value for run in runs]),
    )
    return Measured(float(seconds), max(run.gigabytes for run in runs), float(accuracy))


def sparse_agreement(X: Array, classes: Indices) -> list[float]:
    """With one label a class, with five, and with five and 1000 pairs."""
    trial = Trial(classes, 0, 0)
    splits = [
        trial.split(trial.labelled_per_class(k), trial.pairs(q))
        for k, q in ((1, 0), (5, 0), (5, 1000))
    ]
    predictions = []
    for limit in (len(X), 0):
        with mock.patch("cssc.solvers.paper.DENSE_LIMIT", limit):
            model = CSSC(sigma=FASHION_SIGMA).fit(X, splits[0].labels)
        predictions.append(
            [model.refit(s.labels, s.must_link, s.cannot_link).transduction_ for s in splits]
        )
    return [float(np.mean(dense == sparse)) for dense, sparse in zip(*predictions, strict=True)]


def run(_data: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:

        def save(X: Array, classes: Indices) -> Path:
            np.savez(Path(scratch, "data.npz"), X=X, classes=classes)
            return Path(scratch, "data.npz")

        X, classes = fashion_features()
        file = save(X, classes)
        ours, with_pairs = over_splits(belief, file), over_splits(belief, file, 70_000)
        opened = over_splits(open_belief, file)
        peers = {
            "GraphLearning's Poisson": (over_splits(poisson, file), 8, 5),
            "scikit-learn's LabelSpreading": (over_splits(spreading, file), 10, 3),
        }
        published, agreement = (
            isolated(fit, paper, file),
            sparse_agreement(X[:5000], classes[:5000]),
        )
        small, small_open, large, large_open = (
            isolated(fit, method, save(*clusters(n, 10)), n // 10)
            for n in (100_000, 1_000_000)
            for method in (belief, open_belief)
        )
        many = isolated(fit, belief, save(*clusters(20_000, 256)), 20_000)

    rows = [["BeliefCSSC, Fashion-MNIST 70,000 x 64", ours, "", "", ""]]
    for name, (peer, goal, lead) in peers.items():
        speed, gain = peer.seconds / ours.seconds, 100 * (ours.value - peer.value)
        rows.append(
            [
                name,
                peer,
                f"ours {speed:.1f}x faster, {gain:+.1f} points",
                f"{goal}x, +{lead}",
                verdict(speed >= goal and gain >= lead),
            ]
        )
    slowdown, time, memory = (
        with_pairs.seconds / ours.seconds,
        large.seconds / small.seconds,
        large.gigabytes / small.gigabytes,
    )
    rows += [
        [
            "BeliefCSSC, with 70,000 pairs",
            with_pairs,
            f"{slowdown:.1f}x its time without",
            "5x",
            verdict(slowdown <= 5),
        ],
        ["Clusters, 100,000 x 64, 10,000 pairs", small, "", "", ""],
        [
            "Ten times the items and pairs",
            large,
            f"{time:.1f}x the time, {memory:.1f}x the memory",
            "15x, 11x, 4 GB",
            verdict(time <= 15 and memory <= 11 and large.gigabytes <= 4),
        ],
        *(
            [
                f"With `open_set=True`: {name}",
                measured,
                f"{measured.seconds / closed.seconds:.1f}x the closed time",
                "2x",
                verdict(measured.seconds <= 2 * closed.seconds),
            ]
            for name, measured, closed in (
                ("Fashion-MNIST", opened, ours),
                ("100,000 clusters' items", small_open, small),
                ("ten times those", large_open, large),
            )
        ),
        ["20,000 items and pairs, 256 classes", many, "", "2 GB", verdict(many.gigabytes <= 2)],
        ["CSSC, Fashion-MNIST 70,000", published, "", "4 GB", verdict(published.gigabytes <= 4)],
        [
            "CSSC, sparse against dense on 5,000: one label a class, five, five and 1000 pairs",
            ", ".join(f"{share:.2%}" for share in agreement) + " the same",
            "",
            "99%",
            verdict(min(agreement) >= 0.99),
        ],
    ]
    return results_table(["Work", "Measured", "Ratio", "Target", ""], rows)
