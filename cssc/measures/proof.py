"""The proof of how many of a class were missed: its pages and its sentence."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from cssc.arrays import Indices, Mask
from cssc.catalog.evidence import Evidence
from cssc.catalog.table import Catalog
from cssc.files import digest
from cssc.solvers.recall import Checks

_GOALS = (80, 90, 95, 99)
_FEW_CHANGES, _SHARE_OF_CHANGES = 2, 0.1


class Roll:
    """A catalog's rows in the order of their contents, which moving or renaming a file keeps."""

    def __init__(self, catalog: Catalog) -> None:
        names = [key or own for key, own in zip(catalog.keys, catalog.ids, strict=True)]
        self.rows = np.array(sorted(catalog.usable_rows, key=names.__getitem__), int)
        self.places = np.full(len(catalog), -1)
        self.places[self.rows] = np.arange(len(self.rows))
        self.fingerprint = digest([names[row] for row in self.rows])


@dataclass(frozen=True)
class Standing:
    """What the answers say of one class now, by place in the roll."""

    name: str
    is_member: Mask
    is_checked: Mask

    @classmethod
    def of(cls, name: str, evidence: Evidence, roll: Roll) -> "Standing":
        members, others = (np.isin(roll.rows, own) for own in evidence.sides(name))
        return cls(name, members, members | others)

    @property
    def n_found(self) -> int:
        return int(self.is_member.sum())


@dataclass
class Page:
    """By place in the roll."""

    earlier: list[int]
    """Those that were answered elsewhere before it was drawn."""
    likely: list[int]
    drawn: list[int]
    found: list[int] = field(default_factory=list)
    """Among all three, as of its last answer. They show whether the class is still the same."""

    @property
    def shown(self) -> list[int]:
        return self.likely + self.drawn


@dataclass
class Proof:
    """It holds only what was shown when. The verdicts are the answers, so a correction counts."""

    fingerprint: str
    pages: list[Page] = field(default_factory=list)
    """The last one is open."""
    date: str = ""

    def class_name(self, evidence: Evidence, roll: Roll) -> str:
        """Whatever it is called by now. Empty if the folder or the class is no longer the same."""
        if self.fingerprint != roll.fingerprint or not self.pages:
            return ""
        found = [place for page in self.pages for place in page.found]
        labels = (evidence.labels.get(row) for row in roll.rows[found].tolist())
        for name, _ in Counter(own.name for own in labels if own).most_common(1):
            now = np.intersect1d(
                self._passed(), np.flatnonzero(Standing.of(name, evidence, roll).is_member)
            )
            if len(np.setxor1d(now, found)) <= max(_FEW_CHANGES, _SHARE_OF_CHANGES * len(found)):
                return name
        return ""

    def turn_page(
        self, standing: Standing, order: Indices, likely: Sequence[int], size: int
    ) -> None:
        """Close the open page, and draw the next. `order` is random, and the same every time."""
        if self.pages:
            last = self.pages[-1]
            last.found = [own for own in last.earlier + last.shown if standing.is_member[own]]
        is_new = np.ones(len(standing.is_checked), bool)
        is_new[self._passed(with_open_page=True)] = False
        earlier = np.flatnonzero(is_new & standing.is_checked).tolist()
        is_new[earlier] = False
        likely = [own for own in likely if is_new[own]]
        is_new[likely] = False
        drawn = order[is_new[order]][: size - len(likely)].tolist()
        found = [own for own in earlier if standing.is_member[own]]
        self.pages.append(Page(earlier, likely, drawn, found))
        self.date = str(date.today())

    def turn_back(self) -> None:
        self.pages.pop()
        if self.pages:
            self.pages[-1].found = [
                own for own in self.pages[-1].found if own in self.pages[-1].earlier
            ]

    def recent_members(self, standing: Standing) -> int:
        return sum(int(standing.is_member[page.shown].sum()) for page in self.pages[-2:])

    def checks(self, standing: Standing) -> Checks:
        """All in their order, and then what has been answered since, which is no random sample."""
        passed = self._passed()
        drawn = [own for page in self.pages[:-1] for own in page.drawn]
        order = np.append(passed, np.setdiff1d(np.flatnonzero(standing.is_checked), passed))
        return Checks(len(standing.is_checked), standing.is_member[order], np.isin(order, drawn))

    def most_left(self, standing: Standing) -> int:
        """An item whose answer has been deleted since may be a member."""
        n_forgotten = int((~standing.is_checked[self._passed()]).sum())
        return self.checks(standing).most_left() + n_forgotten

    def sentence(self, standing: Standing, number: int = 1) -> str:
        """`number` counts the proofs that were started for the class."""
        n_found, most_left = standing.n_found, self.most_left(standing)
        found = f"You found {n_found:,} item{'s' * (n_found != 1)} of “{standing.name}”."
        if standing.is_checked.all():
            return f"{found} Every item is checked, so none is left."
        bound = (
            f"at most {most_left:,} {'is' if most_left == 1 else 'are'} left, "
            f"so at least {100 * n_found // (n_found + most_left)}% are found"
            if most_left
            else "none is left"
        )
        failed = (
            " An earlier bound failed, since more were found than it allowed. "
            "This one rests only on the checks since."
        )
        again = f" This is proof {number} for the class, and each has a 5% chance of a false bound."
        has_failed = len(self.checks(standing).attempts) > 1
        return f"{found} With 95% confidence {bound}.{failed * has_failed}{again * (number > 1)}"

    def offers(self, standing: Standing) -> list[dict[str, int]]:
        """What further checks would show, if they meet no member."""
        checks, n_found, now = self.checks(standing), standing.n_found, self.most_left(standing)
        goals = {math.floor(n_found * (100 - percent) / percent) for percent in _GOALS}
        return [
            {
                "left": left,
                "percent": 100 * n_found // (n_found + left),
                "checks": checks.more_to_show(left),
            }
            for left in sorted(goals, reverse=True)
            if left < now and n_found
        ]

    def _passed(self, with_open_page: bool = False) -> Indices:
        parts = [own for page in self.pages for own in (page.earlier, page.shown)]
        return np.array([p for own in (parts if with_open_page else parts[:-1]) for p in own], int)
