"""The blocks that a fixed scene adds to the matrix, and how far each counts before any answer."""

from collections.abc import Iterator

import numpy as np

from cssc.catalog.table import Catalog
from cssc.descriptors import MOVEMENT, PATCHES, WHOLE
from cssc.features.cache import FeatureCache
from cssc.features.focus import Focus, read_details
from cssc.features.space import CHANGE, CLOSE_CHANGE, CLOSE_UP, CONTEXT, FeatureSpace
from cssc.support.arrays import Array

WEIGHTS = {
    WHOLE: 0.3,
    PATCHES: 0.3,
    CHANGE: 1.0,
    CLOSE_CHANGE: 1.0,
    CLOSE_UP: 0.45,
    MOVEMENT: 1.4,
    CONTEXT: 1.4,
}
"""The whole picture counts least, since it is mostly the scene."""


def scene_blocks(
    items: Catalog, focus: Focus, space: FeatureSpace, cache: FeatureCache, with_close_ups: bool
) -> Iterator[tuple[str, Array]]:
    """Unscaled. Those of the close-ups come last, so that a matrix can do without them."""
    yield CHANGE, focus.changes[focus.rows_of(items.keys)]
    if not with_close_ups:
        return
    keys = items.close_ups().keys
    wholes = dict(zip(keys, items.keys, strict=True))
    details = read_details(keys, space, cache)
    parts = {key: focus.scene.foreign_part(picture, wholes[key]) for key, picture in details}
    yield CLOSE_CHANGE, np.array([parts[key] for key in keys])
    tokens = dict(cache.vectors(space, WHOLE).read(wholes.keys()))
    yield CLOSE_UP, np.array([np.frombuffer(tokens[key], "<f4") for key in keys])
