"""Sets and ways of teaching for the study of special cases, with a seed that chose no default."""

import csv
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from sklearn.datasets import make_moons

from benchmarks import everyday_cases
from benchmarks.data import load
from benchmarks.video_sets import extracted
from cssc import BeliefCSSC
from cssc.research.experiments.person import Person
from cssc.research.experiments.splits import Trial
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import UNLABELLED, Array, Indices

SEED, N_TRIALS = 2201, 20
N_BATCHES, BATCH, SECONDS = 4, 10, 180
SLIP_RATE = 0.02
"""Of tiles. Without it, all trials that start from no labels would be the same."""
_FOLDERS = {
    "animals": everyday_cases.NINE_ANIMALS,
    "groceries": everyday_cases.GROCERIES,
    "caltech-100": everyday_cases.CALTECH,
}
_WINDOWS = {"room": 1.0, "surveillance windows": 0.5}
_SMALLEST_CLASS = 4


@dataclass(frozen=True)
class HeldOutRows:
    X: Array
    classes: Indices
    blocks: list[int] | None = None
    links: Indices = field(default_factory=lambda: np.empty((0, 2), np.intp))
    """Between rows that follow each other in one recording."""


@dataclass(frozen=True)
class Teaching:
    per_class: int = 3
    labels: Literal["even", "random", "runs"] = "even"
    """Random labels are as many, but follow the classes' sizes. Runs bring the soft links."""
    then: Literal["nothing", "pairs", "questions", "groups"] = "nothing"
    open_set: bool = False
    strangers: bool = False
    """Whether only half of the classes are named."""
    blocks: bool = False


def taught(name: str, teaching: Teaching, tuning: Tuning, data: Path) -> Array:
    """A row a trial: accuracy, the miss of the expected error, and the estimate of wrong pairs."""
    rows = _rows(name, data)
    model = BeliefCSSC(teaching.open_set, rows.blocks if teaching.blocks else None)
    model.tuning, results = tuning, []
    for number in range(N_TRIALS):
        trial = Trial(rows.classes, SEED, number)
        person = _first_labels(rows, teaching, trial)
        hidden = person.labels == UNLABELLED
        if not number:
            links = rows.links if teaching.labels == "runs" else None
            model.fit(rows.X, person.labels, soft_link=links)
        _answer(person, model, teaching, trial)
        wrong = person.teach(model).transduction_ != person.classes
        miss = abs(wrong[hidden].mean() - model.expected_error_)
        results.append((1 - wrong[hidden].mean(), miss, model.pair_error_rate_))
    return np.array(results)


def _first_labels(rows: HeldOutRows, teaching: Teaching, trial: Trial) -> Person:
    n_classes = rows.classes.max() + 1
    numbers = np.arange(n_classes)
    if teaching.strangers:
        numbers = np.random.default_rng([SEED, trial.number]).permutation(n_classes)
        numbers[numbers >= (n_classes + 1) // 2] = UNLABELLED
    truth, labels = numbers[rows.classes], np.full(len(rows.classes), UNLABELLED)
    if teaching.labels == "runs":
        starts = np.diff(rows.classes, prepend=-1) != 0
        starts[np.setdiff1d(np.arange(len(starts)), rows.links[:, 1])] = True
        runs = Trial(rows.classes[starts], SEED, trial.number)
        given: Indices = np.flatnonzero(
            np.isin(np.cumsum(starts) - 1, runs.labelled_per_class(teaching.per_class))
        )
    elif teaching.labels == "random":
        given = trial.labelled(teaching.per_class * n_classes)
    else:
        given = trial.labelled_per_class(teaching.per_class)
    labels[given] = truth[given]
    return Person(truth, labels, SLIP_RATE, np.random.default_rng([SEED, trial.number]))


def _answer(person: Person, model: BeliefCSSC, teaching: Teaching, trial: Trial) -> None:
    if teaching.then == "pairs":
        split = trial.split(trial.labelled(0), trial.pairs(len(trial.classes)))
        person.must_link, person.cannot_link = split.must_link.tolist(), split.cannot_link.tolist()
    elif teaching.then == "questions":
        for _ in range(N_BATCHES):
            person.answer(person.teach(model).suggest_pairs(BATCH))
    elif teaching.then == "groups":
        list(person.check_groups(model, [SECONDS]))


@cache
def _rows(name: str, data: Path) -> HeldOutRows:
    if name in _FOLDERS:
        return HeldOutRows(*_FOLDERS[name].rows(data))
    if name in ("usps", "uspst", "wine", "digits"):
        X, classes = load(name, data)
        return HeldOutRows(X, np.unique(classes, return_inverse=True)[1])
    if name == "moons":
        return HeldOutRows(*make_moons(4000, noise=0.05, random_state=SEED))
    if name == "bursts":  # Every fifth photo of the animals, 25 times: each is an island.
        animals, rng = _rows("animals", data), np.random.default_rng(SEED)
        repeated = np.arange(len(animals.X))[::5].repeat(25)
        noise = 0.05 * animals.X.std() * rng.normal(size=animals.X[repeated].shape)
        return HeldOutRows(animals.X[repeated] + noise, animals.classes[repeated])
    return _everyday(name, data.parent / "everyday" / name.split()[0])


def _everyday(name: str, folder: Path) -> HeldOutRows:
    """Without the items that have no class, several, or one too rare to teach and test."""
    motion = ["stip", "mosift", "flow"] if name in _WINDOWS else []
    items, X, space = extracted(folder, _WINDOWS.get(name, 0), ["dinov2", *motion])
    names = [item.label for item in items]
    if (table := folder.with_suffix(".csv")).exists():
        with table.open(encoding="utf-8", newline="") as file:
            lines = list(csv.reader(file))[1:]
        names = [_name_in(lines, item.file, item.span) for item in items]
    _, classes, counts = np.unique(names, return_inverse=True, return_counts=True)
    usable = np.array([bool(name) and ";" not in name for name in names])
    kept = np.flatnonzero(usable & (counts[classes] >= _SMALLEST_CLASS))
    recordings = np.array([item.file if item.span else "" for item in items])[kept]
    linked = np.flatnonzero((np.diff(kept) == 1) & (recordings[1:] == recordings[:-1]))
    classes = np.unique(classes[kept], return_inverse=True)[1]
    return HeldOutRows(X[kept], classes, space.blocks, np.column_stack([linked, linked + 1]))


def _name_in(lines: list[list[str]], file: str, span: tuple[float, float] | None) -> str:
    """A window gets the class of its middle."""
    for path, *times, name in lines:
        if path == file and (not span or float(times[0]) <= sum(span) / 2 < float(times[1])):
            return name
    return ""
