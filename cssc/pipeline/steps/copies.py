"""The step that finds identical files, and photos that are copies of each other."""

from pathlib import Path

from cssc.datasets.items import PHOTO, read_manifest
from cssc.features.copies import near_duplicates
from cssc.files import write_json
from cssc.pipeline.dataset import Dataset
from cssc.reports.findings import Copies


def find_copies(dataset: Dataset, listing: Path, copies: Path) -> None:
    """Clips are left out of the likenesses: one fixed camera's would all pass for copies."""
    items = [item for item in read_manifest(listing) if item.usable]
    photos = [item.key for item in items if item.kind == PHOTO]
    alike = near_duplicates(photos, dataset.cache.previews, dataset.files.comparisons)
    # The first window stands for its recording.
    keys = ["" if item.span and item.span.start else item.key for item in items]
    write_json(copies, Copies.of(keys, alike))
