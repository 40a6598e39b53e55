"""What is still to be extracted, with which vocabularies, in which shards."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from cssc.datasets.listing import CLIP, Item
from cssc.descriptors import DESCRIPTORS
from cssc.features.recipe import DECODING_VERSION, Recipe, model_identity
from cssc.files import digest, read_json, write_json

SAMPLE_PHOTOS, SAMPLE_CLIPS = 96, 48
REFIT_SHARE = 0.5
_MIN_SHARD_SECONDS, _MIN_MODEL_SHARD_SECONDS, _MAX_SHARD_SECONDS = 2, 15, 600
_USUAL_SHARDS = 8


@dataclass(frozen=True)
class Shard:
    name: str
    seconds: float
    """A rough estimate for one core."""
    megabytes: int


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    samples: dict[str, list[str]]
    """For each vocabulary that is still to be fitted, the keys of its items."""
    shards: list[Shard]

    def save(self, path: Path) -> None:
        content = asdict(self)
        content["recipe"]["store"] = str(self.recipe.store)
        write_json(path, content)

    @classmethod
    def load(cls, path: Path) -> "Plan":
        content = read_json(path)
        recipe = Recipe(**content["recipe"] | {"store": Path(content["recipe"]["store"])})
        return cls(recipe, content["samples"], [Shard(**shard) for shard in content["shards"]])


def choose_recipe(
    items: Sequence[Item],
    descriptors: Sequence[str],
    model: str,
    store: Path,
    history: Path,
    refit: bool,
) -> tuple[Recipe, dict[str, list[str]]]:
    """The recipe, and the samples of the vocabularies in it that do not exist yet.

    A sample is the items with the smallest content keys. So names and order do not matter, and
    the overlap of two samples estimates the overlap of their sets: a vocabulary is kept until
    half of the set is new.
    """
    keys = {item.key for item in items if item.key}
    earlier = read_json(history, default={})
    recipe, samples = Recipe(store, {}, model), {}
    for name in descriptors:
        descriptor = DESCRIPTORS[name]
        recipe.settings[name] = model_identity(model) if descriptor.takes == "batch" else ""
        if not descriptor.words:
            continue
        current = heapq.nsmallest(
            SAMPLE_CLIPS if descriptor.takes == "motion" else SAMPLE_PHOTOS, keys
        )
        kept = earlier.get(name, [])
        recipe.settings[name] = _vocabulary_name(name, kept)
        new_share = len(set(current) - set(kept)) / max(len(current), 1)
        if refit or new_share > REFIT_SHARE or not recipe.vocabulary_file(name).exists():
            recipe.settings[name], earlier[name] = _vocabulary_name(name, current), current
        if not recipe.vocabulary_file(name).exists():
            samples[name] = current
    write_json(history, earlier)
    return recipe, samples


def _vocabulary_name(name: str, sample: list[str]) -> str:
    descriptor = DESCRIPTORS[name]
    return f"{name}-{digest(DECODING_VERSION, descriptor.version, descriptor.words, sample)}"


def missing_work(items: Sequence[Item], recipe: Recipe) -> list[tuple[Item, list[str]]]:
    """One item for each content that the cache lacks something of, with those descriptors."""
    keys = recipe.failures.lacking({item.key for item in items if item.key})
    lacking = {name: recipe.shelf(name).lacking(keys) for name in recipe.settings}
    incomplete = recipe.previews.lacking(keys).union(*lacking.values())
    chosen = {item.key: item for item in items if item.key in incomplete}
    return [
        (item, [name for name in lacking if key in lacking[name]]) for key, item in chosen.items()
    ]


def split_work(
    work: list[tuple[Item, list[str]]],
) -> list[tuple[Shard, list[tuple[Item, list[str]]]]]:
    """Shards of about equal cost, each long enough to be worth starting a job for."""
    if not work:
        return []
    costs = [_seconds(item, names) for item, names in work]
    uses_model = any(DESCRIPTORS[name].takes == "batch" for _, names in work for name in names)
    shortest = _MIN_MODEL_SHARD_SECONDS if uses_model else _MIN_SHARD_SECONDS
    # A power of two keeps two, four or eight cores busy to the end.
    usual = min(2 ** int(math.log2(max(sum(costs) / shortest, 1))), _USUAL_SHARDS)
    count = min(max(usual, math.ceil(sum(costs) / _MAX_SHARD_SECONDS)), len(work))
    largest = max((_size(item) for item, _ in work if item.kind != CLIP), default=0)
    megabytes = 800 + 1500 * uses_model + min(largest * 40 // 10**6, 5000)
    return [(Shard(str(n), sum(costs[n::count]), megabytes), work[n::count]) for n in range(count)]


def _size(item: Item) -> int:
    return int(item.signature.partition(":")[0])


def _seconds(item: Item, names: list[str]) -> float:
    megabytes = _size(item) / 10**6
    decoding, stills = (
        (0.25 * megabytes, 3) if item.kind == CLIP else (0.001 + 0.015 * megabytes, 1)
    )
    segments = min(1 + megabytes, 8)
    repeats = {name: segments if DESCRIPTORS[name].takes == "motion" else stills for name in names}
    return (
        decoding
        + sum(DESCRIPTORS[name].milliseconds * count for name, count in repeats.items()) / 1000
    )
