"""The answers as the files have them, and the steps by which the page has changed them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cssc.datasets.answers import Answers, remember
from cssc.datasets.items import Item
from cssc.datasets.ownership import JOURNAL, answered_files, claim
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE
from cssc.errors import UserError
from cssc.files import signature
from cssc.pipeline.dataset import Dataset
from cssc.reports.result import Result
from cssc.review.answer_book import AnswerBook, Edit
from cssc.review.journal import Journal, Step


class AnswerRecord:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self.answers, self.problem = dataset, dataset.answers, ""
        self.journal = Journal(dataset.answers_folder / JOURNAL, {i.path for i in dataset.items})
        self._follower, self.versions = dataset.follower, self._file_versions()
        self.book, self._is_read = AnswerBook(dataset, self._follower), True
        self._answered = answered_files(dataset.answers_folder, self._follower)

    def follow(self, items: Sequence[Item]) -> None:
        """More of them have their keys now."""
        self._follower = self._dataset.follow(items)
        self.book = AnswerBook(self._dataset, self._follower)
        self._read()
        if not self.problem:
            self._answered = answered_files(self._dataset.answers_folder, self._follower)
            self._claim()

    def notice_edits(self) -> bool:
        """Whether the files were changed from outside."""
        if changed := self._file_versions() != self.versions:
            self._read()
        return changed

    def add(self, step: Step, answers: Mapping[tuple[str, ...], str]) -> None:
        """Only the labels show at once: reading the files again would double the wait."""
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
        steps, n_staying = self.journal.steps, 0
        last = steps[-1]
        for step in steps[: -last.n_joined - 2 : -1]:
            if step.edits is not None:
                n_staying += self.book.revert([Edit(*edit) for edit in step.edits])
            elif step.action != "skip":
                self.book.write({tuple(step.paths): step.previous})
            steps.pop()
        self.journal.save()
        self._read()
        return last, n_staying

    def remember(self, answers: Answers, result: Result) -> None:
        remember(answers, self._follower, result.labels())
        self._claim()

    def _keep(self, step: Step) -> None:
        follower, is_first = self._follower, not self._answered
        self._answered |= {follower.contents.seen(follower.file_row(path)) for path in step.paths}
        if is_first:  # The later ones are claimed after each solve, which keeps the page quick.
            self._claim()
        self.journal.steps.append(step)
        self.journal.save()

    def _claim(self) -> None:
        claim(self._dataset.answers_folder, self._dataset.source, self._answered)

    def _read(self) -> None:
        self.versions, self._is_read = self._file_versions(), True
        try:
            self.answers, self.problem = self._dataset.read_answers(self._follower), ""
        except UserError as error:  # A file that was edited by hand; the page shows why.
            self.problem = str(error)

    def _file_versions(self) -> list[str]:
        try:
            files = [
                f for name in (LABELS_FILE, PAIRS_FILE) for f in self._dataset.answer_files(name)
            ]
            return [signature(file.stat()) if file.exists() else "" for file in files]
        except (UserError, OSError) as error:
            return [str(error)]
