"""One review: answers come in and are acknowledged at once, while the solver follows behind."""

import threading
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from cssc.arrays import Array
from cssc.constraints import ContradictionWarning
from cssc.datasets.answers import remember
from cssc.datasets.encoding import encode
from cssc.datasets.items import Item
from cssc.datasets.ownership import JOURNAL, answered_files, claim
from cssc.errors import UserError
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.steps.features import load_rows
from cssc.progress import log
from cssc.reports.result import Result
from cssc.review.answer_book import AnswerBook, Edit
from cssc.review.journal import Journal, Step
from cssc.solvers.belief import BeliefCSSC
from cssc.solvers.starters import typical_rows

STARTERS = 12
QUEUE = 40


class Session:
    """A question is a list of rows: one to name, or two to compare."""

    def __init__(self, dataset: Dataset, items: Sequence[Item], features: Array) -> None:
        self.dataset, self.items = dataset, [item for item in items if item.usable]
        self._follower, self._features = dataset.follow(items), features
        self.book = AnswerBook(dataset, self._follower)
        self._rows = {item.path: row for row, item in enumerate(self.items)}
        self._journal = Journal(dataset.answers_folder / JOURNAL, set(self._rows))
        self._answered = answered_files(dataset.answers_folder, self._follower)
        self._claim_answers()
        classes, labels, _ = encode(dataset.read_answers(self._follower), list(self._rows))
        self.result = Result.of_labels(list(self._rows), classes, labels)
        self._model: BeliefCSSC | None = None
        self._questions: list[list[int]] = []
        self._progress: dict[str, float] | None = None
        warnings.filterwarnings("ignore", category=ContradictionWarning)  # The report lists them.
        self._starters: list[int] = []
        self._current: list[int] | None = None
        self._unsolved: list[tuple[int, str]] = []
        """The row, and the label if any, of each step that the result does not include yet."""
        self._stale, self._closed, self._n_solves, self._problem = True, False, 0, ""
        self._changed = threading.Condition()
        self._solver = threading.Thread(target=self._keep_solving, daemon=True)
        self._solver.start()

    @classmethod
    def of(cls, dataset: Dataset) -> "Session":
        items, features = load_rows(dataset.files.matrix, dataset.files.listing)
        # A copy, since Windows would not let a later run replace a file that is mapped.
        return cls(dataset, items, np.array(features))

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._solver.join()

    def state(self) -> dict[str, Any]:
        with self._changed:
            classes = sorted(
                {*self.result.classes, *(label for _, label in self._unsolved if label)}
            )
            can_solve = self.dataset.can_solve(classes)
            queue = self._queue(can_solve)
            # The question on the screen stays there, whatever the solver prefers by now.
            self._current = self._current or next(iter(queue), None)
            return {
                "question": self._current,
                "upcoming": next((question for question in queue if question != self._current), []),
                "classes": classes,
                "canSolve": can_solve,
                "solving": self._stale,
                "solves": self._n_solves,
                "answers": sum(step.action != "skip" for step in self._journal.steps),
                "canUndo": bool(self._journal.steps),
                "progress": self._progress,
                "problem": self._problem,
            }

    def relate(self, a: int, b: int, relation: str) -> None:
        paths = [self.items[a].path, self.items[b].path]
        with self._changed:
            self._record(Step("pair", paths, edits=self.book.write({tuple(paths): relation})))

    def label(self, row: int, label: str) -> None:
        path = self.items[row].path
        with self._changed:
            self._record(Step("label", [path], edits=self.book.write({(path,): label})), label)

    def skip(self, rows: list[int]) -> None:
        with self._changed:
            self._record(Step("skip", [self.items[row].path for row in rows]))

    def stop_naming(self) -> None:
        with self._changed:
            self._journal.naming, self._current = False, None
            self._journal.save()

    def undo(self) -> None:
        with self._changed:
            if not self._journal.steps:
                return
            step = self._journal.steps[-1]
            if step.edits is not None:
                self.book.revert([Edit(*edit) for edit in step.edits])
            elif step.action != "skip":
                self.book.write({tuple(step.paths): step.previous})
            self._journal.steps.pop()
            self._current = [self._rows[path] for path in step.paths]
            self._note_change(self._current[0], "")

    def _record(self, step: Step, label: str = "") -> None:
        first = not self._answered
        contents = self._follower.contents
        self._answered = self._answered | {contents.seen(contents.rows[p]) for p in step.paths}
        if first:  # The solver's thread records the later ones, which keeps the page quick.
            self._claim_answers()
        self._journal.steps.append(step)
        row = self._rows[step.paths[0]]
        if row in (self._current or []):
            self._current = None
        self._note_change(row, label)

    def _note_change(self, row: int, label: str) -> None:
        self._journal.save()
        self._unsolved.append((row, label))
        self._stale = True
        self._changed.notify()

    def _claim_answers(self) -> None:
        claim(self.dataset.answers_folder, self.dataset.source, self._answered)

    def _queue(self, can_solve: bool) -> list[list[int]]:
        done = {row for row, _ in self._unsolved} | {
            self._rows[path] for path in self._journal.skipped
        }
        if not can_solve:
            self._journal.naming = True
        if self._journal.naming:
            self._starters = self._starters or typical_rows(self._features, STARTERS)
            rows = [*self._starters, *(() if can_solve else range(len(self.items)))]
            if unnamed := [[row] for row in rows if row not in done and not self.result.given[row]]:
                return unnamed
        return [question for question in self._questions if done.isdisjoint(question)]

    def _keep_solving(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stale or self._closed)
                if self._closed:
                    return
                n_included, n_skipped = len(self._unsolved), len(self._journal.skipped)
            try:
                if n_included:
                    self._claim_answers()
                solved, problem = self._solve(n_skipped), ""
            except Exception as error:  # Most likely a file edited by hand; the page shows why.
                log.error("error: %s", error, exc_info=not isinstance(error, UserError))
                solved, problem = (self.result, self._questions), str(error)
            progress = _estimates(solved[0], self.dataset.doubt_below)
            with self._changed:
                (self.result, self._questions), self._progress = solved, progress
                self._problem, self._n_solves = problem, self._n_solves + 1
                self._stale = len(self._unsolved) > n_included
                del self._unsolved[: 0 if problem else n_included]

    def _solve(self, n_skipped: int) -> tuple[Result, list[list[int]]]:
        """The result of the answers so far, and the next questions."""
        with self._changed:
            paths, answers = list(self._rows), self.dataset.read_answers(self._follower)
        if not self.dataset.can_solve(answers.class_counts):
            return Result.of_labels(paths, *encode(answers, paths)[:2]), []
        classes, labels, pairs = encode(answers, paths, open_set=not self.dataset.closed)
        taught = labels, pairs.must_link, pairs.cannot_link, pairs.others
        if self._model:
            self._model.refit(*taught)
        else:
            self._model = BeliefCSSC(open_set=not self.dataset.closed).fit(self._features, *taught)
        questions = self._model.suggest_pairs(QUEUE + n_skipped).tolist()
        result = Result.of_model(self._model, paths, classes, labels, pairs)
        with self._changed:
            remember(answers, self._follower, result.labels())
        return result, questions


def _estimates(result: Result, doubt_below: float) -> dict[str, float] | None:
    """The model's own, over the unlabelled items."""
    if (wrong := result.expected_error) is None:
        return None
    return {"wrong": wrong, "doubtful": len(result.doubtful(doubt_below))}
