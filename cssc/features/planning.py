"""What is still to be extracted, and with which vocabularies."""

import heapq
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from cssc.datasets.listing import Item
from cssc.descriptors import DESCRIPTORS
from cssc.features.recipe import DECODING_VERSION, Recipe, model_identity
from cssc.features.shards import Shard, Work
from cssc.files import digest, read_json, write_json

SAMPLE_PHOTOS, SAMPLE_CLIPS = 96, 48
REFIT_SHARE = 0.5


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    shards: list[Shard]

    def save(self, path: Path) -> None:
        content = asdict(self)
        content["recipe"]["store"] = str(self.recipe.store)
        write_json(path, content)

    @classmethod
    def load(cls, path: Path) -> "Plan":
        content = read_json(path)
        recipe = Recipe(**content["recipe"] | {"store": Path(content["recipe"]["store"])})
        return cls(recipe, [Shard(**shard) for shard in content["shards"]])


def choose_recipe(
    items: Sequence[Item],
    descriptors: Sequence[str],
    model: str,
    store: Path,
    history: Path,
    refit: bool,
) -> tuple[Recipe, dict[str, list[str]]]:
    """The recipe, and for each vocabulary in it that does not exist yet, its sample's keys.

    A sample is the items with the smallest content keys. So names and order do not matter, and
    the overlap of two samples estimates the overlap of their sets: a vocabulary is kept until
    half of the set is new.
    """
    keys = {item.key for item in items if item.key}
    earlier = read_json(history, default={})
    recipe, samples = Recipe(store, {}, model), {}
    for name in descriptors:
        descriptor = DESCRIPTORS[name]
        recipe.settings[name] = model_identity(model) if descriptor.uses_model else ""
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


def missing_work(items: Sequence[Item], recipe: Recipe) -> Work:
    """One item for each content that the cache lacks something of, with those descriptors."""
    keys = recipe.failures.lacking({item.key for item in items if item.key})
    lacking = {name: recipe.shelf(name).lacking(keys) for name in recipe.settings}
    incomplete = recipe.previews.lacking(keys).union(*lacking.values())
    chosen = {item.key: item for item in items if item.key in incomplete}
    return [
        (item, [name for name in lacking if key in lacking[name]]) for key, item in chosen.items()
    ]
