"""How many labels were given, and which look wrong, when a span's are in no row of the result."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cssc.catalog.spans import Span
from cssc.catalog.table import Catalog
from cssc.verdicts.predictions import Predictions


class SuspectWindow(NamedTuple):
    file: str
    span: Span
    said: str
    model_thinks: str


class GivenLabels(NamedTuple):
    """A file that has its class as a whole counts once. In any other, each labelled window does."""

    n_rows: int
    suspect_rows: Mapping[int, int]
    """Each with the class that the model would give instead."""
    n_windows: Mapping[str, int]
    """By class."""
    suspect_windows: Sequence[SuspectWindow]

    @classmethod
    def of(cls, listed: Predictions, found: Predictions, catalog: Catalog) -> "GivenLabels":
        """`listed` has the rows of predictions.csv, and `found` those of the catalog."""
        suspects = zip(listed.suspect_labels, listed.suspect_classes, strict=True)
        of_rows = sum(listed.given), {row: thinks for row, thinks in suspects if listed.given[row]}
        if not (catalog.is_by_file and catalog.has_windows) or found.tags is not None:
            return cls(*of_rows, {}, [])
        windows = {
            row: (item.file, item.span, found.class_name(found.predicted[row]))
            for row, item in enumerate(catalog)
            if item.span and found.given[row] and not listed.given[listed.row_of[item.file]]
        }
        suspect_windows = [
            SuspectWindow(*windows[row], found.class_name(thinks))
            for row, thinks in zip(found.suspect_labels, found.suspect_classes, strict=True)
            if row in windows
        ]
        return cls(*of_rows, Counter(said for *_, said in windows.values()), suspect_windows)

    @property
    def total(self) -> int:
        return self.n_rows + sum(self.n_windows.values())

    @property
    def n_suspects(self) -> int:
        return len(self.suspect_rows) + len(self.suspect_windows)
