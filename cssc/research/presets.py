"""Data sets that come with settings of their own, and the demo's."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preset:
    title: str
    source: str
    """The folder under data_dir, or the demo's."""
    n_items: int
    """For sizing jobs before the data is there."""
    settings: dict[str, Any]
    methods: tuple[str, ...] = ()
    """Drawn besides those that config.yaml names."""


DEMO = {
    "demo_photos": Preset(
        "Demo: crops of six sample pictures",
        "photos",
        300,
        {"labels": [6, 18, 36, 144], "pairs": [0, 200, 500], "questions": [0, 10, 25]},
    ),
    "demo_clips": Preset(
        "Demo: three synthetic motions",
        "clips",
        132,
        {"labels": [6, 18, 36, 72], "pairs": [0, 100, 250], "n_neighbors": 5},
    ),
}
