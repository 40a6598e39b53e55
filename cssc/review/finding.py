"""The page's Find view: the likeliest members of a class, and the items that are like none seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cssc.answers.journal import Step
from cssc.arrays import Mask
from cssc.review.advice import GROUP_SIZE, Advice, Group
from cssc.review.session import Session


@dataclass(frozen=True)
class FindPage:
    paths: tuple[str, ...]
    ticked: frozenset[str] = frozenset()
    """Before its answer was undone."""
    is_of_part: bool = False
    """Whether it was drawn while some files were still unread."""


class Finding:
    """A page stays until it is answered, whatever the model prefers by then."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._pages: dict[str, FindPage] = {}
        """By class. The empty name is that of "something new"."""

    def page(self, label: str) -> FindPage:
        session, page = self._session, self._pages.get(label)
        is_open = page and session.record.is_open(page.paths, label)
        is_of_part = not ((advice := self._advice()) and advice.stage.is_complete)
        is_outgrown = page and page.is_of_part and not is_of_part and not label
        if not (page and is_open and session.are_present(page.paths)) or is_outgrown:
            paths = self.likeliest(label, GROUP_SIZE) if label else self._new()
            page = self._pages[label] = FindPage(tuple(paths), is_of_part=is_of_part)
        return page

    def start_from(self, path: str, label: str) -> None:
        """The class's next page has the items that are most like this one."""
        self._pages[label] = FindPage(tuple(self.likeliest(label, GROUP_SIZE, path)))

    def likeliest(self, label: str, size: int, like: str = "") -> list[str]:
        if not (advice := self._advice()):
            return []
        members, others = advice.classifier.sides(self._session.record.evidence(), label)
        askable, rows = self._unskipped(advice), advice.result.row_of
        askable[members] = askable[others] = False
        if like in rows:
            members, others = np.array([rows[like]]), others[:0]
        found = advice.search.likeliest(members, others, askable, size)
        return [advice.result.paths[row] for row in found]

    def answer(self, group: Group, ticked: Sequence[str], unticked: Sequence[str]) -> None:
        self._session.check_group(group, group.label, ticked, unticked, "find")
        self._pages.clear()

    def look_on(self, paths: Sequence[str]) -> None:
        """From a page of new things. It says nothing about them but that they were seen."""
        self._session.record.add(Step("look", list(paths), summary="a page as seen"), {})
        self._pages.pop("", None)

    def curve(self, label: str) -> list[tuple[int, int]]:
        """After each of its pages, the items checked and those of them that have the class now."""
        record, points = self._session.record, [(0, 0)]
        for step in record.journal.steps:
            if step.action in ("find", "prove") and step.proposed == label:
                n_found = sum(bool(record.has(path, label)) for path in step.paths)
                points.append((points[-1][0] + len(step.paths), points[-1][1] + n_found))
        return points

    def take_back(self, step: Step) -> None:
        if step.action in ("find", "look"):
            ticked = set(step.paths) - set(step.unticked) if step.action == "find" else ()
            self._pages[step.proposed] = FindPage(tuple(step.paths), frozenset(ticked))

    def _new(self) -> list[str]:
        if not (advice := self._advice()):
            return []
        record, rows, askable = self._session.record, advice.result.row_of, self._unskipped(advice)
        # What a search for another class has passed over is as new as it was.
        named = (path for path, label in record.labels.items() if label.name or not label.lacks)
        looked = (path for s in record.journal.steps if s.action == "look" for path in s.paths)
        seen = ~askable
        seen[[rows[path] for path in (*named, *looked) if path in rows]] = True
        return [advice.result.paths[row] for row in advice.search.new(seen, askable, GROUP_SIZE)]

    def _advice(self) -> Advice | None:
        """Only if its rows are those that the answers are numbered by."""
        advice = self._session.advice
        return advice if advice and advice.stage is self._session.stage else None

    def _unskipped(self, advice: Advice) -> Mask:
        """Over the model's rows, of which the items are the first."""
        rows = advice.result.row_of
        unskipped = np.arange(len(advice.geometry.islands)) < len(rows)
        unskipped[[rows[own] for own in self._session.record.journal.skipped if own in rows]] = (
            False
        )
        return unskipped
