"""Folders of video with the default features, through the project's cache."""

from pathlib import Path

import numpy as np

from cssc.arrays import Array
from cssc.datasets.items import Item
from cssc.descriptors import RECOMMENDED
from cssc.features.space import FeatureSpace
from cssc.pipeline.folder import make_features, usable_cores
from cssc.pipeline.project import Project
from cssc.pipeline.settings import with_defaults
from cssc.pipeline.steps.features import load_rows

N_TRIALS = 20


def surveillance(data: Path) -> Path:
    return data.parent / "everyday" / "surveillance"


def extracted(folder: Path, window: float = 0) -> tuple[list[Item], Array, FeatureSpace]:
    name = f"{folder.name}-{window:g}"
    own = {"path": str(folder), "window": window, "descriptors": [RECOMMENDED]}
    settings = with_defaults({"datasets": {name: own}, "refit_vocabulary": True}, "the benchmark")
    dataset = Project(settings, Path())[name]
    make_features(dataset, usable_cores(None))
    items, X = load_rows(dataset.files.matrix, dataset.files.listing)
    return [i for i in items if i.usable], np.array(X), FeatureSpace.load(dataset.files.space)
