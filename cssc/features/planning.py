"""What is still to be extracted, and in which shards."""

from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path

from cssc.catalog.table import CLIP, Catalog, Item
from cssc.descriptors import DESCRIPTORS, DETAILS, PATCHES
from cssc.encoders import dinov2_onnx
from cssc.encoders.hub import BUILT_IN
from cssc.features.cache import FeatureCache
from cssc.features.shards import Shard, Work, needs_encoder
from cssc.features.space import FeatureSpace, described_keys
from cssc.scenes.details import mean_patch
from cssc.support.files import digest, read_json, write_json
from cssc.support.progress import log
from cssc.support.workers import Worker

_DERIVED_AT_ONCE = 5000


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


@dataclass(frozen=True)
class _Lacking(Work):
    """Its entries are made when they are asked for, since there may be millions."""

    catalog: Catalog
    rows: list[int]
    by_descriptor: Mapping[str, Set[str]]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: int) -> tuple[Item, list[str]]:  # type: ignore[override]
        key = self.catalog.keys[row := self.rows[place]]
        return self.catalog[row], [name for name, keys in self.by_descriptor.items() if key in keys]


def missing_work(catalog: Catalog, space: FeatureSpace, cache: FeatureCache) -> Work:
    """One item for each content that the cache lacks something of, with those descriptors.

    They come in the order of their keys, so that whatever is done first is a random sample.
    """
    keys = set(catalog.keys) - {""}
    keys -= cache.unreadable(keys).keys()
    lacking = {
        name: cache.vectors(space, name).lacking(keys & described_keys(descriptor, catalog))
        for name, descriptor in space.descriptors.items()
    }
    kinds = zip(catalog.keys, catalog.columns["kind"], strict=True)
    clips = {key for key, kind in kinds if kind == CLIP and key in keys}
    incomplete = cache.previews.lacking(keys)
    incomplete.update(cache.animations.lacking(clips), *lacking.values())
    chosen = {key: row for row, key in enumerate(catalog.keys) if key in incomplete}
    return _Lacking(catalog, [chosen[key] for key in sorted(chosen)], lacking)


def derive_patches(catalog: Catalog, space: FeatureSpace, cache: FeatureCache) -> None:
    """For the items whose details an earlier run has cached."""
    patches = cache.vectors(space, PATCHES)
    with_details = replace(space, descriptors={DETAILS: DESCRIPTORS[DETAILS]})
    cached = cache.vectors(with_details, DETAILS).read(patches.lacking(set(catalog.keys)))
    while part := list(islice(cached, _DERIVED_AT_ONCE)):
        patches.add({key: mean_patch(details) for key, details in part})


def prepare_encoder(work: Work, space: FeatureSpace, cache: FeatureCache) -> None:
    """Another model is checked once even with nothing to do, before its vectors are trusted."""
    if not (encoder := space.encoder):
        return
    checked = cache.root / "models" / digest(encoder.identities()[0])
    if not encoder.is_built_in:
        if checked.exists():
            return
    elif not needs_encoder(work, space) or dinov2_onnx.built_graph(encoder.pinned):
        return
    else:
        size = BUILT_IN[encoder.pinned]
        log.info("preparing %s, once for this machine; the download has %d MB", encoder.model, size)
    with Worker() as worker:  # It takes memory that would never be given back.
        worker.start(encoder.prepare)
    write_json(checked, encoder.identities()[0])
