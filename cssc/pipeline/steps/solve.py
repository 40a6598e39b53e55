"""The step that classifies a data set with BeliefCSSC."""

from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from cssc.constraints import describe_chain
from cssc.datasets.answer_files import COLUMNS
from cssc.datasets.answers import Answers, is_other, remember
from cssc.datasets.lookup import spelt_as
from cssc.datasets.ownership import answered_files, claim
from cssc.delivery import deliver
from cssc.features.names import NameScores
from cssc.features.sorter_file import sorter_bytes
from cssc.features.space import FeatureSpace
from cssc.files import file_digest, read_json
from cssc.pipeline.classifier import Classifier
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.resources import solver_threads
from cssc.pipeline.steps.features import load_rows
from cssc.pipeline.targets import warn_of_remarks
from cssc.progress import log
from cssc.reports.findings import probabilities_csv
from cssc.reports.result import Result


def solve(
    dataset: Dataset,
    matrix: Path,
    listing: Path,
    space: Path,
    scores: list[Path],
    result: Path,
    probabilities: Path,
    sorter: Path,
    threads: int,
) -> None:
    """`scores` has one file if there are names."""
    items, features = load_rows(matrix, listing)
    usable = [item for item in items if item.usable]
    follower = dataset.follow(items)
    # Before the reading, so that an answer that comes meanwhile is never taken for included.
    files = (file for name in COLUMNS for file in dataset.answer_files(name))
    made_from = {str(file.absolute()): file_digest(file) for file in files}
    answers = dataset.read_answers(follower)
    dataset.require_classes(answers, len(usable))
    folder = dataset.answers_folder
    claim(folder, dataset.source, answered_files(folder, follower))
    named = NameScores(**read_json(scores[0])) if scores else None
    fitted = FeatureSpace.load(space)
    classifier = Classifier(usable, features, fitted.blocks, dataset.taught, dataset.closed, named)
    with threadpool_limits(min(threads, solver_threads(len(usable)))):
        found = replace(classifier.solve(answers), made_from=made_from)
    found.save(result)
    remember(answers, follower, found.labels())
    deliver(probabilities, probabilities_csv(found.paths, *classifier.probabilities(found)))
    words = {name: dataset.cache.vocabulary(own) for name, own in fitted.vocabularies.items()}
    taught = replace(classifier.sorter(answers, fitted, words), window=dataset.window_seconds)
    deliver(sorter, sorter_bytes(taught))
    _summarise(dataset, answers, found)


def _summarise(dataset: Dataset, answers: Answers, result: Result) -> None:
    warn_of_remarks(dataset, answers.remarks)
    if answers.overruled:
        message = "%s: %d pairs are not used, since labels were changed against them"
        log.info(message, dataset.name, len(answers.overruled))
    if unmatched := sorted(set(spelt_as(result.classes, dataset.names)) - set(result.classes)):
        log.warning("%s: nothing was found for %s", dataset.name, ", ".join(map(repr, unmatched)))
    for chain in result.contradictions[:3]:
        names = [result.paths[row] for row in chain]
        log.warning("%s: contradiction: %s", dataset.name, describe_chain(names))
    labels = [label for _, label, _, source in result.rows() if source != "given"]
    n_strangers = sum(not own or (is_other(own) and not dataset.closed) for own in labels)
    log.info(
        "%s: %d items classified, %d of them doubtful%s",
        *(dataset.name, len(labels), len(result.doubtful(dataset.doubt_below))),
        f"; {n_strangers} seem to be of no named class" if n_strangers else "",
    )
