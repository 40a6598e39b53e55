"""Folders like users' own, with DINOv2 features: which classes are named, and how it is scored."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cssc.catalog.table import Catalog
from cssc.drivers.config import Config
from cssc.drivers.folder import make_features, usable_cores
from cssc.drivers.project import Project
from cssc.features.matrix import Features
from cssc.research.experiments.splits import Trial
from cssc.run.dataset import Dataset
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask
from cssc.support.errors import UserError

ANIMALS = "caltech256_dinov2"
EVERYDAY = ("caltech101", "groceries", "surveillance")
CLUTTER = "BACKGROUND_Google"


@dataclass(frozen=True)
class Folder:
    name: str
    source: str
    n_named: int
    n_largest: int
    """The named classes are drawn from so many of the largest."""
    has_strangers: bool = False

    def rows(self, data: Path) -> tuple[Array, Indices]:
        """With classes numbered from the largest; the clutter comes last."""
        _, X, classes = _load(self.source, data)
        return X[self._kept(classes)], classes[self._kept(classes)]

    def items(self, data: Path) -> Catalog:
        items, _, classes = _load(self.source, data)
        return items.take(np.flatnonzero(self._kept(classes)).tolist())

    def _kept(self, classes: Indices) -> Mask:
        return np.asarray(self.has_strangers | (classes < self.n_largest))

    def trial(self, classes: Indices, number: int) -> tuple[Indices, Indices, Indices]:
        """The truth with -1 for strangers, three labels a class, and five examples of strangers."""
        rng = np.random.default_rng([number, self.n_named])
        numbers = np.full(classes.max() + 1, UNLABELLED)
        numbers[rng.permutation(self.n_largest)[: self.n_named]] = np.arange(self.n_named)
        truth, labels = numbers[classes], np.full(len(classes), UNLABELLED)
        labelled = Trial(classes, 0, number).labelled_per_class(3)
        labels[labelled] = truth[labelled]
        return truth, labels, rng.permutation(np.flatnonzero(truth == UNLABELLED))[:5]


WITH_STRANGERS = {
    Folder("animals-5", ANIMALS, 5, 9, True): (0.78, 0.84),
    Folder("caltech-8", "caltech101", 8, 14, True): (0.93, 0.85),
    Folder("caltech-50", "caltech101", 50, 100, True): (0.87, 0.84),
    Folder("groceries-8", "groceries", 8, 14, True): (0.60, 0.55),
}
ANIMALS_5, CALTECH_8, _, GROCERIES_8 = WITH_STRANGERS
GROUPS = {ANIMALS_5: (0.98, 0.98), CALTECH_8: (0.99, 0.98), GROCERIES_8: (0.83, 0.85)}
NINE_ANIMALS, CALTECH, CALTECH_12, GROCERIES = WITHOUT_STRANGERS = (
    Folder("animals", ANIMALS, 9, 9),
    Folder("caltech-100", "caltech101", 100, 100),
    Folder("caltech-12", "caltech101", 12, 12),
    Folder("groceries", "groceries", 44, 44),
)
OVER_LOGISTIC = {CALTECH: 0.01, GROCERIES: 0.03}
SURVEILLANCE = Folder("surveillance", "surveillance", 2, 2)


def dataset(source: str, data: Path) -> Dataset:
    """The everyday sets lie in a folder of that name beside the papers' data."""
    datasets = {}
    if source in EVERYDAY:
        if not (folder := data.parent / "everyday" / source).is_dir():
            raise UserError(f"{folder} is missing; docs/benchmarks.md says what it holds")
        datasets[source] = {"path": str(folder), "descriptors": ["dinov2"]}
    settings = Config.of({"data_dir": str(data), "datasets": datasets}, "the benchmark")
    return Project(settings, Path())[source]


def extract(source: str, data: Path) -> None:
    make_features(dataset(source, data), usable_cores(None))


def score(predicted: Indices, truth: Indices, scored: Mask) -> tuple[float, float]:
    """Accuracy, a stranger being right when it gets no class, and the named classes' mean F1."""
    predicted, truth = predicted[scored], truth[scored]
    hits, found, real = (
        np.bincount(classes + 1, minlength=max(truth.max(), predicted.max()) + 2)[1:]
        for classes in (truth[predicted == truth], predicted, truth)
    )
    f1 = 2 * hits[real > 0] / (found + real)[real > 0]
    return float(np.mean(predicted == truth)), float(f1.mean())


@cache
def _load(source: str, data: Path) -> tuple[Catalog, Array, Indices]:
    extracted_set = dataset(source, data)
    features = Features.load(*extracted_set.work.features)
    evidence = extracted_set.answer_book(features.listed).evidence().renumbered(features.places)
    names, classes, _ = evidence.encoded(len(features.rows))
    sizes = np.where(np.array(names) == CLUTTER, 0, np.bincount(classes))
    return (
        features.catalog,
        np.array(features.values),
        np.argsort(np.argsort(-sizes, kind="stable"))[classes],
    )
