"""The answers as the files have them, and the steps by which the page has changed them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cssc.corrections.finding import find_corrections, mark_as_taken, tables_in
from cssc.datasets.answer_book import AnswerBook
from cssc.datasets.answer_files import Edit
from cssc.datasets.answers import Answers, remember
from cssc.datasets.items import Item
from cssc.datasets.ownership import JOURNAL, answered_files, claim
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE
from cssc.errors import UserError, one_line
from cssc.files import signature
from cssc.pipeline.corrections import as_labels
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.last_run import save_last_run
from cssc.reports.result import Result
from cssc.review.journal import Journal, Step


class AnswerRecord:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self.answers = dataset, dataset.answers
        self._answers_problem = self._tables_problem = ""
        self._table_versions, self._has_saved_options = list[str](), False
        self.journal = Journal(dataset.answers_folder / JOURNAL, {i.path for i in dataset.items})
        self._follower = dataset.follower
        self.versions = self._file_versions()
        self.book, self._is_read = dataset.answer_book(self._follower), True
        self._answered = answered_files(dataset.answers_folder, self._follower)

    @property
    def problem(self) -> str:
        """Why a file that was edited by hand cannot be used."""
        return self._answers_problem or self._tables_problem

    def follow(self, items: Sequence[Item]) -> None:
        """More of them have their keys now, or the folder has changed."""
        self._follower = self._dataset.follow(items)
        self.book = AnswerBook(self.book.files, self._follower)
        self._read()
        if not self._answers_problem:
            self._answered = answered_files(self._dataset.answers_folder, self._follower)
            self._claim()

    def notice_edits(self) -> bool:
        """Whether the answers were changed from outside."""
        if changed := self._file_versions() != self.versions:
            self._read()
        tables = _versions(tables_in(self._dataset.destination))
        is_due = tables != self._table_versions or (changed and self._tables_problem)
        if is_due and not self._answers_problem:
            self._table_versions = tables
            changed |= self._take_corrections()
        return changed

    def add(self, step: Step, answers: Mapping[tuple[str, ...], str]) -> None:
        """Only the labels show at once: reading the files again would double the wait."""
        self._follower.contents.require_present()
        self._keep(replace(step, edits=self.book.write(answers) if answers else []))
        labels = {paths[0]: said for paths, said in answers.items() if len(paths) == 1}
        self.answers = replace(self.answers, labels=self.answers.labels | labels)
        self.versions, self._is_read = self._file_versions(), False

    def read_answers(self) -> Answers:
        """With the pairs too."""
        if not self._is_read:
            self._read()
        return self.answers

    def rename(self, step: Step, old: str, new: str) -> None:
        edits = self.book.rename_in_place(old, new)
        self._read()
        left = [path for path in step.paths if self.answers.labels.get(path) == old]
        self._keep(replace(step, edits=edits + self.book.write({(path,): new for path in left})))
        self._read()

    def undo(self) -> tuple[Step, int]:
        """The last step, and how many of its rows stay since the user has changed them."""
        last, n_staying = self.journal.steps[-1], 0
        for step in self.journal.next_to_undo():
            if step.edits is not None:
                n_staying += self.book.revert([Edit(*edit) for edit in step.edits])
            elif step.action != "skip":
                self.book.write({tuple(step.paths): step.previous})
            self.journal.take_off()
        self.journal.save()
        self._read()
        return last, n_staying

    def remember(self, answers: Answers, result: Result) -> None:
        remember(answers, self._follower, result.labels())
        self._claim()

    def _take_corrections(self) -> bool:
        """Whether the tables of predictions had new ones. They make a step that can be undone."""
        results, self._tables_problem = self._dataset.destination, ""
        try:
            found = find_corrections(results)
            if labels := as_labels(found, self._dataset, self._follower, self.answers):
                step = Step("label", list(labels), summary=f"the changes in {found[0].table.name}")
                self.add(step, {(path,): label for path, label in labels.items()})
            mark_as_taken(results, found)
        except (UserError, OSError) as error:
            self._tables_problem = one_line(error)
            return False
        return bool(labels)

    def _keep(self, step: Step) -> None:
        follower, is_first = self._follower, not self._answered
        self._answered |= {follower.contents.seen(follower.file_row(path)) for path in step.paths}
        if is_first:  # The later ones are claimed after each solve, which keeps the page quick.
            self._claim()
        if not self._has_saved_options:  # Not at the start, or a mistyped option would last.
            save_last_run(self._dataset)
            self._has_saved_options = True
        self.journal.add(step)

    def _claim(self) -> None:
        claim(self._dataset.answers_folder, self._dataset.source, self._answered)

    def _read(self) -> None:
        self.versions, self._is_read = self._file_versions(), True
        try:
            self.answers, self._answers_problem = self._dataset.read_answers(self._follower), ""
        except UserError as error:
            self._answers_problem = str(error)

    def _file_versions(self) -> list[str]:
        try:
            self._follower.contents.require_present()
            names = LABELS_FILE, PAIRS_FILE
            return _versions(file for name in names for file in self._dataset.answer_files(name))
        except (UserError, OSError) as error:
            return [str(error)]


def _versions(files: Iterable[Path]) -> list[str]:
    return [signature(file.stat()) if file.exists() else "" for file in files]
