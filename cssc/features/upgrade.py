"""Keeping what an earlier decoder cached, for all files but those that now decode differently.

An item's preview says which decoder gave its features, so it is the last thing to move.
"""

from collections.abc import Sequence
from pathlib import Path

from cssc.datasets.items import CLIP, Item
from cssc.features.cache import FeatureCache
from cssc.progress import track

_BATCH = 2000


def upgrade_cache(items: Sequence[Item], folder: Path, cache: FeatureCache) -> None:
    by_key = {item.key: item for item in items if item.key}
    earlier = sorted(by_key.keys() - cache.earlier_previews.lacking(by_key.keys()))
    checked = track(earlier, "checking the cached features")
    changed = {key for key in checked if _has_changed(folder, by_key[key])}
    for vectors in cache.all_vectors() if changed else ():
        vectors.remove(changed)
    for start in range(0, len(earlier), _BATCH):
        kept = set(earlier[start : start + _BATCH]) - changed
        cache.previews.add(dict(cache.earlier_previews.read(kept)))
    cache.earlier_previews.remove(set(earlier))


def _has_changed(folder: Path, item: Item) -> bool:
    from cssc.media import changes  # Only a run that finds such a cache loads the decoders.

    check = changes.clip_has_changed if item.kind == CLIP else changes.photo_has_changed
    try:
        return check(folder / item.path)
    except OSError:
        return True
