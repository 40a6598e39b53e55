"""A simulated person who knows the true classes, answers what is asked, and counts the seconds."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np

from cssc.solvers.belief import BeliefCSSC
from cssc.solvers.clusters import PUT_ASIDE, find_clusters, representatives
from cssc.solvers.groups import GROUP_SECONDS, NAMING_SECONDS, group_seconds
from cssc.support.arrays import UNLABELLED, Indices

PAIR_SECONDS, NEW_CLASS_SECONDS = 1.5, 5.0
GROUP_SIZE = 24
_WORTH_NAMING = 6


@dataclass
class Person:
    classes: Indices
    """The truth; -1 for a row of no class that the person would name."""
    labels: Indices
    """Those given so far. Answers are added in place."""
    slip_rate: float = 0.0
    """The share of tiles that are ticked wrongly."""
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    seconds: float = 0.0
    must_link: list[tuple[int, int]] = field(default_factory=list)
    cannot_link: list[tuple[int, int]] = field(default_factory=list)
    others: list[int] = field(default_factory=list)
    chosen: list[int] = field(default_factory=list)
    """The rows that the model has asked about."""

    def teach(self, model: BeliefCSSC) -> BeliefCSSC:
        return model.refit(self.labels, self.must_link, self.cannot_link, self.others, self.chosen)

    def check_groups(
        self, model: BeliefCSSC, seconds: Sequence[float], among: Indices | None = None
    ) -> Iterator[tuple[float, Indices]]:
        """At each of these times, the predictions from the groups that are finished by then."""
        for limit in sorted(seconds):
            while self.seconds <= limit:
                predicted = self.teach(model).transduction_
                label, rows = model.suggest_group(GROUP_SIZE, among)
                if not len(rows):
                    break
                self.check(label, rows)
            yield limit, predicted

    def name_groups(self, model: BeliefCSSC, limit: float) -> Indices:
        """The predictions at that time, for one who starts on the overview.

        They name its groups from the largest down, page after page, and check single groups once
        no large one is left.
        """
        while self.seconds + GROUP_SECONDS < limit:
            unnamed = np.flatnonzero(self.teach(model).transduction_ == UNLABELLED)
            numbers, typicality = find_clusters(model.geometry, unnamed, model.tuning)
            order = np.argsort(-typicality, kind="stable")
            groups = [unnamed[order][numbers[order] == number] for number in np.unique(numbers)]
            groups = [
                g
                for g in groups
                if len(g) >= _WORTH_NAMING and np.isin(g, self.others).sum() < PUT_ASIDE
            ]
            if not groups:
                return next(self.check_groups(model, [limit]))[1]
            for rows in sorted(groups, key=len, reverse=True):
                before = deepcopy(self)
                self.check(
                    UNLABELLED, rows[representatives(len(rows), model.tuning)], is_chosen=False
                )
                self.seconds -= GROUP_SECONDS
                if self.seconds + GROUP_SECONDS > limit:
                    return before.teach(model).transduction_
            self.seconds += GROUP_SECONDS  # Once a page.
        return self.teach(model).transduction_

    def answer(self, pairs: Indices) -> None:
        for a, b in pairs.tolist():
            same = self.classes[a] == self.classes[b] != UNLABELLED
            (self.must_link if same else self.cannot_link).append((a, b))
        self.chosen += pairs[:, 0].tolist()
        self.seconds += PAIR_SECONDS * len(pairs)

    def check(self, label: int, rows: Indices, is_chosen: bool = True) -> None:
        """A group with no proposed class is named after the commonest kind in it."""
        if label == UNLABELLED:
            label = int(np.bincount(self.classes[rows] + 1).argmax()) - 1
            is_new = label != UNLABELLED and label not in self.labels
            self.seconds += NEW_CLASS_SECONDS if is_new else NAMING_SECONDS
        fit = (self.classes[rows] == label) ^ (self.rng.random(len(rows)) < self.slip_rate)
        self.seconds += group_seconds(len(rows), int(fit.sum()))
        self.chosen += rows[~fit | is_chosen].tolist()
        if label == UNLABELLED:
            self.others += rows[fit].tolist()
            return
        self.labels[rows[fit]] = label
        for example in np.flatnonzero(self.labels == label)[:1].tolist():
            self.cannot_link += [(row, example) for row in rows[~fit].tolist()]
