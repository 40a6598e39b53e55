"""Turning what a person has corrected in the tables of predictions into a step."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from cssc.answers.book import AnswerBook
from cssc.answers.steps import Step
from cssc.catalog.contents import Seen
from cssc.catalog.names import is_other
from cssc.corrections.finding import Correction, find_corrections, mark_as_taken
from cssc.run.dataset import Dataset
from cssc.run.importing import import_old_answers
from cssc.support.errors import UserError
from cssc.support.progress import log


def with_corrections(dataset: Dataset) -> Dataset:
    """Before any stage."""
    if dataset.is_fetched_later:
        return dataset
    import_old_answers(dataset)
    if step := take_corrections(dataset, lambda: dataset.book):
        log.info("%s are now answers in %s", step.summary, dataset.places.log_to_write)
        return dataset.listed_anew()
    return dataset


def take_corrections(dataset: Dataset, open_book: Callable[[], AnswerBook]) -> Step | None:
    """The step, if any of them is no answer yet. Most runs have none, and need no book."""
    found, step = find_corrections(dataset.results), None
    if found:
        dataset.places.prepare()
        yes, no = _statements(found, dataset, book := open_book())
        if paths := list({path: None for by in (yes, no) for said in by.values() for path in said}):
            summary = f"your changes in {found[0].table.name} ({len(paths)} in all)"
            step = book.say("correction", summary, paths, yes, no)
    mark_as_taken(dataset.results, found)
    return step


def _statements(
    corrections: Sequence[Correction], dataset: Dataset, book: AnswerBook
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """By name, the present paths of the items that are of it, and of those that are not."""
    yes, no, lost = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list), []
    other = next(filter(is_other, book.known.class_counts), "other")
    for correction in corrections:
        if not (paths := _present_paths(correction, book)):
            lost.append(correction)
            continue
        said, present = correction.said, book.label_of(paths[0])
        # The table has the names of its own time.
        now_called = partial(book.present_name, since=correction.edition.time)
        if not dataset.has_tags:
            if not said.name and dataset.options.closed:
                cause = f"{correction.path!r} has no label, and --closed needs one"
                raise UserError(f"{correction.table}: {cause}")
            name = now_called(said.name) or other
            if present.name not in ("", now_called(correction.before) or other, name):
                raise UserError(
                    f"{correction.path!r} is corrected to {name!r} in {correction.table}, but has "
                    f"been labelled {present.name!r} since that was written, by "
                    f"{next(s.origin for s in present.statements if s.has)}: make them agree"
                )
            yes[name] += paths * (present.name != name)
            continue
        for statement in said.statements:
            name = now_called(statement.name, is_denied=not statement.has)
            if name and present.stated(name) != statement.has:
                (yes if statement.has else no)[name] += paths
    if lost:
        log.warning(
            "%d corrections in %s are not used, since their items have changed or gone, such as %s",
            *(len(lost), lost[0].table, lost[0].path),
        )
    return yes, no


def _present_paths(correction: Correction, book: AnswerBook) -> list[str]:
    """Of the files of its shot that are still there."""
    if (
        not correction.items[0][2]
        and correction.edition.source != book.tables.places.source.resolve()
    ):
        return []  # A table's row is known only by its name.
    # Other content under the same name might yet turn out to be no retouch.
    contents, split = book.tables.contents, book.tables.follower.split
    same = (i for i in correction.items if contents.find(Seen(split(i[0])[0], *i[1:])) is not None)
    return [item.path for item in map(book.locator.find, same) if item.rows]
