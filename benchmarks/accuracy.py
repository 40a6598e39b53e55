"""BeliefCSSC's accuracy and calibration against its targets, with its defaults throughout."""

import io
import warnings
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from benchmarks.cases import (
    CALIBRATION,
    CALTECH_DEEP,
    GRAPHS,
    PAIR_GAINS,
    QUESTIONS,
    TARGETS,
    WITHOUT_PAIRS,
    Case,
)
from benchmarks.data import blocks_of, load
from benchmarks.measure import results_table, snakemake, verdict
from cssc.baselines import PoissonLearning
from cssc.constraints import ContradictionWarning
from cssc.research.experiments.accuracy import score
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.methods import METHODS
from cssc.research.experiments.questions import chosen_scores
from cssc.research.experiments.splits import Trial
from cssc.research.papers.presets import PAPER, PAPER_DEEP
from cssc.support.arrays import Array, Mask

N_TRIALS = 20


def calibration_error(confidence: Array, right: Mask) -> float:
    """Expected calibration error over ten bins of equal width."""
    bins = np.minimum((confidence * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def measure(case: Case, method: str, data: Path) -> Array:
    """Means over the trials: accuracy, that on the kept-out fifth, and calibration error."""
    warnings.simplefilter("ignore", ContradictionWarning)  # Some pairs are flipped on purpose.
    X, classes = load(case.data, data)
    if method == "poisson_converged":
        learner = Learner(PoissonLearning(early_stop=False), X)
    else:
        graph = GRAPHS.get(case.data, (10, 0))
        learner = Learner.of(METHODS[method], X, *graph, blocks=blocks_of(case.data, data))
    results = []
    for trial in (Trial(classes, 0, number) for number in range(N_TRIALS)):
        labelled = (
            trial.labelled(case.labels) if case.labels else trial.labelled_per_class(case.per_class)
        )
        pairs = trial.pairs(case.pairs, ~trial.kept_out() if case.kept_out else None)
        split = trial.split(labelled, pairs, case.flipped)
        predicted, hidden = learner.classify(split), split.labels < 0
        confidence = learner.estimator.label_distributions_.max(axis=1)
        error = calibration_error(confidence[hidden], (predicted == classes)[hidden])
        results.append((*score(predicted, classes, split, trial.kept_out())[:2], error))
    return np.asarray(np.array(results, float).mean(axis=0))


def measure_questions(error_rate: float, data: Path) -> dict[int, float]:
    warnings.simplefilter("ignore", ContradictionWarning)
    X, classes = load(CALTECH_DEEP, data)
    learner = Learner.of(METHODS["belief"], X, 0, 0)
    trials = [
        dict(chosen_scores(learner, Trial(classes, 0, n), (50, 100), error_rate))
        for n in range(N_TRIALS)
    ]
    return {
        count: float(np.mean([trial[count].overall or 0 for trial in trials]))
        for count in (50, 100)
    }


class Results:
    """Asked twice: first to learn which measurements the tables need, then for their values."""

    def __init__(self) -> None:
        self.values: dict[tuple[Case, str], Any] = {}

    def __call__(self, case: Case, method: str = "belief") -> Array:
        return np.asarray(self.values.setdefault((case, method), np.zeros(3)))


def run(data: Path) -> dict[str, str]:
    features = [f"features/sets/{name}/features.npy" for name in PAPER | PAPER_DEEP]
    snakemake(Path(), 8, *features, "--config", f"data_dir={data}")
    result = Results()
    # This pass only collects the cases, and would report every target as missed.
    with redirect_stderr(io.StringIO()):
        _tables(result, {0.0: {50: 0, 100: 0}, 0.05: {50: 0, 100: 0}})
    jobs = [delayed(measure_questions)(rate, data) for rate in (0.0, 0.05)]
    clean, noisy, *values = Parallel(-1, batch_size=1)(
        jobs + [delayed(measure)(*key, data) for key in result.values]
    )
    result.values = dict(zip(result.values, values, strict=True))
    return _tables(result, {0.0: clean, 0.05: noisy})


def _tables(result: Results, questions: dict[float, dict[int, float]]) -> dict[str, str]:
    def row(*cells: object) -> list[object]:
        return [f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells]

    targets = [
        row(
            case,
            result(case, "cssc")[0],
            result(case, "e2cp")[0],
            result(case)[0],
            goal,
            verdict(result(case)[0] >= goal),
        )
        for case, goal in TARGETS.items()
    ]
    rivals = ("cssc", "poisson", "poisson_converged", "logistic", "belief")
    scores = np.array([[result(case, method)[0] for method in rivals] for case in WITHOUT_PAIRS])
    close = [
        row(case, *line, verdict(line[-1] >= line.max() - 0.02))
        for case, line in zip(WITHOUT_PAIRS, scores, strict=True)
    ]
    close.append(
        row(
            "Mean (must be the best)",
            *scores.mean(axis=0),
            verdict(scores.mean(axis=0).argmax() == 4),
        )
    )
    calibration = [
        row(case, result(case)[2], verdict(result(case)[2] <= 0.08)) for case in CALIBRATION
    ]
    gains = []
    for name, n_labels in PAIR_GAINS:
        curve = np.array(
            [result(Case(name, n_labels, pairs=q, kept_out=True)) for q in (0, 30, 300, 3000)]
        )
        cells = (f"{overall:.3f} / {kept_out:.3f}" for overall, kept_out, _ in curve)
        gains.append(
            row(f"{name}, l={n_labels}", *cells, verdict((np.diff(curve[:, 0]) >= 0).all()))
        )
    at_random = result(Case(CALTECH_DEEP, per_class=1, pairs=300))[0]
    asked = [
        row(
            f"{count} chosen, {rate:.0%} wrong",
            questions[rate][count],
            goal,
            verdict(questions[rate][count] >= goal),
        )
        for (count, rate), goal in QUESTIONS.items()
    ]
    asked.append(
        row(
            "300 random pairs",
            at_random,
            "at most the 50 chosen",
            verdict(at_random <= questions[0][50]),
        )
    )
    sections = {
        "accuracy": (["Case", "CSSC", "E2CP", "BeliefCSSC", "Target", ""], targets),
        "without pairs": (
            [
                "Case",
                "CSSC",
                "Poisson",
                "Poisson, converged",
                "Logistic",
                "BeliefCSSC",
                "Within .02 of the best",
            ],
            close,
        ),
        "calibration": (["Case", "Expected calibration error", "At most .08"], calibration),
        "what pairs add": (
            ["Case", "q=0", "q=30", "q=300", "q=3000", "Never lower"],
            gains,
        ),
        "questions": (
            ["Answers", "Accuracy", "Target", ""],
            asked,
        ),
    }
    return {mark: results_table(*table) for mark, table in sections.items()}
