"""Folders with the default features, through the project's cache."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cssc.catalog.table import Catalog
from cssc.descriptors import RECOMMENDED
from cssc.drivers.config import Config
from cssc.drivers.folder import make_features, usable_cores
from cssc.drivers.project import Project
from cssc.features.matrix import Features
from cssc.features.space import FeatureSpace
from cssc.run.extract import gathered
from cssc.support.arrays import Array

N_TRIALS = 20


def surveillance(data: Path) -> Path:
    return data.parent / "everyday" / "surveillance"


def prepared(
    folder: Path, window: float = 0, descriptors: Sequence[str] = (RECOMMENDED,), model: str = ""
) -> tuple[Features, Array | None]:
    """With the patches, if the scene is fixed."""
    name = "-".join([folder.name, f"{window:g}", *descriptors])
    entry = {
        "path": str(folder),
        "window": window,
        "descriptors": list(descriptors),
        "model": model,
    }
    settings = Config.of({"datasets": {name: entry}, "refit_vocabulary": True}, "the benchmark")
    dataset = Project(settings, Path())[name]
    make_features(dataset, usable_cores(None))
    features = gathered(dataset)
    return replace(features, values=np.array(features.values)), features.patches(dataset.cache)


def extracted(
    folder: Path, window: float = 0, descriptors: Sequence[str] = (RECOMMENDED,)
) -> tuple[Catalog, Array, FeatureSpace]:
    features = prepared(folder, window, descriptors)[0]
    return features.catalog, features.values, features.space
