"""Each file's camera and time. It is opened for them once."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cssc.catalog.cameras import with_cameras
from cssc.catalog.table import CLIP, ROW, Catalog, Item
from cssc.features.cache import FeatureCache
from cssc.support.endings import RAW, ending_of
from cssc.support.packs import PackFolder
from cssc.support.progress import track

if TYPE_CHECKING:
    from cssc.media.capture import Capture

CAPTURES_VERSION = 2
"""Raise it when a file would say something else. Its features stay valid."""


def captures_of(items: Iterable[Item], folder: Path, cache: FeatureCache) -> dict[str, "Capture"]:
    """By content."""
    if not (files := {item.content: item for item in items}):
        return {}
    from cssc.media import capture  # It loads the decoders.

    packs = PackFolder(cache.root / f"captures-{CAPTURES_VERSION}")
    known, new = dict(packs.read(files.keys())), {}
    for key in track(sorted(files.keys() - known.keys()), "reading the capture times"):
        needs_exiv2 = ending_of(files[key].file) in {*RAW, "jxl"}
        of_photo = capture.raw_capture if needs_exiv2 else capture.photo_capture
        read = capture.clip_capture if files[key].kind == CLIP else of_photo
        with suppress(OSError):
            new[key] = json.dumps(read(folder / files[key].file)).encode()
    packs.add(new)
    said = {key: capture.Capture(*json.loads(packed)) for key, packed in (known | new).items()}
    return {key: said.get(key, capture.Capture()) for key in files}


def with_times(items: Catalog, folder: Path, cache: FeatureCache) -> Catalog:
    """With their cameras and times, unless they have them already or are a table's rows."""
    if any(items.columns["clock"]) or ROW in items.kinds:
        return items
    return with_cameras(items, captures_of(items.usable(), folder, cache))
