"""The results beside a table that a person has checked."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from cssc.catalog.companions import is_raw_beside_its_still
from cssc.catalog.lookup import spelt_as
from cssc.catalog.names import is_other
from cssc.measures.tallies import NO_NAMED_CLASS, Confusion, Share, Tally
from cssc.verdicts.editions import Edition

SCORE_COLUMNS = (
    *("class", "n_true", "n_predicted", "n_right"),
    *("precision", "precision_low", "precision_high", "recall", "recall_low", "recall_high"),
)


@dataclass(frozen=True)
class TruthScore:
    classes: list[str]
    accuracy: Share
    sure: Share
    """Of the items whose every name is sure."""
    tally: Tally
    confusion: Confusion
    n_taught: int
    """The table's items that are left out."""

    @classmethod
    def of(cls, edition: Edition, truth: Mapping[int, list[str]]) -> "TruthScore":
        """`truth` has names by row. An item of no named class is right when it gets none."""
        found, taught = edition.predictions, taught_rows(edition)
        classes = [name for name in found.classes if not is_other(name)]
        typed = sorted({name for names in truth.values() for name in names})
        spellings = dict(zip(typed, spelt_as(classes, typed), strict=True))
        tally, confusion, outcomes, sure_outcomes = Tally(), Confusion(), [], []
        for row in sorted(truth.keys() - taught):
            if is_raw_beside_its_still(edition.catalog[row]):
                continue
            true_names = {spellings[name] for name in truth[row] if not is_other(name)}
            named = true_names.intersection(classes)
            predicted = {found.classes[said.number] for said in found.said_of(row)} & {*classes}
            tally.add(named or {NO_NAMED_CLASS}, predicted or {NO_NAMED_CLASS})
            confusion.add(true_names, predicted)
            outcomes.append(named == predicted)
            if predicted and row not in found.doubtful:
                sure_outcomes.append(named == predicted)
        accuracy, sure = (Share(sum(o), len(o) - sum(o)) for o in (outcomes, sure_outcomes))
        return cls(classes, accuracy, sure, tally, confusion, len(taught & truth.keys()))

    @property
    def scored_names(self) -> list[str]:
        tally = self.tally
        has_other = any(NO_NAMED_CLASS in part for part in (tally.right, tally.wrong, tally.missed))
        return self.classes + [NO_NAMED_CLASS] * has_other

    def rows(self) -> list[list[Any]]:
        rows = []
        for name in self.scored_names:
            precision, recall = self.tally.precision(name), self.tally.recall(name)
            counts = sum(recall), sum(precision), precision.n_right
            rows.append([name, *counts, *_cells(precision), *_cells(recall)])
        return rows


def taught_rows(edition: Edition) -> Set[int]:
    """Those of which anything was said, their RAW files and Live Photos, and their copies."""
    found, catalog, answered = edition.predictions, edition.catalog, {*edition.answered}
    rows = {
        row
        for row, path in enumerate(found.paths)
        if found.given[row] or path in answered or any(said.is_given for said in found.said_of(row))
    }
    shots = [item.follows or item.id for item in catalog]
    taught_shots, keys = {shots[row] for row in rows}, {catalog.keys[row] for row in rows} - {""}
    keys = keys.union(*(copies for copies in edition.copies if not keys.isdisjoint(copies)))
    return {r for r, key in enumerate(catalog.keys) if key in keys or shots[r] in taught_shots}


def _cells(share: Share) -> list[Any]:
    return (
        [""] * 3 if share.value is None else [round(x, 4) for x in (share.value, *share.bounds())]
    )
