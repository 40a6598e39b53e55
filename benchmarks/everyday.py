"""BeliefCSSC on folders like users' own: strangers, unequal classes, its doubt, and groups."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from benchmarks import everyday_cases as cases
from benchmarks import rivals
from benchmarks.everyday_cases import Folder, score
from benchmarks.measure import results_table, verdict
from cssc import BeliefCSSC
from cssc.baselines import Logistic
from cssc.research.experiments.person import PAIR_SECONDS, Person
from cssc.support.arrays import UNLABELLED, Array, Indices

N_TRIALS = 20
N_LONG_TRIALS = 5
BATCH = 5
RIVALS = {
    "Distance": [partial(rivals.distance, mean_share=share) for share in (0, 0.5, 1)],
    "OSLO": [
        partial(rivals.oslo, n_steps=n_steps, lambda_z=lambda_z)
        for n_steps, lambda_z in product((1, 2, 5), (0.02, 0.05, 0.1))
    ],
}
THRESHOLDS = np.linspace(0, 0.9, 46)
Table = tuple[list[str], list[list[str]]]


def trials(
    folder: Folder, data: Path, count: int, open_set: bool = True
) -> Iterator[tuple[BeliefCSSC, Indices, Indices, Indices]]:
    X, classes = folder.rows(data)
    model = BeliefCSSC(open_set).fit(X, classes)
    for number in range(count):
        yield model, *folder.trial(classes, number)


def solved(folder: Folder, data: Path, open_set: bool = True, examples: bool = False) -> Array:
    """Accuracy, F1, the expected error, how far that is off in a trial, and the worst accuracy."""
    results = []
    for model, truth, labels, others in trials(folder, data, N_TRIALS, open_set):
        known = others if examples else others[:0]
        hidden = labels == UNLABELLED
        hidden[known] = False
        accuracy, f1 = score(model.refit(labels, others=known).transduction_, truth, hidden)
        expected = model.expected_error_
        results.append((accuracy, f1, expected, abs(1 - accuracy - expected)))
    return np.append(np.mean(results, axis=0), min(results)[0])


def logistic(folder: Folder, data: Path) -> Array:
    X, classes = folder.rows(data)
    splits = [folder.trial(classes, number) for number in range(N_TRIALS)]
    results = [score(Logistic().fit(X, y).transduction_, truth, y < 0) for truth, y, _ in splits]
    return np.asarray(np.mean(results, axis=0))


def rival(folder: Folder, data: Path, name: str) -> Array:
    """Scores for each of its settings and each threshold."""
    X, classes = folder.rows(data)
    total = np.zeros((len(RIVALS[name]), len(THRESHOLDS), 2))
    for number, (place, method) in product(range(N_TRIALS), enumerate(RIVALS[name])):
        truth, labels, _ = folder.trial(classes, number)
        predicted, scores = method(X, labels)
        total[place] += [
            score(np.where(scores > threshold, predicted, UNLABELLED), truth, labels < 0)
            for threshold in THRESHOLDS
        ]
    return total / N_TRIALS


def groups(folder: Folder, data: Path, slip_rate: float) -> Array:
    """Scores over all items after 60 and 180 s."""
    results = []
    for number, (model, truth, labels, _) in enumerate(trials(folder, data, N_TRIALS)):
        person = Person(truth, labels, slip_rate, np.random.default_rng(number))
        timed = person.check_groups(model, (60, 180))
        results.append([score(found, truth, np.full(len(truth), True)) for _, found in timed])
    return np.asarray(np.mean(results, axis=0))


def from_nothing(folder: Folder, data: Path) -> tuple[int, float]:
    model, truth, labels, _ = next(trials(folder, data, 1))
    person = Person(truth, np.full_like(labels, UNLABELLED))
    ((_, predicted),) = person.check_groups(model, [300])
    return len(set(predicted) - {UNLABELLED}), float(np.mean(predicted == truth))


def questions(folder: Folder, data: Path) -> list[float]:
    """Mean accuracy after 180 s; in all trials, the highest error rate and the worst fall."""
    curves, rates = [], []
    for model, truth, labels, _ in trials(folder, data, N_LONG_TRIALS):
        person, curve = Person(truth, labels), []
        for _ in range(int(180 / PAIR_SECONDS) // BATCH + 1):
            curve.append(np.mean(person.teach(model).transduction_ == truth))
            rates.append(model.pair_error_rate_)
            person.answer(model.suggest_pairs(BATCH))
        curves.append(curve)
    falls = np.maximum.accumulate(curves, axis=1) - curves
    return [float(np.mean(curves, axis=0)[-1]), max(rates), float(falls.max())]


def run(data: Path) -> dict[str, str]:
    for source in (cases.ANIMALS, *cases.EVERYDAY):
        cases.extract(source, data)

    def each(
        measure: Callable[..., Any], folders: Iterable[Folder], *rest: Any
    ) -> dict[Folder, Any]:
        folders = list(folders)
        results = Parallel(-1, batch_size=1)(
            delayed(measure)(folder, data, *rest) for folder in folders
        )
        return dict(zip(folders, results, strict=True))

    compared = [*cases.WITH_STRANGERS, *cases.WITHOUT_STRANGERS]
    ours, asked = (
        each(measure, [*compared, cases.SURVEILLANCE]) for measure in (solved, questions)
    )
    closed = each(solved, [*cases.WITHOUT_STRANGERS, cases.SURVEILLANCE], False)
    theirs = {name: _at_best_setting(each(rival, compared, name)) for name in RIVALS}
    clean, slipping = (each(groups, cases.GROUPS, rate) for rate in (0, 0.02))
    sections = {
        "strangers": _strangers(ours, each(solved, cases.WITH_STRANGERS, True, True), theirs),
        "no strangers": _no_strangers(
            ours, closed, each(logistic, cases.WITHOUT_STRANGERS), theirs
        ),
        "expected error": _honesty(ours, closed),
        "groups": _groups(clean, slipping, asked, from_nothing(cases.NINE_ANIMALS, data)),
        "correct answers": _questions(asked),
    }
    return {mark: results_table(*table) for mark, table in sections.items()}


def _at_best_setting(scores: dict[Folder, Array]) -> dict[Folder, Array]:
    """The one setting and threshold that, knowing the truth, do best with strangers."""
    merit = sum(scores[folder].sum(axis=2) for folder in cases.WITH_STRANGERS)
    best = np.unravel_index(np.argmax(merit), np.shape(merit))
    return {folder: table[best] for folder, table in scores.items()}


def _both(scores: Any) -> str:
    return f"{scores[0]:.3f} / {scores[1]:.3f}"


def _strangers(ours: Any, with_examples: Any, theirs: Any) -> Table:
    rows = []
    for folder, goal in cases.WITH_STRANGERS.items():
        alone, helped = ours[folder][:2], with_examples[folder][:2]
        shown = [*(by_folder[folder] for by_folder in theirs.values()), alone, helped, goal]
        met = (alone >= goal).all() and (helped >= alone).all()
        rows.append([folder.name, *map(_both, shown), f"{ours[folder][-1]:.3f}", verdict(met)])
    header = ["Case", *theirs, "BeliefCSSC", "With five `other`", "Floor", "Worst draw", ""]
    return header, rows


def _no_strangers(ours: Any, closed: Any, baseline: Any, theirs: Any) -> Table:
    rows, costs = [], []
    for folder in cases.WITHOUT_STRANGERS:
        costs.append(closed[folder][0] - ours[folder][0])
        goal = cases.OVER_LOGISTIC.get(folder, 0)
        met = costs[-1] <= 0.03 and closed[folder][0] - baseline[folder][0] >= goal
        shown = [
            f"{by_folder[folder][0]:.3f}"
            for by_folder in (*theirs.values(), baseline, closed, ours)
        ]
        target = f"; closed {goal} above Logistic" if goal else ""
        rows.append([folder.name, *shown, f"{costs[-1]:.3f}", f"0.03{target}", verdict(met)])
    rows.append(
        ["Mean", *[""] * 5, f"{np.mean(costs):.3f}", "0.01", verdict(np.mean(costs) <= 0.01)]
    )
    return ["Case", *theirs, "Logistic", "Closed", "Open", "Cost of open", "Target", ""], rows


def _honesty(ours: Any, closed: Any) -> Table:
    rows = []
    for folder, figures in ours.items():
        modes = [figures, closed[folder]] if folder in closed else [figures]
        cells = [f"{mode[2]:.3f} / {1 - mode[0]:.3f} / {mode[3]:.3f}" for mode in modes]
        met = all(mode[3] <= 0.08 for mode in modes)
        rows.append([folder.name, *[*cells, ""][:2], verdict(met)])
    return [
        "Case",
        "Open: expected / real / mean gap in a trial",
        "Closed",
        "Gap at most .08",
    ], rows


def _groups(clean: Any, slipping: Any, asked: Any, unlabelled: tuple[int, float]) -> Table:
    rows = []
    for folder, goal in cases.GROUPS.items():
        (early, late), slipped = clean[folder], slipping[folder][1]
        met = (late >= goal).all() and (late - slipped <= 0.03).all()
        shown = map(_both, (early, late, slipped, goal))
        rows.append([folder.name, f"{asked[folder][0]:.3f}", *shown, verdict(met)])
    n_found, accuracy = unlabelled
    found, met = f"{n_found} classes, {accuracy:.3f}", n_found == 9 and accuracy >= 0.96
    rows.append(["animals, 300 s from no labels", "", "", found, "", "9, 0.96", verdict(met)])
    return ["Case", "Questions, 180 s", "60 s", "180 s", "2% of ticks wrong", "Target", ""], rows


def _questions(asked: Any) -> Table:
    rows = [
        [folder.name, f"{rate:.3f}", f"{fall:.3f}", verdict(rate <= 0.05 and fall <= 0.03)]
        for folder, (_, rate, fall) in asked.items()
    ]
    return [
        "Case",
        "Highest estimate of wrong pairs",
        "Worst fall in accuracy",
        ".05 and .03",
    ], rows
