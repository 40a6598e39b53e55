"""The proof of how many of a class were missed: its pages and its sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile

import numpy as np

from cssc.answers.steps import ProofPage
from cssc.catalog.evidence import Evidence
from cssc.catalog.table import Catalog
from cssc.solvers.recall import Checks
from cssc.support.arrays import Indices, Mask
from cssc.support.files import digest
from cssc.verdicts.rows import units_of

_GOALS = (80, 90, 95, 99)


class Roll:
    """The rows of the results in the order of their contents, which moving a file keeps."""

    def __init__(self, listed: Catalog, of_windows: bool = False) -> None:
        units = sorted(units_of(listed, of_windows), key=lambda unit: unit.key or unit.path)
        self.paths = [unit.path for unit in units]
        self.fingerprint = digest([unit.key or unit.path for unit in units])
        self.places = np.full(len(listed), -1)
        """For each row of the catalog. A long clip's windows share one."""
        sizes = [len(unit.rows) for unit in units]
        self.places[[row for unit in units for row in unit.rows]] = np.repeat(
            range(len(units)), sizes
        )
        self.sizes = np.array(sizes)
        self.noun = "window" if of_windows and listed.has_windows else "item"


@dataclass(frozen=True)
class Standing:
    """What the answers say of one class now, by place in the roll."""

    name: str
    is_member: Mask
    is_checked: Mask
    noun: str = "item"

    @classmethod
    def of(cls, name: str, evidence: Evidence, roll: Roll) -> "Standing":
        """A long clip is a member if any window is, and else is checked only if all of them are."""
        n_members, n_others = (
            np.bincount(roll.places[rows], minlength=len(roll.paths))
            for rows in evidence.sides(name)
        )
        return cls(name, n_members > 0, (n_members > 0) | (n_others == roll.sizes), roll.noun)

    @property
    def n_found(self) -> int:
        return int(self.is_member.sum())

    def after(self, members: Sequence[int], others: Sequence[int]) -> "Standing":
        is_member, is_checked = self.is_member.copy(), self.is_checked.copy()
        is_member[list(members)] = is_checked[[*members, *others]] = True
        return Standing(self.name, is_member, is_checked, self.noun)


@dataclass
class Proof:
    """It holds only what was shown when. The verdicts are the answers, so a correction counts."""

    fingerprint: str
    seed: tuple[int, ...]
    number: int = 1
    """Among the proofs that were started for its class."""
    id: str = ""
    pages: list[ProofPage] = field(default_factory=list)
    """The last one is open."""
    last_checked: date | None = None
    is_merged: bool = False
    """Whether its class has taken another in, which makes it a different class."""

    def next_page(self, standing: Standing, likely: Sequence[int], size: int) -> ProofPage:
        passed = self._passed(with_open_page=True)
        is_new = np.ones(len(standing.is_checked), bool)
        is_new[passed] = False
        earlier = np.flatnonzero(is_new & standing.is_checked).tolist()
        is_new[earlier] = False
        # Those whose answers were taken back, as by another review, are asked again first.
        again = passed[~standing.is_checked[passed]].tolist()
        likely = [*again, *(place for place in dict.fromkeys(likely) if is_new[place])][:size]
        is_new[likely] = False
        # This generator's stream is frozen, so a proof goes on after an upgrade.
        order = np.random.RandomState(list(self.seed)).permutation(len(is_new))
        return ProofPage(earlier, likely, order[is_new[order]][: size - len(likely)].tolist())

    def recent_members(self, standing: Standing) -> int:
        return sum(int(standing.is_member[page.shown].sum()) for page in self.pages[-2:])

    def checks(self, standing: Standing) -> Checks:
        """All in their order, and then what has been answered since, which is no random sample."""
        passed = self._passed()
        # With a gap in it, the rest of the sample might lack just its members.
        draws = (place for page in self.pages[:-1] for place in page.drawn)
        drawn = list(takewhile(standing.is_checked.__getitem__, draws))
        order = np.append(passed, np.setdiff1d(np.flatnonzero(standing.is_checked), passed))
        return Checks(len(standing.is_checked), standing.is_member[order], np.isin(order, drawn))

    def sentence(self, standing: Standing) -> str:
        checks, n_found, noun = self.checks(standing), standing.n_found, standing.noun
        most_left = checks.most_left() + self._n_forgotten(standing)
        found = f"You found {n_found:,} {noun}{'s' * (n_found != 1)} of “{standing.name}”."
        if standing.is_checked.all():
            return f"{found} Every {noun} is checked, so none is left."
        bound = (
            f"at most {most_left:,} {'is' if most_left == 1 else 'are'} left, "
            f"so at least {100 * n_found // (n_found + most_left)}% are found"
            if most_left
            else "none is left"
        )
        failed = (
            " An earlier bound failed, since more were found than it allowed. "
            "This one rests only on the checks since."
        ) * (len(checks.attempts) > 1)
        again = (
            f" This is proof {self.number} for the class. Each has a 5% chance of a false bound."
        ) * (self.number > 1)
        return f"{found} With 95% confidence {bound}.{failed}{again}"

    def offers(self, standing: Standing) -> list[dict[str, int]]:
        """What further checks would show, if they meet no member."""
        checks, n_found = self.checks(standing), standing.n_found
        now = checks.most_left() + self._n_forgotten(standing)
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

    def _n_forgotten(self, standing: Standing) -> int:
        """An item whose answer has been taken back since may be a member."""
        return int((~standing.is_checked[self._passed()]).sum())

    def _passed(self, with_open_page: bool = False) -> Indices:
        parts = [part for page in self.pages for part in (page.earlier, page.shown)]
        places = (place for part in (parts if with_open_page else parts[:-1]) for place in part)
        return np.array(list(dict.fromkeys(places)), int)
