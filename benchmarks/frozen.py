"""What it costs that a sorter judges each picture alone, against sorting both folders together."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.preprocessing import normalize

from benchmarks import everyday_cases as cases
from benchmarks.everyday_cases import Folder
from benchmarks.measure import results_table, verdict
from cssc import BeliefCSSC
from cssc.features.focus import class_tokens
from cssc.features.space import FeatureSpace
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask

SEED, N_TRIALS, MOST_LOST = 33, 20, 0.03
FIRST_FOLDERS = HALF, NO_STRANGERS, LABELS_ALONE = "half", "half, no strangers", "the labels alone"
CASES = [
    (cases.NINE_ANIMALS, HALF),
    (cases.GROCERIES, HALF),
    (cases.CALTECH, HALF),
    *((folder, first) for folder in cases.GROUPS for first in (HALF, NO_STRANGERS)),
    *((folder, LABELS_ALONE) for folder in (cases.NINE_ANIMALS, cases.GROCERIES, cases.ANIMALS_5)),
]


def draws(folder: Folder, first: str, data: Path) -> Iterator[tuple[Array, Indices, Indices, Mask]]:
    """The rows of both folders, their truth and labels, and which are the first folder's."""
    dataset, keys = cases.dataset(folder.source, data), folder.items(data).keys
    tokens = class_tokens(keys, FeatureSpace.load(dataset.work.space), dataset.cache)
    raw, classes = np.array([tokens[key] for key in keys]), folder.rows(data)[1]
    for number in range(N_TRIALS):
        truth, labels, _ = folder.trial(classes, 100 * SEED + number)
        is_new = (np.random.default_rng([SEED, number]).random(len(raw)) < 0.5) & (labels < 0)
        may_teach = {HALF: ~is_new, NO_STRANGERS: truth != UNLABELLED, LABELS_ALONE: labels >= 0}
        is_first = ~is_new & may_teach[first]
        # A sorter keeps the centre of its own folder.
        X, kept = normalize(raw - raw[is_first].mean(axis=0)), is_first | is_new
        yield X[kept], truth[kept], labels[kept], is_first[kept]


def accuracies(folder: Folder, first: str, data: Path) -> Array:
    """On the second folder: sorted together with the first, and by its sorter."""
    found = []
    for X, truth, labels, is_first in draws(folder, first, data):
        together = BeliefCSSC(True).fit(X, labels).transduction_[~is_first]
        frozen = BeliefCSSC(True).fit(X[is_first], labels[is_first]).predict(X[~is_first])
        found.append([np.mean(predicted == truth[~is_first]) for predicted in (together, frozen)])
    return np.asarray(np.mean(found, axis=0))


def run(data: Path) -> str:
    for source in {folder.source for folder, _ in CASES}:
        cases.extract(source, data)
    found = Parallel(-1, batch_size=1)(delayed(accuracies)(*case, data) for case in CASES)
    rows = [
        [
            folder.name,
            first,
            f"{a:.3f}",
            f"{b:.3f}",
            f"{100 * (a - b):.1f}",
            verdict(a - b < MOST_LOST),
        ]
        for (folder, first), (a, b) in zip(CASES, found, strict=True)
    ]
    header = ["Photos", "The first folder", "Together", "By the sorter", "Points lost", ""]
    return results_table(header, rows)
