"""The step that matches the classes' names with some of the items."""

from pathlib import Path

from cssc.features.names import score_names
from cssc.files import write_json
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.steps.features import load_rows


def match_names(dataset: Dataset, matrix: Path, listing: Path, scores: Path, threads: int) -> None:
    items, features = load_rows(matrix, listing)
    usable = [item for item in items if item.usable]
    found = score_names(dataset.names, usable, features, dataset.source, dataset.cache, threads)
    write_json(scores, vars(found))
