"""What is still to be extracted, and in which shards."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from cssc.datasets.items import CLIP, Item
from cssc.features.cache import FeatureCache
from cssc.features.shards import Shard, Work
from cssc.features.space import FeatureSpace
from cssc.files import read_json, write_json


@dataclass(frozen=True)
class Plan:
    space: FeatureSpace
    shards: list[Shard]

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> "Plan":
        plain = read_json(path)
        return cls(FeatureSpace.from_plain(plain["space"]), [Shard(**s) for s in plain["shards"]])


def missing_work(items: Sequence[Item], space: FeatureSpace, cache: FeatureCache) -> Work:
    """One item for each content that the cache lacks something of, with those descriptors.

    They come in the order of their keys, so that whatever is done first is a random sample.
    """
    keys = {item.key for item in items if item.key}
    keys -= cache.unreadable(keys).keys()
    lacking = {name: cache.vectors(space, name).lacking(keys) for name in space.descriptors}
    clips = keys & {item.key for item in items if item.kind == CLIP}
    incomplete = cache.previews.lacking(keys).union(
        cache.animations.lacking(clips), *lacking.values()
    )
    chosen = {item.key: item for item in items if item.key in incomplete}
    return [
        (item, [name for name in lacking if key in lacking[name]])
        for key, item in sorted(chosen.items())
    ]
