"""A data set's answers, for the rows of one catalog: what is known, and saying more."""

import heapq
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, TypeAlias

from cssc.answers.journal import Journal
from cssc.answers.known import Background, Known
from cssc.answers.locating import Locator
from cssc.answers.log import Log
from cssc.answers.pairs import KnownPairs
from cssc.answers.steps import ItemAsSeen, Kind, PairSaid, Step, TableSaid
from cssc.catalog.evidence import Evidence
from cssc.catalog.labels import NOTHING_SAID, Label, label_of_clip
from cssc.support.errors import UserError, one_line
from cssc.support.memory import without_collecting
from cssc.tables.overruled import as_class, conflict
from cssc.tables.reading import UserTables

PathsByName: TypeAlias = Mapping[str, Sequence[str]]


class AnswerBook:
    """A step is saved by appending it, and counts once it is read back, as anyone else's does."""

    def __init__(self, tables: UserTables, background: Background) -> None:
        self.tables, self._background = tables, background
        self.locator, self._logs = Locator(tables.follower), list(map(Log, tables.places.logs))
        self._failure = self._tables_problem = self._tags_problem = ""
        self.undone: list[Step] = []
        self._n_changes = 0
        self._steps: dict[str, Step] = {}
        self.in_tables, self._versions, self._has_news = Evidence(), list[str](), False
        self._replay()
        self.catch_up()

    @property
    def problem(self) -> str:
        """Why the answers cannot be read now. Meanwhile those stand that last could."""
        return self._failure or self._tables_problem or self._tags_problem

    @property
    def version(self) -> tuple[list[str], int]:
        return self._versions, len(self._steps)

    @property
    def damage(self) -> list[str]:
        return [f"{log.path}, line {line}" for log in self._logs for line in log.damaged_lines]

    def follow(self, tables: UserTables) -> None:
        """More files have their digests now, or the folder has changed."""
        rows, before = tables.catalog.rows, enumerate(self.tables.catalog.ids)
        places = {row: rows[path] for row, path in before if path in rows}
        self.tables, self.locator = tables, Locator(tables.follower)
        self.in_tables, self._versions = self.in_tables.renumbered(places), []
        self.catch_up()
        if self._failure:
            self._replay()

    def catch_up(self) -> bool:
        """Whether anyone else has changed the tables or added to the log since the last call."""
        n_before, problem = self._n_changes, self.problem
        try:
            self._failure = ""
            self._read()
        except (UserError, OSError) as error:
            self._failure = one_line(error)
        has_news, self._has_news = self._has_news, False
        return has_news or (self._n_changes, self.problem) != (n_before, problem)

    def require_readable(self) -> "AnswerBook":
        if self.problem:
            raise UserError(self.problem)
        return self

    def evidence(self) -> Evidence:
        labels, catalog = dict(self.known.labels), self.tables.catalog
        counting, overruled = self._pairs.of_steps(labels)
        remarks = [*self.in_tables.remarks, *self.known.remarks, *self._pairs.remarks]
        said = self.tables.without_overruled(Evidence(labels, self._pairs.of_tables()))
        pairs, overruled = said.pairs + counting, said.overruled + overruled
        said = Evidence(labels, pairs, [], remarks, overruled, frozenset(self.journal.asked))
        is_whole = len(catalog.usable_rows) == len(catalog)
        return said if is_whole else said.renumbered({row: row for row in catalog.usable_rows})

    def label_of(self, path: str) -> Label:
        """Of an item, or of a long clip as a whole."""
        labels, item = self.known.labels, self.locator.at(path)
        if len(item.rows) == 1:
            return labels.get(item.rows[0], NOTHING_SAID)
        background = self._background(self.known.class_counts)
        return label_of_clip([labels.get(row) for row in item.rows], background)

    def n_spans_against(self, paths: Iterable[str], name: str) -> int:
        """The labelled windows that lose their class if these long clips get that one."""
        labels, clips = self.known.labels, map(self.locator.at, paths)
        windows = (labels.get(row, NOTHING_SAID) for c in clips if c.is_of_file for row in c.rows)
        spans = (s for label in windows for s in label.statements if s.has and not s.is_of_file)
        fitting = name, self._background(self.known.class_counts)
        return 0 if self.tables.has_tags else sum(span.name not in fitting for span in spans)

    def say(
        self,
        kind: Kind,
        summary: str,
        shown: Sequence[str] = (),
        yes: PathsByName | None = None,
        no: PathsByName | None = None,
        **more: Any,
    ) -> Step:
        return self.save([self.drafted(kind, summary, shown, yes or {}, no or {}, **more)])

    def drafted(
        self,
        kind: Kind,
        summary: str,
        shown: Sequence[str],
        yes: PathsByName,
        no: PathsByName,
        unticked: Iterable[str] = (),
        aside: Iterable[str] = (),
        **more: Any,
    ) -> Step:
        """All paths are among those that were `shown`. A statement holds for companions too."""
        numbers = {path: number for number, path in enumerate(dict.fromkeys(shown))}
        n_shown = len(numbers)

        def numbered(paths: Iterable[str]) -> tuple[int, ...]:
            together = (file for path in paths for file in (path, *self._companions_of(path)))
            return tuple(numbers.setdefault(path, len(numbers)) for path in together)

        said = [{name: numbered(paths) for name, paths in by.items() if paths} for by in (yes, no)]
        items = list(map(self.locator.as_seen, numbers))
        stated = sorted({number for by in said for listed in by.values() for number in listed})
        return replace(
            self._new_step(kind, summary, items, stated),
            n_companions=len(items) - n_shown,
            yes=said[0],
            no=said[1],
            had_places=self._has_places and bool(stated),
            copied=tuple(number for number in stated if self.locator.has_copies(items[number])),
            are_tags=self.tables.has_tags and bool(stated),
            unticked=tuple(map(numbers.__getitem__, unticked)),
            aside=tuple(map(numbers.__getitem__, aside)),
            **more,
        )

    def relate(self, a: str, b: str, relation: Any, predicted: Sequence[str | None]) -> Step:
        """A prediction is kept only where the pair bears it out."""
        given = [as_class(name) if (name := self.label_of(p).name) else None for p in (a, b)]
        guessed = [
            known if known is not None else guess and as_class(guess)
            for known, guess in zip(given, predicted, strict=True)
        ]
        agreeing = ((x, y) for x, y in (guessed, given) if not conflict(x, y, relation))
        in_table = self._pairs.in_table(*(self.locator.at(path).rows[0] for path in (a, b)))
        said = PairSaid(relation, in_table, next(agreeing, (None, None)))
        return self.say("pair", f"two items as {relation}", [a, b], pair=said)

    def rename(self, old: str, new: str, is_merge: bool) -> Step:
        """It holds what the tables say of both names."""
        files = self.tables.catalog.columns["file"]
        paths = dict.fromkeys(files[row] for row in self.known.rows_with_tables_on((old, new)))
        summary = f"“{old}” {'merged into' if is_merge else 'renamed to'} “{new}”"
        items = [self.locator.as_seen(path, reads=False) for path in paths]
        step = self._new_step("merge" if is_merge else "rename", summary, items, range(len(items)))
        return self.save([replace(step, name=old, new_name=new, away=(*self.tables.set_aside(),))])

    def present_name(
        self, name: str, since: datetime | None = None, is_denied: bool = False
    ) -> str:
        """After the later renames. Empty if it is denied, and a merge has made that say nothing."""
        for step in self.journal.of_measures:
            if step.new_name and (not since or step.time > since):
                if is_denied and step.kind == "merge" and name in (step.name, step.new_name):
                    return ""
                name = step.new_name if step.name == name else name
        return name

    def undo(self) -> Step:
        """Takes back the last step of this results folder, and returns that."""
        last = self.journal.undoable[-1]
        self._append([replace(self._new_step("undo", "", [], ()), of=last.id)])
        return last

    def save(self, steps: Sequence[Step]) -> Step:
        """With a mistake in the tables, a step could not say what they hold."""
        self.require_readable()._append(steps)
        return steps[-1]

    def has_step(self, step_id: str) -> bool:
        return step_id in self._steps

    def _companions_of(self, path: str) -> list[str]:
        """A Live Photo's clip follows its still anyway, unless both have a class from elsewhere."""

        def in_tables(file: str) -> TableSaid | None:
            return self.known.table_said(self.tables.catalog.rows[file])

        clips = (
            c for c in self.locator.clips_of(path) if in_tables(c) == in_tables(path) is not None
        )
        return [*self.locator.companions_of(path), *clips]

    def _new_step(
        self, kind: Kind, summary: str, items: list[ItemAsSeen], stated: Iterable[int]
    ) -> Step:
        tables = []
        for number in stated:
            rows = self.locator.at(items[number][0]).rows
            said = list(map(self.known.table_said, rows))
            spans = self.locator.spans(rows, said)
            tables += [(number, span, gist) for span, first in spans if (gist := said[first])]
        return Step(
            secrets.token_hex(8),
            datetime.now(UTC),
            kind,
            self.tables.places.reviewer,
            summary,
            tuple(items),
            tables=tuple(tables),
            is_naming=self.journal.is_naming and kind != "named",
        )

    def _append(self, steps: Sequence[Step]) -> None:
        self.tables.contents.require_present()
        places, (versions, n_steps) = self.tables.places, self.version
        next(log for log in self._logs if log.path == places.log_to_write).append(steps)
        self.catch_up()
        self._has_news = self.version != (versions, n_steps + len(steps))

    def _read(self) -> None:
        self.tables.contents.require_present()  # Or a log that went with them passes for none.
        versions, added = self.tables.versions(), [log.catch_up() for log in self._logs]
        if is_replaced := None in added:
            self._steps, added = {}, [log.steps for log in self._logs]
        new = [step for step in _in_order(added) if self._steps.setdefault(step.id, step) is step]
        if is_replaced or versions != self._versions or any(step.replaces for step in new):
            self._versions = versions
            self._read_tables()
            self._replay()
        elif any(step.kind == "undo" for step in new):
            self._replay()
        else:
            self._advance(new)

    def _read_tables(self) -> None:
        replaced = {paths for step in self._steps.values() for paths in step.replaces}
        try:
            self.in_tables, self._tables_problem = self.tables.read(replaced), ""
        except (UserError, OSError) as error:
            self._tables_problem = one_line(error)

    def _replay(self) -> None:
        in_tables, has_tags = self.in_tables, self.tables.has_tags
        self.known = Known(in_tables, self.locator, has_tags, self._background)
        self._has_places = any(self.tables.catalog.columns["label"])
        self.journal = Journal(self.locator, self.tables.places.reviewer)
        self._pairs = KnownPairs(in_tables.pairs, self.locator)
        taken_back = {step.of: None for step in self._steps.values() if step.kind == "undo"}
        self.undone = [self._steps[of] for of in taken_back if of in self._steps]
        self._n_changes, self._tags_problem = self._n_changes + 1, ""
        self._advance(
            [s for s in self._steps.values() if s.kind != "undo" and s.id not in taken_back]
        )

    def _advance(self, steps: Sequence[Step]) -> None:
        with without_collecting():
            for step in steps:
                if step.are_tags and not self.tables.has_tags:
                    self._tags_problem = (
                        f"{step.file} has answers about tags: use --tags (`tags: true`), "
                        "or move it away"
                    )
                    continue
                self.known.advance(step)
                self._pairs.advance(step)
                self.journal.advance(step)
            self.known.settle()
        self._n_changes += bool(steps)


def _in_order(logs: Iterable[Sequence[Step] | None]) -> Iterable[Step]:
    """Within a log that is the order of its lines, whatever the writers' clocks said."""
    return heapq.merge(*filter(None, logs), key=attrgetter("time"))
