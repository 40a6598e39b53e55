"""From a solver's probabilities and the person's thresholds to the predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from cssc.catalog.evidence import Evidence
from cssc.constraints import Constraints
from cssc.solvers.probabilities import TINY
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask
from cssc.verdicts.predictions import MAX_CONTRADICTIONS, Predictions, Said
from cssc.verdicts.thresholds import EVEN, decided


def chances_of(model: Any) -> Array:
    """A fitted BeliefCSSC's probabilities, with a last column for no named class."""
    strange = model.other_probability_
    chances = np.column_stack([model.label_distributions_ * (1 - strange[:, None]), strange])
    chances[(model.transduction_ == UNLABELLED) & (strange == 0)] = 0  # No label reaches them.
    return np.asarray(chances)


def deny(chances: Array, denials: Indices, open_set: bool) -> None:
    """To the model a denial is a pair that may be wrong. In the results it stands like a label."""
    if len(rows := np.unique(denials[chances[denials[:, 0]].any(axis=1), 0])):
        chances[rows, : chances.shape[1] - (not open_set)] += TINY
        chances[tuple(denials.T)] = 0
        chances[rows] /= np.maximum(chances[rows].sum(axis=1, keepdims=True), TINY / 2)


def classes_of(
    chances: Array,
    given: Mask,
    paths: list[str],
    classes: list[str],
    thresholds: Mapping[str, float],
) -> Predictions:
    """From a row of chances for each path."""
    named, moved = chances[:, :-1], _moved(thresholds, classes)
    is_named = named.any(axis=1) & (chances[:, -1] <= 0.5)
    predicted = np.where(is_named, named.argmax(axis=1) if named.size else 0, UNLABELLED)
    predicted = decided(predicted, chances, classes, moved) if moved else predicted
    confidence = chances[np.arange(len(chances)), predicted]
    other = len(classes) - 1 if len(classes) > named.shape[1] else UNLABELLED
    return Predictions(
        paths,
        classes,
        np.where(predicted == UNLABELLED, other, predicted).tolist(),
        confidence.round(4).tolist(),
        given.tolist(),
        expected_error=None if given.all() else float(1 - confidence[~given].mean()),
        thresholds=moved,
    )


def with_suspects(
    found: Predictions, model: Any, labels: Indices, pairs: Constraints, said: Evidence
) -> Predictions:
    """From a fitted BeliefCSSC, whose first rows are the items. What concerns later ones goes."""
    n_items, musts = len(found.paths), set(map(tuple, pairs.must_link.tolist()))
    as_pairs = {(min(pair[:2]), max(pair[:2]), pair.relation == "same") for pair in said.pairs}
    suspects = [(a, b, (a, b) in musts) for a, b in model.suspect_pairs_.tolist()]
    are_pairs = [suspect in as_pairs and suspect[1] < n_items for suspect in suspects]
    rows = model.suspect_labels_[are_items := model.suspect_labels_ < n_items]
    chains = pairs.contradictions(labels, MAX_CONTRADICTIONS)
    chains = [[row for row in chain if row < n_items] for chain in chains]
    return replace(
        found,
        n_pairs=len(as_pairs),
        pair_error_rate=model.pair_error_rate_,
        suspect_labels=rows.tolist(),
        suspect_classes=model.suspect_classes_[are_items].tolist(),
        suspect_scores=model.label_doubts_[rows].round(4).tolist(),
        suspect_pairs=list(compress(suspects, are_pairs)),
        suspect_pair_scores=model.suspect_pair_scores_[are_pairs].astype(float).round(4).tolist(),
        contradictions=[chain for chain in chains if len(chain) > 1],
        weights=model.block_weights_.tolist(),
    )


def tags_of(
    chances: Array,
    answers: Array,
    paths: list[str],
    names: list[str],
    thresholds: Mapping[str, float],
) -> Predictions:
    """From a column for each tag: its probabilities, and `Evidence.encoded_tags`."""
    moved = _moved(thresholds, names)
    has = chances >= [moved.get(name, EVEN) for name in names]
    tags: list[list[Said]] = [[] for _ in paths]
    rows, numbers = np.nonzero(has)
    values = chances[has].astype(float).round(4).tolist(), (answers[has] == 1).tolist()
    for row, said in zip(rows.tolist(), map(Said, numbers.tolist(), *values), strict=True):
        tags[row].append(said)
    is_open = answers == UNLABELLED
    wrong = np.where(has, 1 - chances, chances)[is_open]
    found = Predictions(
        paths,
        names,
        [],
        [],
        (~is_open.any(axis=1) & bool(names)).tolist(),
        expected_error=float(wrong.mean()) if len(wrong) else None,
        thresholds=moved,
    )
    return found.with_tags(tags)


def _moved(thresholds: Mapping[str, float], classes: Sequence[str]) -> dict[str, float]:
    return {
        name: threshold
        for name, threshold in thresholds.items()
        if name in classes and threshold != EVEN
    }
