"""Keeping what an earlier decoder cached, for all files but those that now decode differently.

An item's preview says which decoder gave its features, so it is the last thing to move.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cssc.datasets.items import CLIP, Item
from cssc.features.cache import FeatureCache
from cssc.progress import track

_BATCH = 2000


def upgrade_cache(items: Sequence[Item], folder: Path, cache: FeatureCache) -> None:
    by_key = {item.key: item for item in items if item.key}
    for revision in cache.earlier_previews:
        _upgrade_from(revision, by_key, folder, cache)


def _upgrade_from(
    revision: int, by_key: Mapping[str, Item], folder: Path, cache: FeatureCache
) -> None:
    previews = cache.earlier_previews[revision]
    earlier = sorted(by_key.keys() - previews.lacking(by_key.keys()))
    checked = track(earlier, "checking the cached features")
    changed = {key for key in checked if _has_changed(folder, by_key[key], revision)}
    for vectors in cache.all_vectors() if changed else ():
        vectors.remove(changed)
    for start in range(0, len(earlier), _BATCH):
        kept = set(earlier[start : start + _BATCH]) - changed
        cache.previews.add(dict(previews.read(kept)))
    previews.remove(set(earlier))


def _has_changed(folder: Path, item: Item, revision: int) -> bool:
    from cssc.media import changes  # Only a run that finds such a cache loads the decoders.

    check = changes.clip_has_changed if item.kind == CLIP else changes.photo_has_changed
    try:
        return check(folder / item.path, revision)
    except OSError:
        return True
