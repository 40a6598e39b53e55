"""What each step's work depends on, besides the files of the step before it."""

import inspect
import pkgutil
import time
from collections.abc import Sequence
from pathlib import Path

from cssc import __version__
from cssc.datasets.items import Item
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE
from cssc.descriptors import CHOICES, DESCRIPTORS, RECOMMENDED, find_descriptor
from cssc.errors import UserError
from cssc.experiments.methods import METHODS, Method
from cssc.features.encoder import Encoder
from cssc.features.space import DECODER_REVISION, DECODING_VERSION
from cssc.files import digest, file_digest, read_json, write_json
from cssc.pipeline.dataset import Dataset
from cssc.reports.measurement import MEASUREMENTS


def save(path: Path, fingerprint: str) -> None:
    """With the time: Snakemake overlooks a newer input whose content it has seen before."""
    write_json(path, {"fingerprint": fingerprint, "time": time.time()})


def is_saved(path: Path, fingerprint: str) -> bool:
    return bool(read_json(path, default={}).get("fingerprint") == fingerprint)


def of_folder(items: Sequence[Item]) -> str:
    """It sees what a date cannot: a file that was added, or replaced by an older one."""
    return digest([(item.path, item.signature, item.label, item.problem) for item in items])


def of_features(dataset: Dataset) -> str:
    asked = [name if name in CHOICES else find_descriptor(name) for name in dataset.descriptors]
    has_model = dataset.sorter or {"dinov2", RECOMMENDED} & set(dataset.descriptors)
    encoder = Encoder.named(dataset.model) if has_model else None
    sorter = dataset.sorter and file_digest(Path(dataset.sorter))
    options = dataset.selection, dataset.refit_vocabulary, "thumbnail" in dataset.methods
    versions = DECODING_VERSION, DECODER_REVISION, __version__
    return digest(asked, encoder, sorter, options, dataset.window, DESCRIPTORS, versions)


def of_labels(dataset: Dataset) -> str:
    return _of_answers(dataset, LABELS_FILE)


def of_solve(dataset: Dataset) -> str:
    return digest(
        of_labels(dataset), _of_answers(dataset, PAIRS_FILE), dataset.closed, dataset.names
    )


def of_trials(dataset: Dataset) -> str:
    d = dataset
    grids = d.labels, d.pairs, d.pairs_at, d.max_curve_items
    return digest(of_labels(d), grids, d.n_neighbors, d.sigma, d.trials, d.seed)


def of_questions(dataset: Dataset) -> str:
    d = dataset
    return digest(of_labels(d), d.questions, d.max_curve_items, d.trials, d.seed)


def of_look(dataset: Dataset) -> str:
    return digest(dataset.title, dataset.figure_size, list(dataset.methods))


def of_presentation(dataset: Dataset) -> str:
    return digest(dataset.doubt_below, dataset.source.resolve(), dataset.destination.resolve())


def of_report(dataset: Dataset) -> str:
    measured = file_digest(dataset.answers_folder / MEASUREMENTS)
    return digest(of_presentation(dataset), dataset.title, measured)


def of_method(method: Method) -> str:
    """A user's own estimator is checked, and reruns when its file changes."""
    if method == METHODS.get(method.name):
        return digest(method, __version__)
    try:
        estimator = pkgutil.resolve_name(method.estimator)
        estimator(**method.params).fit  # noqa: B018
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise UserError(
            f"config.yaml: cannot make the method {method.estimator}: {error}"
        ) from error
    return digest(method, file_digest(Path(inspect.getfile(estimator))))


def _of_answers(dataset: Dataset, name: str) -> str:
    return digest([found for path in dataset.answer_files(name) if (found := file_digest(path))])
