"""Whether a folder is a fixed scene. That is decided once, and kept with its results."""

import heapq
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cssc.catalog.names import background_by_name
from cssc.catalog.table import Catalog
from cssc.features.cache import FeatureCache
from cssc.features.focus import class_tokens, read_details
from cssc.features.space import FeatureSpace
from cssc.scenes.fixedness import is_fixed, may_be_fixed
from cssc.support.arrays import Array
from cssc.support.files import read_json, write_json

_N_TESTED, _MOSTLY = 300, 0.9
_ENOUGH_TO_DENY = 20
_BESIDE_A_BACKGROUND = 0.15
"""The share of the pictures that must look fixed if a subfolder has a name like good or empty."""


@dataclass(frozen=True)
class SceneDecision:
    items: Catalog
    space: FeatureSpace
    cache: FeatureCache
    record: Path

    def needs_details(self) -> bool:
        """Not if the record, or the class tokens in the cache, deny a fixed scene already."""
        if self._kept is not None:
            return self._kept
        tokens, shares = self._tokens
        is_mostly_new = len(tokens) <= _MOSTLY * len(self._sample)
        return is_mostly_new or may_be_fixed(tokens, shares, self._least)

    def decide(self) -> bool:
        if self._kept is not None:
            return self._kept
        tokens, shares = self._tokens
        if not may_be_fixed(tokens, shares, self._least):
            return False
        details = sorted(read_details(self._sample, self.space, self.cache))
        return is_fixed(tokens, [own for _, own in details], shares, self._least)

    def keep(self, decision: bool) -> None:
        """A handful of pictures are too few to deny it for good."""
        if self._kept is None and (decision or len(self._sample) >= _ENOUGH_TO_DENY):
            plain = {"is_fixed": decision, "least": self._least, "keys": sorted(self._sample)}
            write_json(self.record, {"format": 1} | plain)

    @cached_property
    def _kept(self) -> bool | None:
        """It holds while half of the pictures that it was made from are there.

        A subfolder of good or empty examples that comes later is a reason to test again.
        """
        record = read_json(self.record, default={})
        if not record or 2 * len(set(record["keys"]) & set(self.items.keys)) < len(record["keys"]):
            return None
        return (
            None if self._least < record["least"] and not record["is_fixed"] else record["is_fixed"]
        )

    @cached_property
    def _least(self) -> float:
        return _BESIDE_A_BACKGROUND if background_by_name({*self.items.columns["label"]}) else 0.5

    @cached_property
    def _sample(self) -> dict[str, float]:
        """Its keys, and how much each counts. A file counts once, however long it is.

        Otherwise one calm clip would make a fixed scene of all the photos beside it.
        """
        files = dict(zip(self.items.keys, self.items.columns["content"], strict=True))
        files.pop("", None)
        sizes = Counter(files.values())
        sample = heapq.nsmallest(_N_TESTED, files, lambda key: int(key, 16) * sizes[files[key]])
        n_sampled = Counter(files[key] for key in sample)
        return {key: 1 / n_sampled[files[key]] for key in sample}

    @cached_property
    def _tokens(self) -> tuple[Array, Array]:
        """Those that the cache has, and their shares."""
        found = class_tokens(self._sample, self.space, self.cache)
        return np.array([*found.values()]), np.array([self._sample[key] for key in found])
