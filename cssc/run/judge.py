"""A sorter as a function from an item's features to its verdict.

`cssc apply`, its `--watch` and `cssc.Sorter` all call it. No item counts for another's verdict,
but for the windows of one recording.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from cssc.features.sorter import StoredSorter
from cssc.options import ResultOptions
from cssc.run.fitting import fit_classes, fit_tags
from cssc.solvers.belief import BeliefCSSC
from cssc.solvers.frozen import FrozenFit
from cssc.solvers.tags import Tagging
from cssc.support.arrays import UNLABELLED, Array, Indices
from cssc.support.errors import UserError
from cssc.support.flattening import flattened, restored
from cssc.verdicts.deciding import classes_of, deny, tags_of
from cssc.verdicts.predictions import Predictions

_VERSION = 2
"""Of the fields of `Frozen` and of all within it. A sorter with another is fitted again."""


@dataclass(frozen=True)
class Frozen:
    fit: FrozenFit
    tag_weights: Array | None
    block_weights: Array
    version: int = _VERSION

    @classmethod
    def of(
        cls, model: BeliefCSSC, tagging: Tagging | None, kept: Indices | None = None
    ) -> "Frozen":
        """From an open model. Only the `kept` rows are in the sorter."""
        weights = tagging.frozen_weights() if tagging else None
        return cls(model.frozen(kept), weights, model.block_weights_)

    @classmethod
    def fitted_to(cls, sorter: StoredSorter) -> "Frozen":
        space, rows, tagging = sorter.space, sorter.rows, None
        rows = rows.astype(np.promote_types(rows.dtype, np.float32))
        model = BeliefCSSC(True, space.blocks, space.close_up, sorter.false_alarms)
        if sorter.has_tags:
            fit_tags(tagging := Tagging(model, rows, sorter.links), len(rows), sorter.evidence)
        else:
            model.patches = sorter.patches_of(range(len(rows))) if sorter.scene else None
            fit_classes(model, rows, sorter.links, sorter.evidence, sorter.background)
        return cls.of(model, tagging)


class Judgement(NamedTuple):
    predictions: Predictions
    chances: Array
    """A column for each tag; or for each named class, and then one for none."""


class Judge:
    def __init__(self, sorter: StoredSorter, options: ResultOptions) -> None:
        self._options, said, n_rows = options, sorter.evidence, len(sorter.rows)
        self.rate = options.false_alarms or sorter.false_alarms
        is_current = np.array_equal(sorter.frozen.get("version", 0), _VERSION)
        self.sorter = sorter if is_current else with_fit(sorter, Frozen.fitted_to(sorter))
        self._rows = {key: row for row, key in enumerate(sorter.keys) if key and row in said.labels}
        if sorter.has_tags:
            self.classes, self._answers = said.encoded_tags(n_rows)
        else:
            self.classes, labels, pairs = said.encoded(n_rows, open_set=True)
            self._answers = np.full((n_rows, labels.max() + 2), UNLABELLED, np.int8)
            self._answers[tuple(said.denials(self.classes[: labels.max() + 1]).T)] = 0
            self._answers[labels >= 0, labels[labels >= 0]] = self._answers[pairs.others, -1] = 1
        try:
            arrays = self.sorter.frozen
            rows = {name: arrays[name].astype(np.float32) for name in _names_of_rows(arrays)}
            self.frozen = restored(Frozen, arrays | rows)
            patches = sorter.patches_of([0]) if sorter.scene else None
            trial = self.judge([""], [""], sorter.rows[:1].astype(float), patches).chances
            if not np.isfinite(trial).all():
                raise ValueError
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise UserError("the sorter is damaged: make it again from its first folder") from error

    def judge(
        self,
        paths: list[str],
        keys: Sequence[str],
        values: Array,
        patches: Array | None,
        links: Sequence[tuple[int, int]] = (),
        thresholds: Mapping[str, float] | None = None,
    ) -> Judgement:
        """An item that the sorter was taught with keeps what was said of it."""
        frozen, thresholds = self.frozen, thresholds or self.sorter.thresholds
        judged = frozen.fit.judge(values, patches, np.array(links) if links else None, self.rate)
        rows = np.array([self._rows.get(key, -1) for key in keys])
        answers = np.where(rows[:, None] >= 0, self._answers[rows], UNLABELLED)
        if frozen.tag_weights is not None:
            chances = np.where(answers < 0, expit(judged.description @ frozen.tag_weights), answers)
            found = tags_of(chances, answers, paths, self.classes, thresholds)
        else:
            chances, given = self._of_classes(judged.beliefs, answers), (answers == 1).any(axis=1)
            found = classes_of(chances, given, paths, self.classes, thresholds)
        found = replace(
            found,
            weights=frozen.block_weights.tolist(),
            doubt_below=self._options.doubt_below,
            unusualness=judged.unusualness.round(3).tolist(),
        )
        return Judgement(found, chances)

    def _of_classes(self, beliefs: Array, answers: Array) -> Array:
        chances = np.array(beliefs, float)
        # The class `other` is one like any, in a closed set.
        is_open = not self._options.closed or len(self.classes) == chances.shape[1]
        if not is_open:
            # What spoke for no named class is doubt about all of them.
            chances[:, :-1] += chances[:, -1:] / (chances.shape[1] - 1)
            chances[:, -1] = 0
        deny(chances, np.argwhere(answers == 0), is_open)
        return np.where((answers == 1).any(axis=1, keepdims=True), answers == 1, chances)


def with_fit(sorter: StoredSorter, frozen: Frozen) -> StoredSorter:
    arrays = flattened(frozen)
    rows = {name: arrays[name].astype(np.float16) for name in _names_of_rows(arrays)}
    return replace(sorter, frozen=arrays | rows)


def _names_of_rows(arrays: dict[str, Array]) -> list[str]:
    """They are the largest arrays, and are scaled, so they are stored with few digits."""
    return [name for name in arrays if name.endswith(".rows")]
