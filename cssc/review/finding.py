"""The page's Find view: the likeliest members of a class, and the items that are like none seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cssc.answers.steps import Step
from cssc.review import saying
from cssc.review.advice import GROUP_SIZE, Advice, Group
from cssc.review.session import Session
from cssc.support.arrays import Indices, Mask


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
        is_open = page and session.are_present(page.paths) and session.is_open(page.paths, label)
        is_of_part = not ((advice := self._advice()) and advice.stage.is_complete)
        if not (page and is_open) or (page.is_of_part and not is_of_part and not label):
            paths = self.likeliest(label, GROUP_SIZE) if label else self._new()
            page = self._pages[label] = FindPage(tuple(paths), is_of_part=is_of_part)
        return page

    def start_from(self, path: str, label: str) -> None:
        """The class's next page has the items that are most like this one."""
        self._pages[label] = FindPage(tuple(self.likeliest(label, GROUP_SIZE, like=path)))

    def likeliest(
        self,
        label: str,
        size: int,
        unsaved: tuple[Sequence[str], Sequence[str]] = ((), ()),
        like: str = "",
    ) -> list[str]:
        """`unsaved` are the paths that are about to be saved as of the class, and as not."""
        if not (advice := self._advice()):
            return []
        saved = advice.classifier.sides(self._session.book.evidence(), label)
        members, others = (
            np.union1d(rows, self._rows(advice, paths))
            for rows, paths in zip(saved, unsaved, strict=True)
        )
        askable = self._unskipped(advice)
        askable[members] = askable[others] = False
        if like:
            members, others = self._rows(advice, [like]), others[:0]
        found = advice.search.likeliest(members, others, askable, size)
        return [advice.result.paths[row] for row in found]

    def answer(self, group: Group, ticked: Sequence[str], unticked: Sequence[str]) -> None:
        saying.check_group(self._session, group, group.label, ticked, unticked, "find")
        self._pages.clear()

    def look_on(self, paths: Sequence[str]) -> None:
        """From a page of new things. It says nothing about them but that they were seen."""
        self._session.note("look", "a page as seen", paths)
        self._pages.pop("", None)

    def curve(self, label: str) -> list[tuple[int, int]]:
        """After each of its pages, the items checked and those of them that have the class now."""
        session, points = self._session, [(0, 0)]
        for paths in session.book.journal.searches.get(label, ()):
            n_found = sum(bool(session.has(path, label)) for path in paths)
            points.append((points[-1][0] + len(paths), points[-1][1] + n_found))
        return points

    def bring_back(self, step: Step) -> None:
        """The page of a step that was undone."""
        if step.kind in ("find", "look"):
            paths = self._session.book.journal.paths_of(step)
            ticked = (
                paths[number] for number in step.yes.get(step.name, ()) if number < len(paths)
            )
            self._pages[step.name] = FindPage(tuple(paths), frozenset(ticked))

    def _new(self) -> list[str]:
        """What a search for another class has passed over is as new as it was."""
        if not (advice := self._advice()):
            return []
        book, askable = self._session.book, self._unskipped(advice)
        named = (book.tables.catalog.ids[row] for row in book.evidence().names)
        seen = ~askable
        seen[self._rows(advice, [*named, *book.journal.looked_at])] = True
        return [advice.result.paths[row] for row in advice.search.new(seen, askable, GROUP_SIZE)]

    def _advice(self) -> Advice | None:
        """Only if its rows are those that the answers are numbered by."""
        advice = self._session.advice
        return advice if advice and advice.stage is self._session.stage else None

    def _unskipped(self, advice: Advice) -> Mask:
        """Over the model's rows, of which the items are the first."""
        unskipped = np.arange(len(advice.geometry.islands)) < len(advice.result.paths)
        unskipped[self._rows(advice, list(self._session.book.journal.skipped))] = False
        return unskipped

    def _rows(self, advice: Advice, paths: Sequence[str]) -> Indices:
        """In the model. A long clip is there by the window that shows it best."""
        items = (advice.rows.item_of(path) for path in paths)
        rows = advice.result.row_of
        return np.array([rows[item] for item in items if item in rows], np.intp)
