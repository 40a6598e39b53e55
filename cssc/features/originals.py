"""What a worker process does with photos whose previews look alike: it compares their files."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cssc.catalog.table import Item
from cssc.descriptors.remaking import misfit
from cssc.media.compression import Compression
from cssc.media.images import read_image
from cssc.support.errors import UnreadableError
from cssc.support.files import version_of

_SIDE = 3200
"""Photos of up to 50 megapixels are compared at their full size."""
_RESAVING = 0.5
"""The most by which saving a photo again with its own settings changes its preview."""
_LEAST_ZOOM = 0.025
"""Of a crop that was enlarged to the photo's size again, as the makers of training sets do."""


class Suspects(NamedTuple):
    first: Item
    second: Item
    preview_gap: float
    """The mean difference in grey levels."""
    zoom: float


def compare_batch(folder: Path, batch: list[Suspects]) -> list[tuple[float, float]]:
    """The misfit of the first as a copy of the second, and the reverse. At most one is finite."""
    return [_compare(folder, suspects) for suspects in batch]


def _compare(folder: Path, suspects: Suspects) -> tuple[float, float]:
    items, misfits = suspects[:2], [np.inf, np.inf]
    files = [folder / item.file for item in items]
    compressions = [_compression(folder, item) for item in items]
    are_saved_alike = compressions[0] == compressions[1] and suspects.zoom < _LEAST_ZOOM
    # A camera saves its frames alike, so most of them need not be decoded.
    if are_saved_alike and suspects.preview_gap > _RESAVING:
        return np.inf, np.inf
    try:
        pictures = [read_image(file, _SIDE) for file in files]
    except UnreadableError:
        return np.inf, np.inf
    if any(version_of(folder / item.file) != item.signature for item in items):
        return np.inf, np.inf
    # Pictures that were rounded alike have no excuse to differ.
    steps = [
        np.zeros(64) if are_saved_alike else np.array(compression.steps)
        for compression in compressions
    ]
    quality = [(np.prod(compressions[n].size), -steps[n].sum(), items[n].key) for n in (0, 1)]
    # The poorer is nearly always the copy, but a crop may have been enlarged.
    for copy in sorted((0, 1), key=quality.__getitem__):
        suspect, other = map(compressions[copy].as_stored, (pictures[copy], pictures[1 - copy]))
        misfits[copy] = misfit(suspect, other, steps[copy], steps[1 - copy])
        if np.isfinite(misfits[copy]):
            break
    return misfits[0], misfits[1]


@lru_cache(maxsize=1000)
def _compression(folder: Path, item: Item) -> Compression:
    return Compression.of(folder / item.file)
