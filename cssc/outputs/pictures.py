"""The report's pictures: as many as a page can hold, and the rest in files beside it."""

import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from cssc.catalog.table import CLIP, Catalog, Item
from cssc.features.cache import FeatureCache
from cssc.features.space import DECODER_REVISION
from cssc.files import OWN_FOLDER, write_bytes
from cssc.outputs.predictions import Predictions

PICTURES = Path(OWN_FOLDER, "pictures")
MAX_EMBEDDED, MAX_FILES = 3000, 200_000
_PHOTOS_A_CLIP = 3


def even_sample(result: Predictions, budget: int) -> list[int]:
    """For each class, rows evenly spaced from its least to its most sure; all if they fit."""
    by_doubt, predicted = np.argsort(result.confidence, kind="stable"), np.array(result.predicted)
    members = sorted(
        (by_doubt[predicted[by_doubt] == own] for own in np.unique(predicted)), key=len
    )
    chosen: set[int] = set()
    for done, rows in enumerate(members):
        count = min(max((budget - len(chosen)) // (len(members) - done), 1), len(rows))
        chosen.update(rows[np.linspace(0, len(rows) - 1, count).round().astype(int)].tolist())
    return sorted(chosen)


def embed_and_file(
    result: Predictions, items: Catalog, cache: FeatureCache, results: Path
) -> tuple[dict[str, bytes], dict[str, str]]:
    """By key: the pictures for the page itself, and the others' names below `PICTURES`."""
    weight = np.mean([_PHOTOS_A_CLIP if kind == CLIP else 1 for kind in items.columns["kind"]])
    embedded = dict(
        pictures_of([items[r] for r in even_sample(result, int(MAX_EMBEDDED / weight))], cache)
    )
    rest = [items[row] for row in even_sample(result, MAX_FILES)]
    names = {item.key: _name(item) for item in rest if item.key and item.key not in embedded}
    folder = results / PICTURES
    present = {f"{path.parent.name}/{path.name}" for path in folder.glob("*/*")}
    for name in present - set(names.values()):
        (folder / name).unlink()
    lacking = [item for item in rest if item.key in names and names[item.key] not in present]
    for key, picture in pictures_of(lacking, cache):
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


def _name(item: Item) -> str:
    """With the decoder's revision, since a file that is there is not written again."""
    ending = "webp" if item.kind == CLIP else "jpg"
    return f"{item.key[:2]}/{item.key[2:16]}-{DECODER_REVISION}.{ending}"
