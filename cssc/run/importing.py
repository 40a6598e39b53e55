"""Putting what an earlier release kept beside the tables into the log, once."""

from dataclasses import replace
from functools import partial

from cssc import migrate
from cssc.answers.book import AnswerBook
from cssc.answers.steps import ProofPage, Sample, Step
from cssc.measures.measurement import KEY_LETTERS, as_lines
from cssc.run.dataset import Dataset
from cssc.support.files import digest
from cssc.support.progress import log
from cssc.support.sheets import LABELS_FILE


def import_old_answers(dataset: Dataset) -> None:
    """A last step marks it as done. The others keep their ids, so a kill does no harm."""
    places = dataset.places
    for old in migrate.old_answers(places.folder, places.tables(LABELS_FILE)):
        places.prepare()
        book, mark = dataset.book, digest(old.identity or places.reviewer)
        if not book.has_step(mark) and (steps := old.steps(_present(book))):
            drafts = [_drafted(step, mark, number, book) for number, step in enumerate(steps)]
            book.save([*drafts, book.drafted("import", "", [], {}, {}, id=mark, is_imported=True)])
            log.info("%s are now in %s", old.summary, places.log_to_write)


def _present(book: AnswerBook) -> migrate.Present:
    ids = book.tables.catalog.ids
    labels = {ids[row]: name for row, name in book.evidence().names.items()}
    return migrate.Present(
        labels, book.tables.different(), partial(book.present_name, is_denied=True), KEY_LETTERS
    )


def _drafted(old: migrate.OldStep, mark: str, number: int, book: AnswerBook) -> Step:
    facts = dict(old.facts)
    if "page" in facts:
        facts["page"] = ProofPage(**facts["page"])
    if sample := facts.get("sample"):
        facts["sample"] = Sample(**sample | {"result": as_lines(sample["result"])})
    if "of" in facts:
        facts["of"] = f"{mark}-{facts['of']}"
    yes, no = (
        {name: list(filter(book.locator.is_present, paths)) for name, paths in said.items()}
        for said in (old.yes, old.no)
    )
    step = book.drafted(old.kind, "", old.paths, yes, no, **facts)
    return replace(step, id=f"{mark}-{number}", time=old.time, are_tags=False, is_imported=True)
