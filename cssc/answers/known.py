"""What is known of each item: the tables, and then the statements of the steps in their order.

The later statement wins. A table has no times, so each step holds what the tables then said of its
items, and a table that says something else by now is the later one.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from cssc.answers.locating import Located, Locator
from cssc.answers.steps import Step, TableSaid
from cssc.catalog.evidence import Evidence, Remark
from cssc.catalog.labels import NOTHING_SAID, Label, Origin, Statement
from cssc.catalog.lookup import as_it_looks
from cssc.catalog.names import is_other, tags_in

_THEN = Origin("table")
Background: TypeAlias = Callable[[Collection[str]], str]


class _Told(NamedTuple):
    """Of one row."""

    by_steps: Label
    by_tables: TableSaid | None
    """At the last of those steps."""
    has_moved: bool
    """Since then."""
    had_places: bool


class Known:
    def __init__(
        self, tables: Evidence, locator: Locator, has_tags: bool, background: Background
    ) -> None:
        self._locator, self._has_tags, self._background = locator, has_tags, background
        self._tables = dict(tables.labels)
        """Under the names that the classes have by now."""
        self._table_names: Collection[str] | None = tables.class_counts
        self._told: dict[int, _Told] = {}
        self.labels, self.class_counts = dict(tables.labels), Counter(tables.class_counts)
        self._outdated: set[int] = set()
        self._spellings = {as_it_looks(name): name for name in tables.class_counts}
        self._remarks: dict[int, Remark] = {}
        self._lost: dict[str, Remark] = {}

    def settle(self) -> None:
        """After any number of steps, bring the labels and their counts up to date."""
        counts = self.class_counts
        for row in sorted(self._outdated):
            if before := self.labels.pop(row, None):
                counts.subtract(before.tags)
            if label := self._label(row):
                self.labels[row] = label
                counts.update(label.tags)
        self.class_counts, self._outdated = +counts, set()

    @property
    def remarks(self) -> list[Remark]:
        return [*self._remarks.values(), *self._lost.values()]

    def spelling(self, name: str) -> str:
        """Names that look alike are one, spelt as first seen."""
        if name not in self._spellings:
            self._spellings[name] = self._spellings.setdefault(as_it_looks(name), name)
        return self._spellings[name]

    def table_said(self, row: int) -> TableSaid | None:
        return _gist(self._tables.get(row))

    def rows_with_tables_on(self, names: Collection[str]) -> list[int]:
        """Those of which the tables mention one of the names, or did at their last step."""
        now = ((row, _gist(label)) for row, label in self._tables.items())
        then = ((row, told.by_tables) for row, told in self._told.items())
        return sorted({row for row, said in (*now, *then) if _mentions(said, names)})

    def advance(self, step: Step) -> None:
        then = self._tables_at(step) if step.tables else {}
        if step.kind in ("rename", "merge"):
            self._rename(step, then)
            return
        origin = Origin("log", step.file, step.line)
        for has, numbers_by_name in ((False, step.no), (True, step.yes)):
            for name, numbers in numbers_by_name.items():
                said = Statement(self.spelling(name), has, origin)
                for number in numbers:
                    item = self._locator.find(step.items[number])
                    if not (item.has_moved and number in step.copied and self._is_answered(item)):
                        self._state(item, said, step, then)

    def _is_answered(self, item: Located) -> bool:
        """Under its own path. What was said of a copy that is gone does not overrule that."""
        return any(row in self._told and not self._told[row].has_moved for row in item.rows)

    def _state(
        self, item: Located, said: Statement, step: Step, then: dict[int, TableSaid]
    ) -> None:
        rows, is_class = item.rows if said.has else item.inside, not step.are_tags
        if item.remark and said.has:
            self._lost[item.path] = Remark(item.path, "", said.name, item.remark)
        if item.is_of_file:
            said = said._replace(is_of_file=True)
            rows = self._open_to(said, rows, is_class) if said.has else rows
        for row in rows:
            earlier = self._standing(row, then.get(row)) if row in self._told else NOTHING_SAID
            label = earlier.after(said, is_class)
            self._told[row] = _Told(label, then.get(row), item.has_moved, step.had_places)
        self._outdated.update(rows)

    def _open_to(self, said: Statement, windows: Sequence[int], is_class: bool) -> Sequence[int]:
        """A yes to a whole clip leaves those of its spans that do not contradict it."""
        labels = [self._label(row) for row in windows]
        background = self._background({said.name, *(label.name for label in labels)} - {""})
        if is_class and said.name == background:
            return windows
        fitting = (said.name, background) if is_class else (said.name,)
        left = [
            row
            for row, label in zip(windows, labels, strict=True)
            if not any(
                not span.is_of_file and span.name in (fitting if span.has else fitting[:1])
                for span in label.statements
            )
        ]
        return left if left or any(label.has(said.name) for label in labels) else windows

    def _rename(self, step: Step, then: dict[int, TableSaid]) -> None:
        old, new, is_merge = self.spelling(step.name), step.new_name, step.kind == "merge"
        self._spellings = {k: v for k, v in self._spellings.items() if v != old}
        new = self.spelling(new)
        listed = {row for item in step.items for row in self._locator.find(item).rows}
        for row, told in self._told.items():
            tables = then.get(row) if row in listed else told.by_tables
            by_steps, by_tables = self._standing(row, tables), _as_label(tables)
            if words := by_steps.about(old) or (is_merge and by_steps.about(new)):
                # What the two said together must hold, whatever the tables say by themselves.
                said = by_steps.before(by_tables).renamed(old, new, is_merge).about(new)
                said = words._replace(name=new, has=said.has if said else None)
                by_steps = by_steps.without([old]).after(said, is_class=False)
            elif by_steps.about(new):
                by_steps = by_steps.without([new])
            if tables and _mentions(tables, (old, new)):
                tables = _gist(by_tables.renamed(old, new, is_merge), is_of_place=tables[3])
            self._told[row] = told._replace(by_steps=by_steps, by_tables=tables)
        away = [row for item in step.away for row in self._locator.find(item).rows]
        self._rename_in_tables(old, new, is_merge, then, away)
        self._outdated.update(self._told)
        self._table_names = None
        self._lost = {
            k: v._replace(said=new) if v.said == old else v for k, v in self._lost.items()
        }

    def _rename_in_tables(
        self, old: str, new: str, is_merge: bool, then: dict[int, TableSaid], away: list[int]
    ) -> None:
        """For as long as they keep the old name, also in the rows and the files that come later."""
        had_it = [row for row, said in then.items() if _mentions(said, [old])]
        keep_it = any(self._tables.get(row, NOTHING_SAID).about(old) for row in had_it + away)
        is_of_folder = any(then[row][3] for row in had_it)
        for row, label in self._tables.items():
            is_newcomer = is_of_folder and row not in then and label.is_of_place
            # What they said of the new name before then was about another class.
            is_outdated = label.about(new) and label.stated(new) == _as_label(then.get(row)).stated(
                new
            )
            if (keep_it or is_newcomer) if label.about(old) else is_outdated:
                self._tables[row] = label.renamed(old, new, is_merge)
                self._outdated.add(row)

    def _label(self, row: int) -> Label:
        table = self._tables.get(row)
        if row not in self._told:
            return table or NOTHING_SAID
        standing = self._standing(row, _gist(table))
        self._remarks.pop(row, None)
        if table and (standing is not self._told[row].by_steps or self._told[row].has_moved):
            self._note_disagreement(row, standing, table)
        label = standing.before(table)
        if self._has_tags and any(map(is_other, label.tags)):
            return label.without(filter(is_other, label.tags))._replace(scope="all")
        return label

    def _standing(self, row: int, now: TableSaid | None) -> Label:
        """What the steps say, less what the tables have come to contradict since."""
        by_steps, then, has_moved, had_places = self._told[row]
        if (
            not now
            or now == then
            or (now[3] and not self._is_new_place(then, has_moved or had_places))
        ):
            return by_steps
        before, after = _as_label(then), _as_label(now)

        def is_news(name: str) -> bool:
            return after.has(name) not in (None, before.has(name))

        if by_steps.scope == "class" and any(map(is_news, after.tags)):
            by_steps = by_steps.without(by_steps.tags)._replace(scope="some")
        names = (s.name for s in by_steps.statements if after.has(s.name) != s.has)
        return by_steps.without(filter(is_news, names))

    def _is_new_place(self, then: TableSaid | None, is_comparable: bool) -> bool:
        """Not if subfolders or keywords only count since an option, or a subfolder was renamed."""
        if not then:
            return is_comparable
        if not then[3]:  # A row has gone, and the place shows again.
            return False
        if self._table_names is None:
            self._table_names = Evidence(self._tables).class_counts
        return any(tag in self._table_names for tag in tags_in(then[0]))

    def _note_disagreement(self, row: int, standing: Label, table: Label) -> None:
        final, told, path = standing.before(table), self._told[row], self._locator.catalog.ids[row]
        is_elsewhere = table.is_of_place and _gist(table) != told.by_tables
        if is_elsewhere and table.scope == "class" and standing.name not in ("", table.name):
            reason = "kept, though the file is now in the folder of another class"
            self._remarks[row] = Remark(path, "", standing.name, reason)
        for said in told.by_steps.statements:
            if said.has is not None and final.has(said.name) != said.has:
                reason = "gives way, since a table, subfolder or keyword said otherwise later"
                words = said.name if said.has else f"not {said.name}"
                self._remarks[row] = Remark(path, "", words, reason)

    def _tables_at(self, step: Step) -> dict[int, TableSaid]:
        find, part_of = self._locator.find, self._locator.part_of
        return {
            row: said
            for number, span, said in step.tables
            for row in (
                part_of(step.items[number], span) if span else find(step.items[number])
            ).rows
        }


def _gist(label: Label | None, is_of_place: bool | None = None) -> TableSaid | None:
    if not label:
        return None
    is_of_place = label.is_of_place if is_of_place is None else is_of_place
    return label.name, tuple(label.lacks), label.scope, is_of_place


def _as_label(said: TableSaid | None) -> Label:
    if not said:
        return NOTHING_SAID
    words = [*((tag, True) for tag in tags_in(said[0])), *((tag, False) for tag in said[1])]
    return Label.stating((Statement(name, has, _THEN) for name, has in words), said[2])


def _mentions(said: TableSaid | None, names: Iterable[str]) -> bool:
    return bool(said and not {*tags_in(said[0]), *said[1]}.isdisjoint(names))
