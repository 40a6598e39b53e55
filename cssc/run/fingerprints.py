"""What each stage's work depends on, besides the files of the stage before it."""

import time
from pathlib import Path

from cssc import __version__
from cssc.descriptors import (
    CHOICES,
    DESCRIPTORS,
    DETAILS,
    PATCHES,
    RECOMMENDED,
    WHOLE,
    find_descriptor,
)
from cssc.features.captures import CAPTURES_VERSION
from cssc.features.encoder import Encoder
from cssc.features.space import DECODER_REVISION, DECODING_VERSION
from cssc.options import FeatureOptions, ResultOptions
from cssc.run.dataset import Dataset
from cssc.support.files import digest, file_digest, read_json, write_json
from cssc.support.sheets import LABELS_FILE


def save(path: Path, fingerprint: str) -> None:
    """With the time: Snakemake overlooks a newer input whose content it has seen before."""
    write_json(path, {"fingerprint": fingerprint, "time": time.time()})


def is_saved(path: Path, fingerprint: str) -> bool:
    return bool(read_json(path, default={}).get("fingerprint") == fingerprint)


def of_features(dataset: Dataset) -> str:
    options = dataset.options
    asked = [name if name in CHOICES else find_descriptor(name) for name in options.descriptors]
    has_model = options.sorter or any(
        name in (WHOLE, DETAILS, PATCHES, RECOMMENDED) for name in options.descriptors
    )
    encoder = Encoder.named(options.model) if has_model and options.model else None
    sorter = options.sorter and file_digest(Path(options.sorter))
    chosen = options.part(FeatureOptions), "thumbnail" in options.methods, options.tags
    versions = DECODING_VERSION, DECODER_REVISION, CAPTURES_VERSION, __version__
    return digest(asked, encoder, sorter, chosen, DESCRIPTORS, versions)


def of_labels(dataset: Dataset) -> str:
    """Most steps of the log change no label."""
    places = dataset.places
    is_logged = any(map(Path.exists, places.logs))
    said = [sorted(dataset.evidence.names.items())] if is_logged else []
    return digest(list(filter(None, places.digests(LABELS_FILE).values())), *said)


def of_results(dataset: Dataset) -> str:
    said = list(filter(None, dataset.places.digests().values()))
    places = dataset.source.resolve(), dataset.results.resolve()
    return digest(said, dataset.options.part(ResultOptions), places)
