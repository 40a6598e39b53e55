"""The step that classifies a data set with BeliefCSSC."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from cssc.constraints import ContradictionWarning, describe_chain
from cssc.datasets.answers import remember
from cssc.datasets.encoding import encode
from cssc.datasets.items import live_photos
from cssc.datasets.ownership import answered_files, claim
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.resources import solver_threads
from cssc.pipeline.steps.features import load_rows
from cssc.pipeline.targets import warn_of_remarks
from cssc.progress import log
from cssc.reports.result import Result
from cssc.solvers.belief import BeliefCSSC


def solve(dataset: Dataset, matrix: Path, listing: Path, result: Path, threads: int) -> None:
    items, features = load_rows(matrix, listing)
    usable = [item for item in items if item.usable]
    follower = dataset.follow(items)
    answers, paths = dataset.read_answers(follower), [item.path for item in usable]
    dataset.require_classes(answers, len(paths))
    folder = dataset.answers_folder
    claim(folder, dataset.source, answered_files(folder, follower))
    classes, labels, pairs = encode(answers, paths, open_set=not dataset.closed)
    with (
        threadpool_limits(min(threads, solver_threads(len(paths)))),
        warnings.catch_warnings(action="ignore", category=ContradictionWarning),  # Named below.
    ):
        model = BeliefCSSC(open_set=not dataset.closed)
        model.fit(features, labels, pairs.must_link, pairs.cannot_link, pairs.others)
    found = Result.of_model(model, paths, classes, labels, pairs).with_twins(live_photos(usable))
    replace(found, remarks=answers.remarks).save(result)
    remember(answers, follower, found.labels())
    warn_of_remarks(dataset, answers.remarks)
    if answers.overruled:
        message = "%s: %d pairs are not used, since labels were changed against them"
        log.info(message, dataset.name, len(answers.overruled))
    for chain in found.contradictions[:3]:
        names = [paths[row] for row in chain]
        log.warning("%s: contradiction: %s", dataset.name, describe_chain(names))
    n_strangers = np.count_nonzero(model.other_probability_ > 0.5) - len(pairs.others)
    log.info(
        "%s: %d items classified, %d of them doubtful%s",
        *(dataset.name, len(paths) - len(answers.labels), len(found.doubtful(dataset.doubt_below))),
        f"; {n_strangers} seem to be of no named class" if n_strangers else "",
    )
