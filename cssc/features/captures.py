"""Each item's camera and time. A file is opened for them once."""

import json
from contextlib import suppress
from pathlib import Path

from cssc.catalog.cameras import with_cameras
from cssc.catalog.table import CLIP, Catalog
from cssc.features.cache import FeatureCache
from cssc.progress import track


def with_captures(listed: Catalog, folder: Path, cache: FeatureCache) -> Catalog:
    from cssc.media.capture import Capture, clip_capture, photo_capture  # It loads the decoders.

    files = {item.content: item for item in listed.usable()}
    known, new = dict(cache.captures.read(files.keys())), {}
    for key in track(sorted(files.keys() - known.keys()), "reading the capture times"):
        read = clip_capture if files[key].kind == CLIP else photo_capture
        with suppress(OSError):
            new[key] = json.dumps(read(folder / files[key].file)).encode()
    cache.captures.add(new)
    said = {key: Capture(*json.loads(own)) for key, own in (known | new).items()}
    return with_cameras(listed, {key: said.get(key, Capture()) for key in files})
