"""Planted mistakes in fully labelled folders, beside cleanlab on the same features."""

from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks import everyday_cases as cases
from benchmarks import fixed_scenes
from benchmarks.fixed_scenes import SEED, SceneFolder
from benchmarks.measure import results_table, verdict
from cssc.support.arrays import Array, Indices

N_TRIALS, SHARE_WRONG = 3, 0.05
_SMALLEST_CLASS = 7
_STRENGTHS = (1, 10, 100)


def folders(data: Path) -> dict[str, SceneFolder]:
    found = {}
    for folder in (cases.NINE_ANIMALS, cases.CALTECH, cases.GROCERIES):
        cases.extract(folder.source, data)
        found[folder.name] = SceneFolder(*folder.rows(data))
    return found | {name: fixed_scenes.load(name, data) for name in ("ranch", "tiles")}


def planted(X: Array, truth: Indices, number: int, is_plausible: bool) -> Indices:
    """A plausible mistake is the other class whose mean is nearest; any other is uniform."""
    rng, labels, n_classes = np.random.default_rng([SEED, number]), truth.copy(), truth.max() + 1
    rows = rng.permutation(len(truth))[: round(SHARE_WRONG * len(truth))]
    means = np.array([X[truth == number].mean(axis=0) for number in range(n_classes)])
    gaps = np.linalg.norm(X[rows, None] - means, axis=2)
    gaps = gaps if is_plausible else rng.random(gaps.shape)
    gaps[np.arange(len(rows)), truth[rows]] = np.inf
    labels[rows] = gaps.argmin(axis=1)
    return labels


def by_cleanlab(X: Array, labels: Indices) -> tuple[Array, Array]:
    """Its scores and its list, from a logistic regression whose strength the labels choose."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    models = (LogisticRegression(C=strength, max_iter=300) for strength in _STRENGTHS)
    tried = (
        cross_val_predict(model, X, labels, cv=folds, method="predict_proba") for model in models
    )
    best = min(tried, key=lambda chances: log_loss(labels, chances))
    return -get_label_quality_scores(labels, best), find_label_issues(labels, best, n_jobs=1)


def scores(folder: SceneFolder, is_plausible: bool) -> Array:
    """Ours and cleanlab's: the average precision of the ranking, and the F1 of the list."""
    truth = folder.truth(folder.commonest(smallest=_SMALLEST_CLASS))
    kept = SceneFolder(
        folder.X[truth >= 0], folder.names[truth >= 0], folder.blocks, folder.close_up
    )
    truth, model, found = truth[truth >= 0], kept.model(), []
    for number in range(N_TRIALS):
        model.refit(labels := planted(kept.X, truth, number, is_plausible))
        ours = model.label_doubts_, np.isin(np.arange(len(truth)), model.suspect_labels_)
        found.append(
            [
                (average_precision_score(labels != truth, ranks), f1_score(labels != truth, listed))
                for ranks, listed in (ours, by_cleanlab(kept.X, labels))
            ]
        )
    return np.asarray(np.mean(found, axis=0))


def run(data: Path) -> str:
    each = [
        (name, folder, kind) for name, folder in folders(data).items() for kind in (False, True)
    ]
    results = Parallel(-1)(delayed(scores)(*case[1:]) for case in each)
    titles = [f"{name}, {'plausible' if kind else 'any class'}" for name, _, kind in each]
    rows = [
        [
            title,
            *(f"{value:.3f}" for value in figures.T.ravel()),
            verdict((figures[0] >= figures[1]).all()),
        ]
        for title, figures in zip(
            [*titles, "Mean"], [*results, np.mean(results, axis=0)], strict=True
        )
    ]
    header = ["Mistakes", "Ranking: ours", "cleanlab", "List: ours", "cleanlab", ""]
    return results_table(header, rows)
