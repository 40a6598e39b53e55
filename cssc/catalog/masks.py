"""The masks that come with a data set's photos. They are no items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from cssc.catalog.names import without_ending
from cssc.catalog.table import EXCLUDED, PHOTO, Catalog
from cssc.support.endings import ending_of

MASK = "a mask"
_WORD = r"(mask|ground[ _-]?truth|gt|label|annotation|seg(mentation)?(class|object)?|trimap)s?"
_FOLDER = re.compile(rf"(.*/)?([^/]*[ _-])?{_WORD}([ _-][^/]*)?/", re.IGNORECASE)
_SUFFIX = re.compile(rf"[ _.-]{_WORD}([ _-]?\d+)?$", re.IGNORECASE)
_N_OPENED = 5
_FLAT = 0.8
"""The share of a mask's pixels that equal their neighbour, even as a JPEG."""
_MOST_PIXELS = 50e6


def without_masks(files: Catalog, source: Path) -> Catalog:
    """Names suggest them, and a look at a few decides, since `mask` may be a class of faces."""
    masks = {
        row
        for rows, photos in _candidates(files)
        if 2 * len(photos) > len(rows) and _are_masks(photos, files, source)
        for row in rows
    }
    if not masks:
        return files
    kinds, problems = list(files.columns["kind"]), list(files.columns["problem"])
    for row in masks:
        kinds[row], problems[row] = EXCLUDED, MASK
    return files.with_columns(kind=kinds, problem=problems)


def _candidates(files: Catalog) -> Iterator[tuple[list[int], list[tuple[int, int]]]]:
    """The rows that are named alike, and those of them that have a photo, each with that."""
    paths = {row: path for row, path in enumerate(files.ids) if files.columns["kind"][row] == PHOTO}
    pngs = {without_ending(path): row for row, path in paths.items() if ending_of(path) == "png"}
    folder_of_masks = lru_cache(None)(_FOLDER.match)
    groups: dict[str, list[int]] = defaultdict(list)
    twins = []
    for row, path in paths.items():
        folder, slash, name = path.rpartition("/")
        if match := folder_of_masks(folder + slash) or _SUFFIX.search(without_ending(name)):
            groups[match[0]].append(row)
        elif ending_of(name) in ("jpg", "jpeg") and without_ending(path) in pngs:
            twins.append((pngs[without_ending(path)], row))
    yield [row for row, _ in twins], twins
    suggested = {row for rows in groups.values() for row in rows}
    photos = {_stem(path): row for row, path in paths.items() if groups and row not in suggested}
    for rows in groups.values():
        stems = ((row, _SUFFIX.sub("", _stem(paths[row]))) for row in rows)
        yield rows, [(row, photos[stem]) for row, stem in stems if stem in photos]


def _are_masks(pairs: list[tuple[int, int]], files: Catalog, source: Path) -> bool:
    def is_flat(row: int) -> bool:
        return _is_flat(source / files[row].file, files[row].signature)

    sample = pairs[:: max(len(pairs) // _N_OPENED, 1)][:_N_OPENED]
    return 2 * sum(is_flat(mask) and not is_flat(photo) for mask, photo in sample) > len(sample)


@lru_cache(1000)
def _is_flat(path: Path, _signature: str) -> bool:
    """The review page lists the folder again and again."""
    import numpy as np
    from PIL import Image

    import cssc.media.images  # noqa: F401  It sets Pillow's limit of pixels.

    try:
        with path.open("rb") as file, Image.open(file) as picture:
            if picture.width * picture.height > _MOST_PIXELS or picture.width < 2:
                return False
            pixels = np.atleast_3d(np.asarray(picture))
    except Exception:  # A damaged file fails in many ways, and the extraction reports it.
        return False
    return bool((pixels[:, 1:] == pixels[:, :-1]).all(axis=2).mean() > _FLAT)


def _stem(path: str) -> str:
    return without_ending(path.rpartition("/")[2])
