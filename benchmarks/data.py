"""The benchmarks' data."""

import gzip
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data as samples
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from cssc.catalog.listing import list_folder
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


def write_many_photos(folder: Path, sources: Sequence[Path], count: int) -> dict[str, str]:
    """Random crops of real photos, under numbers. Returns each one's class."""
    rng, classes = np.random.default_rng(0), {}
    files = [own / item.id for own in sources for item in list_folder(own) if item.usable]
    folder.mkdir()
    for number in range(count):
        picture = Image.open(file := files[number % len(files)]).convert("RGB")
        size, margins = np.array(picture.size), rng.uniform(0, 0.15, (2, 2))
        picture.crop((*size * margins[0], *size * (1 - margins[1]))).save(folder / f"{number}.jpg")
        classes[f"{number}.jpg"] = file.parent.name
    return classes


def write_large_photos(folder: Path, count: int, size: tuple[int, int] = (4000, 3000)) -> None:
    """Enlarged, with noise, so that a file is about as large as a camera's."""
    picture = np.asarray(Image.fromarray(samples.coffee()).resize(size))
    noise = np.random.default_rng(0).integers(-9, 10, (*picture.shape[:2], 1), np.int16)
    noisy = (picture + noise).clip(0, 255).astype(np.uint8)
    folder.mkdir()
    for number in range(count):
        shifted = Image.fromarray(np.roll(noisy, 13 * number, axis=1))
        shifted.save(folder / f"{number}.jpg", quality=90)
