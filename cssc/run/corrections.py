"""Turning what a person has corrected in the tables of predictions into labels."""

from collections.abc import Sequence

from cssc.answers.book import AnswerBook
from cssc.answers.evidence import Evidence, Label
from cssc.answers.journal import Journal
from cssc.catalog.names import is_other
from cssc.errors import UserError
from cssc.outputs.corrections.finding import Correction, find_corrections, mark_as_taken
from cssc.progress import log
from cssc.run.dataset import Dataset
from cssc.sheets import LABELS_FILE


def with_corrections(dataset: Dataset) -> Dataset:
    """Before any stage. Half an answer, as a kill leaves it, is taken back first."""
    if dataset.is_fetched_later:
        return dataset
    places = dataset.places
    places.writable.mend()
    found = find_corrections(dataset.results)
    if labels := found and as_labels(found, dataset.book, dataset.evidence, dataset.options.closed):
        dataset.book.write({(path,): label for path, label in labels.items()})
        dataset.book.claim(Journal(places.folder, dataset.catalog.rows).paths)
        log.info(
            "your changes in %s are now labels in %s (%d in all)",
            *(found[0].table, places.writable.paths[LABELS_FILE], len(labels)),
        )
        dataset = dataset.listed_anew()
    mark_as_taken(dataset.results, found)
    return dataset


def as_labels(
    corrections: Sequence[Correction], book: AnswerBook, evidence: Evidence, is_closed: bool
) -> dict[str, str]:
    """By the items' present ids, those that are not labels already."""
    labels, lost = {}, []
    other = next(filter(is_other, evidence.class_counts), "other")
    for own in corrections:
        if not (path := _present_path(own, book)):
            lost.append(own)
            continue
        if not own.label and is_closed:
            raise UserError(f"{own.table}: {own.path!r} has no label, and --closed needs one")
        label, present = own.label or other, _present_label(path, book, evidence)
        if present and present.name not in (own.before or other, label):
            raise UserError(
                f"{own.path!r} is corrected to {label!r} in {own.table}, but has been labelled "
                f"{present.name!r} since that was written, by {present.origin}: make them agree"
            )
        if not present or present.name != label:
            labels[path] = label
    if lost:
        log.warning(
            "%d corrections in %s are not used, since their items have changed or gone, such as %s",
            *(len(lost), lost[0].table, lost[0].path),
        )
    return labels


def _present_path(correction: Correction, book: AnswerBook) -> str:
    """Empty if the item has gone."""
    file, contents = correction.file, book.contents
    if not file.key and correction.edition.source != contents.folder.resolve():
        return ""  # A table's row is known only by its name.
    if (row := contents.find(file)) is None:
        return ""
    path = contents.files.ids[row] + correction.path.removeprefix(file.path)
    return path if path in book.catalog.rows or path in contents.files.rows else ""


def _present_label(path: str, book: AnswerBook, evidence: Evidence) -> Label | None:
    """Of a long clip, only one that was given to all of it."""
    labels = list(filter(None, map(evidence.labels.get, rows := book.rows_of(path))))
    return next((own for own in labels if len(rows) == 1 or own.origin.is_of_file), None)
