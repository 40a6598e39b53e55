"""The papers' experiments on tabular data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Setting:
    title: str
    n_neighbors: int
    sigma: float
    labels: tuple[int, ...]
    cannot_links: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Study:
    methods: tuple[str, ...]
    tables: dict[str, Setting]


STUDIES = {
    "table2": Study(
        ("hf", "lnp", "laprls", "lapsvm", "s4vm_rbf", "s4vm_linear", "cssc", "belief"),
        {
            "iris": Setting("Iris", 10, 1, (12, 24)),
            "wine": Setting("Wine", 10, 1, (12, 24)),
            "seeds": Setting("Seeds", 10, 1, (12, 24)),
            "usps": Setting("USPS", 10, 5, (10, 100)),
        },
    ),
    "goldberg": Study(
        ("mixed_rls", "mixed_svm", "cssc", "belief"),
        {
            "g50c": Setting("g50c", 50, 0, (50,), (0, 50, 200, 800, 3200)),
            "mac-windows": Setting("mac-windows", 50, 0, (50,), (0, 50, 200, 800, 3200)),
            "uspst": Setting("USPS, ten classes", 10, 0, (50,), (0, 10, 20, 40, 80, 160, 320)),
        },
    ),
}
