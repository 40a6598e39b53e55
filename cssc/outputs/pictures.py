"""The report's pictures: as many as a page can hold, and the rest in files beside it."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from cssc.catalog.table import CLIP, Catalog, Item
from cssc.features.cache import FeatureCache
from cssc.features.space import DECODER_REVISION
from cssc.support.files import OWN_FOLDER, write_bytes
from cssc.verdicts.predictions import Predictions

PICTURES = Path(OWN_FOLDER, "pictures")
MAX_EMBEDDED, MAX_FILES = 3000, 200_000
_PHOTOS_A_CLIP = 3


def even_sample(result: Predictions, budget: int) -> list[int]:
    """For each class, rows evenly spaced from its least to its most sure; all if they fit."""
    by_doubt, predicted = np.argsort(result.confidence, kind="stable"), np.array(result.predicted)
    members = sorted(
        (by_doubt[predicted[by_doubt] == number] for number in np.unique(predicted)), key=len
    )
    chosen: set[int] = set()
    for done, rows in enumerate(members):
        count = min(max((budget - len(chosen)) // (len(members) - done), 1), len(rows))
        chosen.update(rows[np.linspace(0, len(rows) - 1, count).round().astype(int)].tolist())
    return sorted(chosen)


def embed_and_file(
    result: Predictions, items: Catalog, cache: FeatureCache, results: Path
) -> tuple[dict[str, bytes], dict[str, str]]:
    """By key: the pictures for the page itself and, if that is not all, names below `PICTURES`.

    Which are filed does not depend on the predictions, so a later run has few to write.
    """
    every = _with_close_ups(items)
    n_clips = every.columns["kind"].count(CLIP)
    budget = MAX_EMBEDDED * len(items) // (len(every) + (_PHOTOS_A_CLIP - 1) * n_clips)
    embedded = dict(pictures_of(_with_close_ups(items.take(even_sample(result, budget))), cache))
    kinds = dict(zip(every.keys, every.columns["kind"], strict=True)) if len(items) > budget else {}
    names = {key: _name(key, kinds[key]) for key in sorted(filter(None, kinds))[:MAX_FILES]}
    folder = results / PICTURES
    present = {
        f"{subfolder.name}/{name}"
        for subfolder in folder.glob("*/")
        for name in os.listdir(subfolder)
    }
    for name in present - set(names.values()):
        (folder / name).unlink()
    lacking = {key for key, name in names.items() if name not in present}
    rows = [row for row, key in enumerate(every.keys) if key in lacking]
    for key, picture in pictures_of(every.take(rows), cache) if rows else ():
        write_bytes(folder / names[key], picture)
    return embedded, names


def pictures_of(items: Sequence[Item], cache: FeatureCache) -> Iterator[tuple[str, bytes]]:
    yield from cache.previews.read({item.key for item in items if item.kind != CLIP})
    yield from cache.animations.read({item.key for item in items if item.kind == CLIP})


def shrunk(pictures: Mapping[str, bytes], max_bytes: int) -> dict[str, bytes]:
    """As small as they must be to fit; clips then stand still."""
    smaller = dict(pictures)
    for side in (112, 88, 68, 52, 32):
        if sum(map(len, smaller.values())) <= max_bytes:
            break
        for key, picture in pictures.items():
            image, output = Image.open(io.BytesIO(picture)).convert("RGB"), io.BytesIO()
            image.thumbnail((side, side))
            image.save(output, "WEBP", quality=60, method=0)
            smaller[key] = output.getvalue()
    return smaller


def _with_close_ups(items: Catalog) -> Catalog:
    if not any(items.columns["box"]):
        return items
    return Catalog.of([*items, *(item.close_up for item in items if item.box)])


def _name(key: str, kind: str) -> str:
    """With the decoder's revision, since a file that is there is not written again."""
    return f"{key[:2]}/{key[2:16]}-{DECODER_REVISION}.{'webp' if kind == CLIP else 'jpg'}"
