"""Turning what a person has corrected in the tables of predictions into labels."""

from collections.abc import Sequence

from cssc.corrections.finding import Correction, find_corrections, mark_as_taken
from cssc.datasets.answers import Answers, is_other
from cssc.datasets.following import Follower
from cssc.datasets.ownership import answered_files, claim
from cssc.datasets.sheets import LABELS_FILE
from cssc.errors import UserError
from cssc.pipeline.dataset import Dataset
from cssc.progress import log


def with_corrections(dataset: Dataset) -> Dataset:
    """Saves them, and any answer that a kill has cut in half is taken back first."""
    if dataset.is_fetched_later:
        return dataset
    dataset.writable_answers().mend()
    corrections = find_corrections(dataset.destination)
    if labels := corrections and as_labels(corrections, dataset, dataset.follower, dataset.answers):
        book, folder = dataset.answer_book(dataset.follower), dataset.answers_folder
        book.write({(path,): label for path, label in labels.items()})
        claim(folder, dataset.source, answered_files(folder, dataset.follower))
        log.info(
            "your changes in %s are now labels in %s (%d in all)",
            *(corrections[0].table, book.files.paths[LABELS_FILE], len(labels)),
        )
        dataset = dataset.listed_anew()
    mark_as_taken(dataset.destination, corrections)
    return dataset


def as_labels(
    corrections: Sequence[Correction], dataset: Dataset, follower: Follower, answers: Answers
) -> dict[str, str]:
    """By the items' present paths, those that are not labels already."""
    labels, lost = {}, []
    other = next(filter(is_other, answers.class_counts), "other")
    for own in corrections:
        if not (path := _present_path(own, dataset, follower)):
            lost.append(own)
            continue
        if not own.label and dataset.closed:
            raise UserError(f"{own.table}: {own.path!r} has no label, and --closed needs one")
        label, present = own.label or other, answers.labels.get(path)
        if present not in (None, own.before or other, label):
            raise UserError(
                f"{own.path!r} is corrected to {label!r} in {own.table}, but has been labelled "
                f"{present!r} since that was written: make them agree"
            )
        if present != label:
            labels[path] = label
    if lost:
        log.warning(
            "%d corrections in %s are not used, since their items have changed or gone, such as %s",
            *(len(lost), lost[0].table, lost[0].path),
        )
    return labels


def _present_path(correction: Correction, dataset: Dataset, follower: Follower) -> str | None:
    file, contents = correction.file, follower.contents
    if not file.key and correction.edition.data_set != str(dataset.source.resolve()):
        return None  # A table's row is known only by its name.
    if (row := contents.find(file)) is None:
        return None
    path = contents.items[row].path + correction.path.removeprefix(file.path)
    return path if path in follower.windows.rows else None
