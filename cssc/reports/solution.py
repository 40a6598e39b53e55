"""A classified data set, in plain values."""

from dataclasses import dataclass
from pathlib import Path

from cssc.files import read_json


@dataclass(frozen=True)
class Solution:
    """Items and classes are referred to by their positions in `paths` and `classes`."""

    paths: list[str]
    classes: list[str]
    predicted: list[int]
    """-1 where no label reaches the item."""
    confidence: list[float]
    given: list[bool]
    n_pairs: int
    pair_error_rate: float
    suspect_labels: list[int]
    suspect_pairs: list[tuple[int, int, bool]]
    """Two items, and whether they were said to be the same."""
    contradictions: list[list[int]]

    @classmethod
    def load(cls, path: Path) -> "Solution":
        return cls(**read_json(path))

    def rows(self) -> list[tuple[str, str, float, str]]:
        """Those of predictions.csv."""
        return [
            (path, self.classes[number], confidence, "given" if given else "predicted")
            if number >= 0
            else (path, "", 0.0, "unreached")
            for path, number, confidence, given in zip(
                self.paths, self.predicted, self.confidence, self.given, strict=True
            )
        ]

    def doubtful(self, threshold: float) -> set[int]:
        return {
            row
            for row, value in enumerate(self.confidence)
            if value < threshold or self.predicted[row] < 0
        }
