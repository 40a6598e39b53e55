"""Turning what a person has corrected in the tables of predictions into labels."""

from collections.abc import Sequence

from cssc.answers.book import AnswerBook
from cssc.answers.journal import Journal
from cssc.catalog.evidence import Evidence, Label, Tick
from cssc.catalog.names import is_other, tags_in
from cssc.corrections.finding import Correction, find_corrections, mark_as_taken
from cssc.errors import UserError
from cssc.progress import log
from cssc.run.dataset import Dataset
from cssc.sheets import LABELS_FILE, TICKS_FILE
from cssc.tables.rows import USE_TAGS


def with_corrections(dataset: Dataset) -> Dataset:
    """Before any stage. Half an answer, as a kill leaves it, is taken back first."""
    if dataset.is_fetched_later:
        return dataset
    places = dataset.places
    places.writable.mend()
    found = find_corrections(dataset.results)
    labels, ticks = (
        as_answers(found, dataset, dataset.book, dataset.evidence) if found else ({}, [])
    )
    if labels or ticks:
        dataset.book.write(labels, ticks)
        dataset.book.claim(Journal(places.folder, dataset.catalog.rows).paths)
        log.info(
            "your changes in %s are now labels in %s (%d in all)",
            *(
                found[0].table,
                places.writable.paths[TICKS_FILE if ticks else LABELS_FILE],
                len(labels or ticks),
            ),
        )
        dataset = dataset.listed_anew()
    mark_as_taken(dataset.results, found)
    return dataset


def as_answers(
    corrections: Sequence[Correction], dataset: Dataset, book: AnswerBook, evidence: Evidence
) -> tuple[dict[tuple[str, ...], str], list[Tick]]:
    """By the items' present ids, those that are not labels already.

    With tags the cell held only the likeliest, so it says nothing of the others.
    """
    labels, ticks, lost = dict[tuple[str, ...], str](), list[Tick](), []
    other = next(filter(is_other, evidence.class_counts), "other")
    for own in corrections:
        if not (path := _present_path(own, book)):
            lost.append(own)
            continue
        if dataset.has_tags:
            said = dict.fromkeys(tags_in(own.before), False) | dict.fromkeys(
                tags_in(own.label), True
            )
            ticks += [Tick(path, tag, has) for tag, has in said.items() if not is_other(tag)]
            continue
        if len(tags_in(own.label)) > 1:
            raise UserError(f"{own.table}: {own.label!r} names several classes ({USE_TAGS})")
        if not own.label and dataset.options.closed:
            raise UserError(f"{own.table}: {own.path!r} has no label, and --closed needs one")
        label, present = own.label or other, _present_label(path, book, evidence)
        if present and present.name not in (own.before or other, label):
            raise UserError(
                f"{own.path!r} is corrected to {label!r} in {own.table}, but has been labelled "
                f"{present.name!r} since that was written, by {present.origin}: make them agree"
            )
        if not present or present.name != label:
            labels[path,] = label
    if lost:
        log.warning(
            "%d corrections in %s are not used, since their items have changed or gone, such as %s",
            *(len(lost), lost[0].table, lost[0].path),
        )
    return labels, ticks


def _present_path(correction: Correction, book: AnswerBook) -> str:
    """Empty if the item has gone."""
    file, contents = correction.file, book.contents
    if not file.key and correction.edition.source != contents.folder.resolve():
        return ""  # A table's row is known only by its name.
    if (row := contents.find(file)) is None:
        return ""
    if correction.is_companion and (still := contents.files[row].follows):
        return still
    path = contents.files.ids[row] + correction.path.removeprefix(file.path)
    return path if path in book.catalog.rows or path in contents.files.rows else ""


def _present_label(path: str, book: AnswerBook, evidence: Evidence) -> Label | None:
    """Of a long clip, only one that was given to all of it."""
    labels = list(filter(None, map(evidence.labels.get, rows := book.rows_of(path))))
    return next((own for own in labels if len(rows) == 1 or own.origin.is_of_file), None)
