"""The cases of the accuracy benchmark, and their targets."""

from dataclasses import dataclass

from cssc.research.papers.presets import PAPER, PAPER_DEEP

CALTECH, HOCKEY = PAPER
CALTECH_DEEP, HOCKEY_DEEP = PAPER_DEEP
GRAPHS = {
    CALTECH: (10, 2),
    HOCKEY: (5, 2),
    "iris": (10, 1),
    "wine": (10, 1),
    "seeds": (10, 1),
    "usps": (10, 5),
    "g50c": (50, 0),
    "mac-windows": (50, 0),
}
"""K and σ for CSSC and E2CP: the paper's where it has them, else K = 10 and σ from the data."""


@dataclass(frozen=True)
class Case:
    data: str
    labels: int = 0
    per_class: int = 0
    pairs: int = 0
    flipped: float = 0
    kept_out: bool = False

    def __str__(self) -> str:
        labels = f"l={self.labels}" if self.labels else f"{self.per_class} a class"
        flipped = f", {self.flipped:.0%} flipped" if self.flipped else ""
        return f"{self.data}, {labels}, q={self.pairs}{flipped}"


TARGETS = {
    **{
        Case(CALTECH, 45, pairs=q): goal
        for q, goal in ((0, 0.35), (1000, 0.48), (2000, 0.72), (3000, 0.85))
    },
    Case(CALTECH, 45, pairs=3000, flipped=0.1): 0.48,
    Case(HOCKEY, 160): 0.87,
    Case(HOCKEY, 40, pairs=1000): 0.97,
    Case("uspst", per_class=1): 0.86,
    Case("uspst", 50): 0.91,
    Case("usps", 10): 0.82,
    Case("usps", 100): 0.95,
    Case(CALTECH_DEEP, per_class=1): 0.88,
    Case(CALTECH_DEEP, per_class=5): 0.92,
    Case(HOCKEY_DEEP, 40): 0.93,
}
WITHOUT_PAIRS = [
    *(case for case in TARGETS if not case.pairs),
    Case(HOCKEY, 40),
    *(Case(name, n_labels) for name in ("iris", "wine", "seeds") for n_labels in (12, 24)),
    *(Case(name, 50) for name in ("g50c", "mac-windows", "digits")),
    Case("breast-cancer", 10),
]
CALIBRATION = [
    Case(name, per_class=5, pairs=q) for name in (CALTECH, CALTECH_DEEP, "uspst") for q in (0, 1000)
]
PAIR_GAINS = [
    (CALTECH, 45),
    (CALTECH_DEEP, 9),
    (HOCKEY, 40),
    ("uspst", 10),
    ("usps", 10),
    ("wine", 12),
]
QUESTIONS = {(50, 0.0): 0.96, (100, 0.0): 0.98, (100, 0.05): 0.95}
