"""Whether a folder is a fixed scene. That is decided once, and kept with its results."""

import heapq
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from cssc.catalog.names import background_by_name
from cssc.catalog.table import Catalog
from cssc.features.cache import FeatureCache
from cssc.features.focus import class_tokens, read_details
from cssc.features.space import FeatureSpace
from cssc.scenes.fixedness import FEWEST, is_fixed, may_be_fixed
from cssc.support.arrays import Array
from cssc.support.files import read_json, write_json

_N_GLANCED, _N_TESTED, _MOSTLY = 48, 300, 0.9
_ENOUGH_TO_DENY = 20
_BESIDE_A_BACKGROUND = 0.15
"""The share of the pictures that must look fixed if a subfolder has a name like good or empty."""


@dataclass(frozen=True)
class SceneDecision:
    items: Catalog
    space: FeatureSpace
    cache: FeatureCache
    record: Path
    n_tested: int = _N_TESTED

    def settle(self, extract: Callable[[Catalog], None]) -> bool:
        """Before the rest is extracted. `extract` gives items their class tokens and details.

        A few pictures are enough for most folders, and what they cost is lost on photos of objects.
        """
        if (self._kept is None and len(self._sample) < FEWEST) or not self.needs_details():
            return False
        glance = replace(self, n_tested=_N_GLANCED)
        for test in (glance, self) if self._kept is None else ():
            extract(
                self.items.take([r for r, key in enumerate(self.items.keys) if key in test._sample])
            )
            if (decision := test._is_fixed()) or test is self or not test._is_fixed(loosely=True):
                test.keep(decision)
                return decision
        return True

    def needs_details(self) -> bool:
        """Not if the record, or the class tokens in the cache, deny a fixed scene already."""
        if self._kept is not None:
            return self._kept
        tokens, shares = self._tokens()
        is_mostly_new = len(tokens) <= _MOSTLY * len(self._sample)
        return is_mostly_new or may_be_fixed(np.array([*tokens.values()]), shares, self._least)

    def decide(self) -> bool:
        return self._is_fixed() if self._kept is None else self._kept

    def keep(self, decision: bool) -> None:
        """A handful of pictures are too few to deny it for good."""
        if self._kept is None and (decision or len(self._sample) >= _ENOUGH_TO_DENY):
            plain = {"is_fixed": decision, "least": self._least, "keys": sorted(self._sample)}
            write_json(self.record, {"format": 1} | plain)

    def _is_fixed(self, loosely: bool = False) -> bool:
        """Of the sample's items that could be read."""
        tokens, shares = self._tokens()
        if not (loosely or may_be_fixed(np.array([*tokens.values()]), shares, self._least)):
            return False
        details = [picture for _, picture in sorted(read_details(tokens, self.space, self.cache))]
        least = self._least / 2 if loosely else self._least
        return is_fixed(np.array([*tokens.values()]), details, shares, least, by_nearest=loosely)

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
        sample = heapq.nsmallest(self.n_tested, files, lambda key: int(key, 16) * sizes[files[key]])
        n_sampled = Counter(files[key] for key in sample)
        return {key: 1 / n_sampled[files[key]] for key in sample}

    def _tokens(self) -> tuple[dict[str, Array], Array]:
        """Those that the cache has, and their shares."""
        found = class_tokens(self._sample, self.space, self.cache)
        return found, np.array([self._sample[key] for key in found])
