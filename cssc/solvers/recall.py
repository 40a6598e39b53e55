"""How many of a class are left among the unchecked rows, by a bound that holds whenever one stops.

Suppose that the class has `total` members. A row that is drawn at random from the unchecked ones is
then a member with the chance p = (total - found) / unchecked, however the earlier rows were chosen.
Betting against that is a fair game, so by Ville's inequality the stake ever grows twentyfold
with a probability of at most 5%. The totals at which it has are ruled out. Waudby-Smith and Ramdas
(2020) give such bounds for sampling without replacement.

Those 5% show when more members are found than the bound allowed. The checks after that moment are
a fair game again, so a new bound rests on them alone.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cssc.support.arrays import Array, Indices, Mask

_ODDS = 20
_RATES = np.array([0, 0.15, 0.4, 0.65, 0.85])
"""Each bet is that members come at this share of the supposed rate."""
_STAKES = np.array([0.7, 0.1, 0.08, 0.07, 0.05])
"""Most is on meeting none, as after a good search. The rest survives a surprise."""


@dataclass(frozen=True)
class Checks:
    n_unchecked: int
    """Before the first of them."""
    is_member: Mask
    is_random: Mask
    """In their order. The others may have been chosen in any way that ignores the later draws."""

    def most_left(self) -> int:
        """With 95% confidence."""
        checks = self.attempts[-1]
        n_found, n_left = int(checks.is_member.sum()), self.n_unchecked - len(self.is_member)
        possible = range(n_found, n_found + n_left + 1)
        return bisect_left(possible, True, key=lambda n: bool(checks._ruling_out(n).any())) - 1

    @cached_property
    def attempts(self) -> list["Checks"]:
        """All, and then those after each find that refuted the bound."""
        finds = np.flatnonzero(self.is_member)

        def refutes(number: int) -> bool:
            return bool(self._ruling_out(number + 1)[: finds[number] + 1].any())

        if (number := bisect_left(range(len(finds)), True, key=refutes)) == len(finds):
            return [self]
        first = int(finds[number]) + 1
        later = Checks(self.n_unchecked - first, self.is_member[first:], self.is_random[first:])
        return [self, *later.attempts]

    def more_to_show(self, most_left: int) -> int:
        """The further random checks after which at most so many are left, if none is a member."""
        if len(self.attempts) > 1:
            return self.attempts[-1].more_to_show(most_left)
        n_done, n_left = len(self.is_member), self.n_unchecked - len(self.is_member)
        if n_left <= most_left:
            return 0
        misses = np.zeros(n_left - most_left, bool)
        future = Checks(
            self.n_unchecked, np.append(self.is_member, misses), np.append(self.is_random, ~misses)
        )
        enough = np.flatnonzero(future._ruling_out(int(self.is_member.sum()) + most_left + 1))
        return max(int(enough[0]) + 1 - n_done, 0) if len(enough) else len(misses)

    def _ruling_out(self, total: int) -> Mask:
        """After each check, whether the stake against that many members has grown enough."""
        found_before: Indices = np.cumsum(self.is_member) - self.is_member
        unchecked = self.n_unchecked - np.arange(len(self.is_member))
        chances: Array = ((total - found_before) / unchecked).clip(0, 1 - 1e-12)[:, None]
        gains = np.where(self.is_member[:, None], _RATES, (1 - _RATES * chances) / (1 - chances))
        with np.errstate(divide="ignore"):
            growth = np.cumsum(np.where(self.is_random[:, None], np.log(gains), 0), axis=0)
        return np.asarray(np.exp(np.minimum(growth, 50)) @ _STAKES >= _ODDS)


def n_likely(size: int, recent_members: int) -> int:
    """Of the next page, how many are the model's choice, given the members in the last two.

    Only random checks lower the bound, but each member that they meet sets it back.
    """
    return min(size * recent_members // 4, size * 5 // 6)
