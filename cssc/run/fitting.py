"""From the evidence to a fit of the solver, for a data set and for a sorter alike."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cssc.catalog.evidence import Evidence
from cssc.catalog.names import NO_CLASS, background_by_name
from cssc.constraints import Constraints, ContradictionWarning
from cssc.solvers.belief import BeliefCSSC
from cssc.solvers.supervision import likely_chosen
from cssc.solvers.tags import Tagging
from cssc.support.arrays import UNLABELLED, Array, Indices


class Encoded(NamedTuple):
    classes: list[str]
    labels: Indices
    pairs: Constraints


def fit_classes(
    model: BeliefCSSC,
    values: Array,
    links: Sequence[tuple[int, int]],
    said: Evidence,
    background: str,
) -> Encoded:
    """`background` is as the option. A fitted model reuses its work on the values."""
    classes, labels, pairs = encoded = Encoded(*said.encoded(len(values), model.open_set))
    taught = labels, pairs.must_link, pairs.cannot_link, pairs.others
    chosen = _chosen_rows(said, labels, pairs)
    plain = background_by_name(classes[: labels.max() + 1], background)
    if_unnamed = UNLABELLED if background.casefold() == NO_CLASS else None
    model.plain_class = classes.index(plain) if plain else if_unnamed
    with warnings.catch_warnings(
        action="ignore", category=ContradictionWarning
    ):  # They are listed.
        if hasattr(model, "transduction_"):
            model.refit(*taught, chosen=chosen)
        else:
            model.fit(values, *taught, links, chosen)
    return encoded


def fit_tags(tagging: Tagging, n_rows: int, said: Evidence) -> tuple[list[str], Array]:
    """Returns `Evidence.encoded_tags`."""
    names, answers = said.encoded_tags(n_rows)
    tagging.fit(answers, sorted(said.asked & said.labels.keys()))
    return names, answers


def _chosen_rows(said: Evidence, labels: Indices, pairs: Constraints) -> Indices | None:
    """Those that the model asked about. Of the other answers that is not known, and is guessed."""
    answered = {*said.labels, *(pair.a for pair in said.pairs)}
    if not (asked := sorted(said.asked & answered)):
        return None
    (unasked := labels.copy())[asked] = UNLABELLED
    by_links = [row for row in asked if labels[row] == UNLABELLED]
    rest = pairs.pairs[~np.isin(pairs.pairs, by_links).any(axis=1)]
    return np.union1d(asked, likely_chosen(unasked, rest))
