"""The papers' experiments on tabular data."""

from dataclasses import dataclass
from pathlib import Path

from cssc.research.experiments.methods import Method


@dataclass(frozen=True)
class TableSetting:
    title: str
    n_neighbors: int
    sigma: float
    labels: tuple[int, ...]
    cannot_links: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Study:
    methods: tuple[str, ...]
    tables: dict[str, TableSetting]


@dataclass(frozen=True)
class StudySettings:
    """What a project decides about the studies."""

    tables_dir: Path
    seed: int
    trials: int
    methods: dict[str, dict[str, Method]]
    """For each study, its own and the user's."""


STUDIES = {
    "table2": Study(
        ("hf", "lnp", "laprls", "lapsvm", "s4vm_rbf", "s4vm_linear", "cssc", "belief"),
        {
            "iris": TableSetting("Iris", 10, 1, (12, 24)),
            "wine": TableSetting("Wine", 10, 1, (12, 24)),
            "seeds": TableSetting("Seeds", 10, 1, (12, 24)),
            "usps": TableSetting("USPS", 10, 5, (10, 100)),
        },
    ),
    "goldberg": Study(
        ("mixed_rls", "mixed_svm", "cssc", "belief"),
        {
            "g50c": TableSetting("g50c", 50, 0, (50,), (0, 50, 200, 800, 3200)),
            "mac-windows": TableSetting("mac-windows", 50, 0, (50,), (0, 50, 200, 800, 3200)),
            "uspst": TableSetting("USPS, ten classes", 10, 0, (50,), (0, 10, 20, 40, 80, 160, 320)),
        },
    ),
}
