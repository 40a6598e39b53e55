"""One review: answers are saved and acknowledged at once, while the solver follows behind."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from cssc.answers.steps import Kind, Step
from cssc.catalog.companions import stills_of_companions
from cssc.catalog.evidence import Evidence
from cssc.catalog.labels import NOTHING_SAID, Label
from cssc.catalog.table import Item
from cssc.review.advice import Advice, Advisor, Group
from cssc.review.corrected import CorrectedTables
from cssc.review.feed import Stage
from cssc.run.classes import can_solve, class_counts
from cssc.run.dataset import Dataset
from cssc.run.last_run import note_review
from cssc.support.errors import UserError
from cssc.support.files import digest
from cssc.support.progress import log

_WORTH_WAITING = 0.1
"""The seconds within which a solve is awaited, for a question that knows the last answer."""
_WITHOUT_ANSWERS = ("measure", "check", "give up", "look", "start proof", "keep")


class Session:
    """Every method but `offer` and `close` needs `with session.changed`."""

    def __init__(self, dataset: Dataset) -> None:
        dataset.places.prepare()
        note_review(dataset)
        # A book of its own, since the data set's is also used by the extraction's thread.
        self.dataset, self.book = dataset, dataset.answer_book(dataset.catalog)
        self._corrected = CorrectedTables(dataset, self.book)
        self.changed = threading.Condition()
        self.stage: Stage | None = None
        self.advice: Advice | None = None
        self.items: dict[str, Item] = {}
        """Those that are ready, by an id for path and content: an old tab cannot mean another."""
        self.ids: dict[str, str] = {}
        self.present: set[str] = set()
        """The ids whose files have neither changed nor gone since."""
        self.files: set[str] = set()
        self.n_changes = self.n_solves = 0
        self.failure = ""
        """Why the last solve gave no advice."""
        self.undone_paths: list[str] = []
        """Until the next step."""
        self._n_solved, self._solve_seconds, self._is_closed = 0, 0.0, False
        self._outdated = self._new_classes = 0
        """The last change that outdated all questions, and the last that added a class."""
        self._group: Group | None = None
        self._queue: list[Group] = []
        self._pair: tuple[str, str] | None = None
        self._unsolved: list[list[str]] = []
        """The paths of each step that the last solve did not know."""
        self._remembered: object = None
        self._solver = threading.Thread(target=self._keep_solving, daemon=True)
        self._solver.start()

    @property
    def is_solving(self) -> bool:
        return not self.stage or self._n_solved < self.n_changes

    @property
    def classes(self) -> list[str]:
        return list(class_counts(self.dataset, self.book.known.class_counts))

    @property
    def can_solve(self) -> bool:
        return can_solve(self.dataset, self.classes)

    @property
    def problem(self) -> str:
        """Why a file that was edited by hand cannot be used."""
        return self.book.problem or self._corrected.problem

    @property
    def thresholds(self) -> dict[str, float]:
        sorter = self.dataset.sorter
        return (sorter.thresholds if sorter else {}) | self.book.journal.thresholds

    def label_of(self, path: str) -> Label:
        """What was said of a long clip counts only for the windows that show it."""
        if not self.are_present([path]):
            return NOTHING_SAID
        label, result = self.book.label_of(path), self.advice.result if self.advice else None
        of_file = {said.name for said in label.statements if said.has and said.is_of_file}
        if of_file and result and (row := result.row_of.get(path)) is not None:
            given = {result.classes[said.number] for said in result.said_of(row) if said.is_given}
            return label.without(of_file - given) if of_file - given else label
        return label

    def has(self, path: str, name: str) -> bool | None:
        """Whether it is of that class, or has that tag. None if nobody has said so."""
        return self.label_of(path).has(name)

    def is_open(self, paths: Iterable[str], name: str) -> bool:
        """Whether that is unknown for any of them."""
        return any(self.has(path, name) is None for path in paths)

    def offer(self, stage: Stage) -> None:
        ready = stage.features.catalog
        items = [*ready, *(stage.long_clips if ready.is_by_file else ())]
        ids = {item.id: digest(item.id, item.key) for item in items}
        with self.changed:
            lost = self.present - {*ids.values()} if stage.is_complete else set()
            self.present = (self.present - lost) | {*ids.values()}
            if self._group and not self.are_present(self._group.paths):
                self._group = None
            if self._pair and not self.are_present(self._pair):
                self._pair = None
            self.ids |= ids
            listed = stage.features.listed
            self.files |= {
                *ready.columns["file"],
                *(listed.ids[r] for r in stills_of_companions(listed)),
            }
            self.items |= dict(zip(ids.values(), items, strict=True))
            self.book.follow(self.dataset.tables_for(listed))
            self.stage = stage
            self._note_change(outdates_questions=bool(lost))

    def are_present(self, paths: Iterable[str]) -> bool:
        return all(self.ids.get(path) in self.present for path in paths)

    def close(self) -> None:
        with self.changed:
            self._is_closed = True
            self.changed.notify_all()
        self._solver.join()

    def notice_edits(self) -> None:
        has_changed = self.book.catch_up()
        if self._corrected.take() or has_changed:
            self._group = self._pair = None
            self._note_change(outdates_questions=True)

    def groups(self) -> list[Group]:
        """The first is on the screen, and stays there whatever the solver prefers by now."""
        done = {path for paths in self._unsolved for path in paths}
        done.update(self._group.paths if self._group else ())
        queue = [self._group] if self._group else []
        for group in self._queue:
            left = tuple(path for path in group.paths if path not in done)
            if 2 * len(left) > len(group.paths):
                queue.append(Group(group.label, left))
                done.update(left)
        self._group = next(iter(queue), None)
        return queue

    def pairs(self) -> list[tuple[str, str]]:
        """Likewise."""
        queue = [p for p in self.advice.pairs if self._is_unanswered(p[0])] if self.advice else []
        self._pair = self._pair or next(iter(queue), None)
        return [self._pair, *(p for p in queue if p != self._pair)] if self._pair else []

    def note(self, kind: Kind, summary: str, shown: Sequence[str] = (), **facts: Any) -> None:
        """A step that teaches the solver nothing."""
        self.book.say(kind, summary, shown, **facts)
        self.undone_paths = []

    def undo(self) -> Step:
        """The step's question comes back."""
        step = self.book.undo()
        self.undone_paths = paths = self.book.journal.paths_of(step)
        if step.kind not in _WITHOUT_ANSWERS:
            self._note_change(outdates_questions=True)
            self._drop_group_without_class()
        if self.are_present(paths):
            if step.kind in ("group", "skip group"):
                self._group = Group(step.name, tuple(paths))
            elif step.kind in ("pair", "skip"):
                self._pair = paths[0], paths[1]
        return step

    @contextmanager
    def teaching(self, paths: Sequence[str], outdates_questions: bool = False) -> Iterator[None]:
        """Around a step that the solver must hear of."""
        classes = self.classes
        yield
        self._unsolved.append(list(paths))
        self.undone_paths = []
        if self._pair and self._pair[0] in paths:
            self._pair = None
        if self._group and (
            outdates_questions
            or tuple(paths) == self._group.paths
            or not self.is_open(self._group.paths, self._group.label)
        ):
            self._group = None
        self._drop_group_without_class()
        now = self.classes
        self._note_change(outdates_questions or not set(classes) <= set(now))
        if classes != now:  # A group without a name may be more of the new class.
            self._new_classes = self.n_changes
            self._queue = [group for group in self._queue if group.label]
        if self._solve_seconds < _WORTH_WAITING:
            self.changed.wait_for(lambda: not self.is_solving, _WORTH_WAITING)

    def _drop_group_without_class(self) -> None:
        if self._group and self._group.label not in ("", *self.classes):
            self._group = None

    def _is_unanswered(self, path: str) -> bool:
        return not any(path in paths for paths in self._unsolved)

    def _note_change(self, outdates_questions: bool = False) -> None:
        self.n_changes += 1
        if outdates_questions:
            self._outdated, self._queue = self.n_changes, []
            if self.advice:
                self.advice = replace(self.advice, pairs=[])
        self.changed.notify_all()

    def _remember_tables(self, evidence: Evidence, advice: Advice) -> None:
        """Only when they or the folder have changed, and so never for an answer."""
        if not self.book.problem and self._remembered is not self.book.in_tables:
            self.book.tables.remember(evidence, advice.result.label_of)
            self._remembered = self.book.in_tables

    def _keep_solving(self) -> None:
        advisor = None
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self._is_closed or (self.stage and self.is_solving))
                if self._is_closed or not (stage := self.stage):
                    return
                n_changes, n_steps = self.n_changes, len(self._unsolved)
                evidence, journal = self.book.evidence(), self.book.journal
                journal.is_naming |= not self.can_solve
                explores, thresholds = (
                    journal.is_naming or not stage.is_complete,
                    {**journal.thresholds},
                )
                unasked = {*journal.skipped}, set(self._group.paths if self._group else ())
            start, advice, failure = time.monotonic(), None, ""
            try:
                if not advisor or advisor.stage is not stage:
                    advisor = Advisor(self.dataset, stage)
                advice = advisor.advise(evidence, thresholds, *unasked, explores)
                with self.changed:
                    if stage is self.stage and n_changes == self.n_changes:
                        self._remember_tables(evidence, advice)
            except Exception as error:
                log.error("error: %s", error, exc_info=not isinstance(error, UserError))
                failure = (
                    str(error) if isinstance(error, UserError) else f"a fault in cssc, {error!r}"
                )
            with self.changed:
                if advice:
                    is_outdated = self._outdated > n_changes
                    self.advice = replace(advice, pairs=[]) if is_outdated else advice
                    groups = [g for g in advice.groups if g.label or self._new_classes <= n_changes]
                    self._queue = [] if is_outdated else groups
                    del self._unsolved[:n_steps]
                else:  # The last result does not know the latest answers.
                    self.advice, self._queue = None, []
                self._n_solved, self._solve_seconds = n_changes, time.monotonic() - start
                self.failure, self.n_solves = failure, self.n_solves + 1
                self.changed.notify_all()
