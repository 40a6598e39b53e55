"""The third stage: from features and evidence to the predictions, and every result file."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from threadpoolctl import threadpool_limits

from cssc.catalog.evidence import Evidence
from cssc.catalog.lookup import spelt_as
from cssc.catalog.names import is_other
from cssc.catalog.table import PHOTO, Catalog
from cssc.constraints import describe_chain
from cssc.corrections.finding import mark_as_taken
from cssc.features.matrix import Features
from cssc.outputs.given_labels import GivenLabels
from cssc.outputs.sorted_tree import SORTED, sort_items
from cssc.run.camera_notes import explain_cameras
from cssc.run.checks import warn_of_remarks
from cssc.run.classes import can_solve, class_counts, require_classes
from cssc.run.dataset import Dataset
from cssc.run.extract import gathered
from cssc.run.last_run import save_last_run
from cssc.run.roles import misnamed_role
from cssc.support.delivery import has_stand_in
from cssc.support.endings import is_raw
from cssc.support.files import file_digest, read_json, write_json
from cssc.support.progress import log
from cssc.verdicts.editions import Edition, edition_files
from cssc.verdicts.predictions import Predictions

MAX_SOLVER_THREADS = 8


def finish(
    dataset: Dataset, threads: int, curves: Sequence[Path] = (), short_report: Path | None = None
) -> Predictions:
    """`curves` are the files that were drawn for it, which go with the results."""
    # A run with nothing to do needs neither the solver nor OpenCV.
    from cssc.run.classifier import rows_for, scores_for
    from cssc.run.inspection_notes import ask_for_background, explain_false_alarms, explain_sorter
    from cssc.run.outcome import Outcome
    from cssc.run.tagging import classifier_for

    features = gathered(dataset)
    # Before the reading, so that an answer that comes meanwhile is never taken for included.
    made_from, time = dataset.places.digests(), datetime.now(UTC)
    book = dataset.answer_book(features.listed)
    evidence = book.evidence()
    require_classes(dataset, evidence, len(features.rows), may_be_fixed=bool(features.focus))
    dataset.places.claim(book.tables.files_named())
    has_classes = can_solve(dataset, class_counts(dataset, evidence.class_counts))
    scores = scores_for(dataset, features, threads)
    classifier = classifier_for(dataset, features, scores, is_open=not has_classes)
    with threadpool_limits(min(threads, MAX_SOLVER_THREADS)):
        predictions = classifier.completed(classifier.solve(evidence, book.journal.thresholds))
        predictions = classifier.with_groups(predictions)
    predictions = predictions.without_kept(book.journal.kept)
    book.tables.remember(evidence, predictions.label_of)
    rows = rows_for(features, predictions, evidence)
    listed = rows.with_companions(features.listed)
    given = GivenLabels.of(listed.predictions, predictions, features.catalog)
    _summarise(dataset, listed.predictions, given, len(evidence.overruled))
    explain_sorter(dataset, features, classifier.is_frozen)
    checks = None if dataset.has_tags or dataset.options.closed else classifier.checks
    ask_for_background(dataset, checks)
    explain_false_alarms(dataset.name, predictions.classes, checks, dataset.false_alarms)
    explain_cameras(dataset, features.catalog, predictions.classes)

    levels = dataset.keywords.levels if dataset.keywords else {}
    copies, answered = (
        _copies_among(listed.catalog, dataset, threads),
        _answered(evidence, features),
    )
    shown = listed.catalog, listed.predictions, levels, time
    edition = Edition(dataset.source, made_from, *shown, copies=copies, answered=answered)
    edition.save(dataset.results)  # First, so that no table is ever without its edition.
    taught = classifier.sorter(evidence, predictions) if predictions.has_classes else None
    chances = classifier.probabilities
    found = rows, listed, chances, taught
    outcome = Outcome(dataset, features, *found, book, evidence, curves, copies)
    written = outcome.write(short_report)
    mark_as_taken(dataset.results)
    save_last_run(dataset)
    written += edition_files(dataset.results)[:1]
    write_json(dataset.work.written, {str(path): file_digest(path) for path in written})
    sort(dataset, edition)
    return listed.predictions


def _copies_among(items: Catalog, dataset: Dataset, cores: int) -> list[list[str]]:
    """A fixed camera's clips would all pass for copies, and no JPEG can replace a RAW file."""
    from cssc.features.copies import near_duplicates

    photos = {item.key: item for item in items if item.kind == PHOTO and not is_raw(item.file)}
    previews, record = dataset.cache.previews, dataset.work.comparisons
    return sorted(near_duplicates(photos, dataset.source, previews, record, cores))


