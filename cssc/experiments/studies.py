"""The papers' experiments on tabular data, and the numbers that they published."""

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

PUBLISHED_TABLE2 = {
    "hf": (
        (0.532, 0.179),
        (0.832, 0.064),
        (0.693, 0.174),
        (0.818, 0.121),
        (0.371, 0.063),
        (0.414, 0.005),
        (0.802, 0.005),
        (0.813, 0.002),
    ),
    "lnp": (
        (0.807, 0.110),
        (0.854, 0.107),
        (0.698, 0.060),
        (0.688, 0.089),
        (0.803, 0.081),
        (0.841, 0.077),
        (0.776, 0.058),
        (0.799, 0.004),
    ),
    "laprls": (
        (0.903, 0.001),
        (0.939, 0.001),
        (0.903, 0.001),
        (0.931, 0.001),
        (0.892, 0.001),
        (0.895, 0.001),
        (0.657, 0.002),
        (0.774, 0.001),
    ),
    "lapsvm": (
        (0.824, 0.001),
        (0.898, 0.001),
        (0.861, 0.001),
        (0.893, 0.001),
        (0.870, 0.001),
        (0.897, 0.001),
        (0.673, 0.002),
        (0.873, 0.001),
    ),
    "s4vm_rbf": (
        (0.913, 0.022),
        (0.919, 0.023),
        (0.912, 0.041),
        (0.927, 0.010),
        (0.881, 0.041),
        (0.881, 0.010),
        (0.685, 0.066),
        (0.742, 0.029),
    ),
    "s4vm_linear": (
        (0.756, 0.030),
        (0.760, 0.053),
        (0.936, 0.024),
        (0.923, 0.037),
        (0.838, 0.049),
        (0.861, 0.031),
        (0.677, 0.068),
        (0.688, 0.036),
    ),
    "cssc": (
        (0.945, 0.029),
        (0.955, 0.023),
        (0.933, 0.016),
        (0.945, 0.011),
        (0.904, 0.013),
        (0.909, 0.011),
        (0.844, 0.050),
        (0.953, 0.007),
    ),
}
"""Gong et al.: mean and standard deviation, in the order of the study's tables and labels."""

PUBLISHED_USPS_ERRORS = {
    0: (24.48, 24.48, 24.48),
    10: (24.41, 20.47, 24.40),
    20: (24.32, 23.53, 24.33),
    40: (24.27, 24.17, 24.27),
    80: (23.96, 23.57, 23.99),
    160: (23.63, 24.49, 23.48),
    320: (23.30, 23.57, 23.20),
}
"""Goldberg et al.: per cent overall, in-sample and out-of-sample, by number of cannot-links."""
