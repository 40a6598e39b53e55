"""One review: answers are saved and acknowledged at once, while the solver follows behind."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from cssc.answers.journal import Step
from cssc.catalog.companions import stills_of_companions
from cssc.catalog.evidence import Tick
from cssc.catalog.lookup import spelt_as
from cssc.catalog.names import is_other
from cssc.catalog.spans import Span
from cssc.catalog.table import Item
from cssc.errors import UserError
from cssc.files import digest
from cssc.progress import log
from cssc.review.advice import Advice, Advisor, Group, NamedGroup
from cssc.review.feed import Stage
from cssc.review.record import AnswerRecord
from cssc.run.classes import can_solve, class_counts
from cssc.run.dataset import Dataset

_WORTH_WAITING = 0.1
"""The seconds within which a solve is awaited, for a question that knows the last answer."""
_WITHOUT_ANSWERS = ("check", "give up", "look", "start proof", "keep")


class Session:
    """Every method but `offer` and `close` needs `with session.changed`."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.record = dataset, AnswerRecord(dataset)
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
        self.undone: Step | None = None
        """Until the next answer."""
        self._n_solved, self._solve_seconds, self._is_closed = 0, 0.0, False
        self._outdated = self._new_classes = 0
        """The last change that outdated all questions, and the last that added a class."""
        self._group: Group | None = None
        self._queue: list[Group] = []
        self._pair: tuple[str, str] | None = None
        self._unsolved: list[Step] = []
        self._solver = threading.Thread(target=self._keep_solving, daemon=True)
        self._solver.start()

    @property
    def is_solving(self) -> bool:
        return not self.stage or self._n_solved < self.n_changes

    @property
    def classes(self) -> list[str]:
        return list(class_counts(self.dataset, self.record.class_counts))

    @property
    def can_solve(self) -> bool:
        return can_solve(self.dataset, self.classes)

    def offer(self, stage: Stage) -> None:
        ready = stage.features.catalog
        ids = dict(zip(ready.ids, map(digest, ready.ids, ready.keys), strict=True))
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
            self.items |= dict(zip(ids.values(), ready, strict=True))
            self.record.follow(listed)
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
        if self.record.notice_edits():
            self._group = self._pair = None
            self._note_change(outdates_questions=True)

    def groups(self) -> list[Group]:
        """The first is on the screen, and stays there whatever the solver prefers by now."""
        done = {path for step in self._unsolved for path in step.paths}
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
        queue = [p for p in self.advice.pairs if self._is_open(p[0])] if self.advice else []
        self._pair = self._pair or next(iter(queue), None)
        return [self._pair, *(p for p in queue if p != self._pair)] if self._pair else []

    def relate(self, a: str, b: str, relation: str) -> None:
        with self._step():
            self.record.add(
                Step("pair", [a, b], summary=f"two items as {relation}"), {(a, b): relation}
            )

    def label(self, paths: Sequence[str], label: str) -> None:
        step = Step("label", list(paths), summary=f"{_items(len(paths))} as “{label}”")
        with self._step():
            self.record.add(step, *self.record.answers_for(paths, label))

    def take_tag_off(self, paths: Sequence[str], tag: str) -> None:
        step = Step("label", list(paths), summary=f"{_items(len(paths))} as not “{tag}”")
        with self._step():
            self.record.add(step, {}, [Tick(path, tag, False) for path in paths])

    def label_span(self, file: str, span: Span, label: str) -> None:
        summary = f"{span.seconds:g} s of {file} as “{label}”"
        with self._step():
            self.record.label_span(span.on(file), label, summary)

    def check_group(
        self,
        group: Group,
        label: str,
        ticked: Sequence[str],
        unticked: Sequence[str],
        action: Literal["group", "find", "prove"] = "group",
    ) -> None:
        if not (said := self.record.about_group(label, ticked, unticked)):
            self.skip_group(group)
            return
        parts = [f"{_items(len(ticked))} as “{label}”"] if ticked else []
        if sum(map(len, said)) > len(ticked):
            parts.append(f"{_items(len(unticked))} as not “{label}”")
        n_joined, paths = 0, set(group.paths)
        for earlier in reversed(self.record.journal.steps):
            if earlier.action != "label" or not paths.issuperset(earlier.paths):
                break
            n_joined += 1
        summary = ", and ".join(parts) or "this page"
        step = Step(action, [*group.paths], group.label, [], summary, n_joined, [*unticked])
        with self._step():
            self.record.add(step, *said)

    def name_groups(self, named: Sequence[NamedGroup]) -> None:
        """From the overview, as one answer. A group without a name is put aside."""
        answers, ticks = dict[tuple[str, ...], str](), list[Tick]()
        for own in named:
            if own.label and (said := self.record.about_group(*own)):
                answers, ticks = answers | said[0], ticks + said[1]
        aside = [path for own in named if not own.label for path in own.ticked]
        unticked = [path for own in named if own.label for path in own.unticked]
        paths = [path for own in named if own.label for path in own.ticked] + unticked
        n_names = len({own.label for own in named if own.label and not is_other(own.label)})
        summary = f"{_counted(len(named), 'group')} with {_counted(n_names, 'name')}"
        with self._step():
            if aside:
                self.record.add(Step("skip group", aside, summary="the rest as put aside"), {})
            step = Step("overview", paths, "", [], summary, int(bool(aside)), unticked)
            self.record.add(step, answers, ticks)
        self._group = None
        self._note_change(outdates_questions=True)

    def skip(self, paths: Sequence[str]) -> None:
        with self._step():
            self.record.add(Step("skip", list(paths), summary="an item as skipped"), {})

    def skip_group(self, group: Group) -> None:
        summary = f"{_items(len(group.paths))} as skipped"
        with self._step():
            self.record.add(Step("skip group", list(group.paths), group.label, summary=summary), {})

    def rename(self, old: str, new: str) -> None:
        """Onto a name that exists, it is a merge."""
        if self.dataset.sorter and old in self.dataset.sorter.evidence.class_counts:
            raise UserError(f"“{old}” is a class of the sorter, and keeps its name.")
        if old in spelt_as([old], self.dataset.options.names):
            raise UserError(f"“{old}” is one of the --names: take it out of those first.")
        paths = list(self.record.members(old))
        if not paths or old == new:
            raise UserError(f"There is no class “{old}” to call “{new}”.")
        summary = f"“{old}” {'merged into' if new in self.classes else 'renamed to'} “{new}”"
        with self._step():
            self.record.rename(Step("rename", paths, summary=summary), old, new)

    def keep(self, path: str) -> None:
        """A label that the model suspects."""
        if not (label := self.record.labels.get(path)):
            raise UserError("That item has no label any more.")
        self.undone = None
        summary = f"keeping an item as “{label.name}”"
        self.record.add(Step("keep", [path], label.name, summary=summary), {})

    def solve_again(self) -> None:
        self._note_change()

    def stop_naming(self) -> None:
        self.record.journal.naming = False
        self.record.journal.save()
        self._note_change()

    def undo(self) -> tuple[Step, int]:
        """The step's question comes back."""
        step, n_staying = self.record.undo()
        self.undone = step
        if step.action not in _WITHOUT_ANSWERS:
            self._note_change(outdates_questions=True)
            self._drop_group_without_class()
        if self.are_present(step.paths):
            if step.action in ("group", "skip group"):
                self._group = Group(step.proposed, tuple(step.paths))
            elif step.action in ("pair", "skip") and len(step.paths) == 2:
                self._pair = step.paths[0], step.paths[1]
        return step, n_staying

    @contextmanager
    def _step(self) -> Iterator[None]:
        self.notice_edits()
        classes, self.undone = self.classes, None
        yield
        step = self.record.journal.steps[-1]
        self._unsolved.append(step)
        if self._pair and self._pair[0] in step.paths:
            self._pair = None
        if self._group and (
            tuple(step.paths) == self._group.paths
            or not self.record.is_open(self._group.paths, self._group.label)
        ):
            self._group = None
        self._drop_group_without_class()
        now = self.classes
        self._note_change(outdates_questions=not set(classes) <= set(now))
        if classes != now:  # A group without a name may be more of the new class.
            self._new_classes = self.n_changes
            self._queue = [group for group in self._queue if group.label]
        if self._solve_seconds < _WORTH_WAITING:
            self.changed.wait_for(lambda: not self.is_solving, _WORTH_WAITING)

    def _drop_group_without_class(self) -> None:
        if self._group and self._group.label not in ("", *self.classes):
            self._group = None

    def _is_open(self, path: str) -> bool:
        return not any(path in step.paths for step in self._unsolved)

    def _note_change(self, outdates_questions: bool = False) -> None:
        self.n_changes += 1
        if outdates_questions:
            self._outdated, self._queue = self.n_changes, []
            if self.advice:
                self.advice = replace(self.advice, pairs=[])
        self.changed.notify_all()

    def _keep_solving(self) -> None:
        advisor = None
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self._is_closed or (self.stage and self.is_solving))
                if self._is_closed or not (stage := self.stage):
                    return
                n_changes, n_steps = self.n_changes, len(self._unsolved)
                evidence, journal = self.record.evidence(), self.record.journal
                journal.naming |= not self.can_solve
                explores = journal.naming or not stage.is_complete
                unasked = journal.skipped, set(self._group.paths if self._group else ())
            start, advice, failure = time.monotonic(), None, ""
            try:
                if not advisor or advisor.stage is not stage:
                    advisor = Advisor(self.dataset, stage)
                advice = advisor.advise(evidence, *unasked, explores)
                with self.changed:
                    if stage is self.stage:
                        self.record.remember(evidence, advice.result)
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


def _items(count: int) -> str:
    return _counted(count, "item")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
