"""The step that classifies a data set with BeliefCSSC."""

import warnings
from pathlib import Path

from threadpoolctl import threadpool_limits

from cssc.constraints import ContradictionWarning, describe_chain
from cssc.datasets.encoding import encode
from cssc.datasets.ownership import answered_items, claim
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.resources import solver_threads
from cssc.pipeline.steps.features import load_rows
from cssc.progress import log
from cssc.reports.result import Result
from cssc.solvers.belief import BeliefCSSC


def solve(dataset: Dataset, matrix: Path, listing: Path, result: Path, threads: int) -> None:
    items, features = load_rows(matrix, listing)
    answers, paths = dataset.read_answers(items), [item.path for item in items if item.usable]
    dataset.require_two_classes(answers)
    folder = dataset.answers_folder
    claim(folder, dataset.source, answered_items(folder, dataset.source, items))
    classes, labels, pairs = encode(answers, paths)
    with (
        threadpool_limits(min(threads, solver_threads(len(paths)))),
        warnings.catch_warnings(action="ignore", category=ContradictionWarning),  # Named below.
    ):
        model = BeliefCSSC().fit(features, labels, pairs.must_link, pairs.cannot_link)
    found = Result.of_model(model, paths, classes, labels, pairs)
    found.save(result)
    for chain in found.contradictions[:3]:
        names = [paths[row] for row in chain]
        log.warning("%s: contradiction: %s", dataset.name, describe_chain(names))
    log.info(
        "%s: %d items classified, %d of them doubtful",
        *(dataset.name, len(paths) - len(answers.labels), len(found.doubtful(dataset.doubt_below))),
    )
