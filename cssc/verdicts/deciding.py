"""From a solver's probabilities and the person's thresholds to the predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from cssc.catalog.evidence import Evidence
from cssc.constraints import Constraints
from cssc.solvers.probabilities import TINY
from cssc.support.arrays import UNLABELLED, Array, Indices
from cssc.verdicts.predictions import MAX_CONTRADICTIONS, Predictions, Said
from cssc.verdicts.thresholds import EVEN, decided


def chances_of(model: Any, denials: Indices) -> tuple[Indices, Array]:
    """A fitted BeliefCSSC's classes, and its probabilities with a last one for no named class.

    To the model a denial is a pair that may be wrong. For the results it stands, as a label does.
    """
    predicted, strange = model.transduction_.copy(), model.other_probability_
    chances = np.column_stack([model.label_distributions_ * (1 - strange[:, None]), strange])
    chances[(predicted == UNLABELLED) & (strange == 0)] = 0  # No label reaches them.
    if len(rows := np.unique(denials[chances[denials[:, 0]].any(axis=1), 0])):
        chances[rows, : chances.shape[1] - (not model.open_set)] += TINY
        chances[tuple(denials.T)] = 0
        chances[rows] /= np.maximum(chances[rows].sum(axis=1, keepdims=True), TINY / 2)
        is_named = chances[rows, :-1].any(axis=1) & (chances[rows, -1] <= 0.5)
        predicted[rows] = np.where(is_named, chances[rows, :-1].argmax(axis=1), UNLABELLED)
    return predicted, chances


def classes_of(
    model: Any,
    paths: list[str],
    classes: list[str],
    labels: Indices,
    pairs: Constraints,
    said: Evidence,
    thresholds: Mapping[str, float],
) -> Predictions:
    """From a fitted BeliefCSSC. The `paths` are those of its first rows, and the rest go."""
    predicted, chances = chances_of(model, said.denials(classes[: len(model.classes_)]))
    moved = _moved(thresholds, classes)
    predicted = decided(predicted, chances, classes, moved) if moved else predicted
    confidence = chances[np.arange(len(chances)), predicted]
    other = len(classes) - 1 if len(classes) > len(model.classes_) else UNLABELLED
    given = labels != UNLABELLED
    given[pairs.others] = True
    musts = set(map(tuple, pairs.must_link.tolist()))
    as_pairs = {(min(pair[:2]), max(pair[:2]), pair.relation == "same") for pair in said.pairs}
    suspects = [(a, b, (a, b) in musts) for a, b in model.suspect_pairs_.tolist()]
    are_pairs = [suspect in as_pairs for suspect in suspects]
    found = Predictions(
        paths,
        classes,
        np.where(predicted == UNLABELLED, other, predicted).tolist(),
        confidence.round(4).tolist(),
        given.tolist(),
        len(as_pairs),
        model.pair_error_rate_,
        model.suspect_labels_.tolist(),
        list(compress(suspects, are_pairs)),
        pairs.contradictions(labels, MAX_CONTRADICTIONS),
        None if given.all() else float(1 - confidence[~given].mean()),
        suspect_classes=model.suspect_classes_.tolist(),
        weights=model.block_weights_.tolist(),
        thresholds=moved,
        suspect_scores=model.label_doubts_[model.suspect_labels_].round(4).tolist(),
        suspect_pair_scores=model.suspect_pair_scores_[are_pairs].astype(float).round(4).tolist(),
    )
    return _of_first(found, len(paths))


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
    return {name: own for name, own in thresholds.items() if name in classes and own != EVEN}


def _of_first(found: Predictions, n_items: int) -> Predictions:
    """Without the later rows, and what is said of them."""
    if n_items == len(found.predicted):
        return found
    confidence, given = found.confidence[:n_items], found.given[:n_items]
    hidden = np.array(confidence)[~np.array(given)]
    are_ours = [max(pair[:2]) < n_items for pair in found.suspect_pairs]
    chains = ([row for row in chain if row < n_items] for chain in found.contradictions)
    return replace(
        found.without_suspects({row for row in found.suspect_labels if row >= n_items}),
        predicted=found.predicted[:n_items],
        confidence=confidence,
        given=given,
        suspect_pairs=list(compress(found.suspect_pairs, are_ours)),
        suspect_pair_scores=list(compress(found.suspect_pair_scores, are_ours)),
        contradictions=[chain for chain in chains if len(chain) > 1],
        expected_error=float(1 - hidden.mean()) if len(hidden) else None,
    )