def _answered(evidence: Evidence, features: Features) -> list[str]:
    listed = features.listed
    rows = {*evidence.labels, *(row for pair in evidence.pairs for row in pair[:2])}
    if listed.is_by_file and listed.has_windows:  # Some spans may leave the file's class open.
        return sorted({listed.columns["file"][row] for row in rows})
    return sorted(listed.ids[row] for row in rows - evidence.names.keys())


def is_as_written(dataset: Dataset) -> bool:
    """Whether the files of the last finish are all there, unchanged."""
    written = {Path(k): then for k, then in read_json(dataset.work.written, default={}).items()}
    is_same = all(
        path.is_relative_to(dataset.results) and file_digest(path) == then
        for path, then in written.items()
    )
    return bool(written) and is_same and not has_stand_in(written)


def sort(dataset: Dataset, edition: Edition) -> None:
    """Bring `sorted/` up to date, if that is asked for."""
    if (how := dataset.options.sort) == "none":
        return
    if not any(edition.catalog.keys):
        log.warning("%s is a feature table, so there are no files to sort", dataset.name)
        return
    if edition.catalog.has_windows:
        log.warning("%s: recordings are not cut, so see events.csv for them", dataset.name)
    places = dataset.source, dataset.results / SORTED
    sort_items(edition.predictions, edition.catalog, *places, copies=how == "copies")


def _summarise(dataset: Dataset, found: Predictions, given: GivenLabels, n_overruled: int) -> None:
    name, options = dataset.name, dataset.options
    warn_of_remarks(dataset, found.remarks)
    if n_overruled:
        log.info(
            "%s: %d pairs are not used, since labels were changed against them", name, n_overruled
        )
    if unmatched := sorted(set(spelt_as(found.classes, options.names)) - set(found.classes)):
        log.warning("%s: nothing was found for %s", name, ", ".join(map(repr, unmatched)))
    if mistake := misnamed_role(options, found.classes):  # The page may have renamed the class.
        log.warning("%s: %s", name, mistake)
    for chain in found.contradictions[:3]:
        log.warning("%s: contradiction: %s", name, describe_chain([found.paths[r] for r in chain]))
    if not found.has_classes:
        log.info(
            "%s: with no labels, the items are put into %d groups that look alike. "
            "Name them with `cssc review`, or give examples in subfolders or labels.csv",
            *(name, len(found.groups())),
        )
        return
    if found.tags is not None:
        said = [tag for tags in found.tags for tag in tags if not tag.is_given]
        log.info(
            "%s: %d tags predicted, %d of them doubtful; %d items have none",
            *(name, len(said), len(said) - sum(map(found.is_sure, said)), found.tags.count([])),
        )
        return
    labels = [label for _, label, _, source in found.rows() if source != "given"]
    n_strangers = sum(not label or (is_other(label) and not options.closed) for label in labels)
    if labels:
        log.info(
            "%s: %d items classified, %d of them doubtful%s",
            *(name, len(labels), len(found.doubtful)),
            f"; {n_strangers} seem to be of no named class" if n_strangers else "",
        )
    if (n_suspects := given.n_suspects) or not labels:
        log.info(
            "%s: %s of the %d labels %s wrong%s",
            *(name, n_suspects or "none", given.total, "look" if n_suspects > 1 else "looks"),
            ". See suspects.csv, or Suspects in `cssc review`" * bool(n_suspects),
        )
