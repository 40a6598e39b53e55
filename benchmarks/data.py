"""The benchmarks' data."""

import gzip
import os
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from cssc.drivers.config import load_config
from cssc.drivers.project import TABLES, Project
from cssc.features.space import FeatureSpace
from cssc.research.papers.presets import PAPER, PAPER_DEEP
from cssc.research.papers.tables import load_table
from cssc.research.trials import labelled_rows
from cssc.run.dataset import Dataset
from cssc.support.arrays import Array, Indices, Matrix
from cssc.support.errors import UserError

FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


def load(name: str, data: Path) -> tuple[Matrix, Indices]:
    """A table, or the features that the workflow has made of one of the paper's sets."""
    if name in PAPER | PAPER_DEEP:
        return labelled_rows(_paper_set(name, data))[:2]
    if name in ("digits", "breast-cancer"):
        X, classes = (load_digits if name == "digits" else load_breast_cancer)(return_X_y=True)
        return X if name == "digits" else scale(X), classes
    table = load_table(name, data / TABLES)
    return table.X, table.classes


def blocks_of(name: str, data: Path) -> list[int] | None:
    is_extracted = name in PAPER | PAPER_DEEP
    return FeatureSpace.load(_paper_set(name, data).work.space).blocks if is_extracted else None


def _paper_set(name: str, data: Path) -> Dataset:
    return Project(load_config(Path("config.yaml"), {"data_dir": str(data)}), Path())[name]


def fashion_images() -> tuple[Array, Indices]:
    if not FASHION.is_dir():
        raise UserError(
            "install Debian's dataset-fashion-mnist, or name its files' folder in FASHION_MNIST"
        )

    def read(kind: str, header: int) -> Array:
        parts = (
            gzip.decompress((FASHION / f"{part}-{kind}-ubyte.gz").read_bytes())
            for part in ("train", "t10k")
        )
        return np.concatenate([np.frombuffer(part, np.uint8, offset=header) for part in parts])

    return read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8).astype(int)


def fashion_features() -> tuple[Array, Indices]:
    """70,000 x 64: principal components of the square-rooted pixels."""
    images, classes = fashion_images()
    pixels = np.sqrt(images.reshape(len(images), -1) / np.float32(255))
    return PCA(64, random_state=0).fit_transform(pixels), classes


def clusters(n_items: int, n_classes: int) -> tuple[Array, Indices]:
    """Overlapping clusters, three a class, in 16 dimensions that are mapped into 64."""
    rng = np.random.default_rng(0)
    centres, mixing = rng.normal(size=(3 * n_classes, 16)), rng.normal(size=(16, 64))
    cluster = rng.integers(len(centres), size=n_items)
    latent = centres[cluster] + 0.7 * rng.normal(size=(n_items, 16))
    return (latent @ mixing).astype(np.float32), cluster % n_classes
