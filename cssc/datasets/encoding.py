"""Labels and pairs by path to the arrays that the solvers take."""

from collections.abc import Sequence

import numpy as np

from cssc.arrays import UNLABELLED, Indices
from cssc.constraints import Constraints
from cssc.datasets.answers import Answers, is_other
from cssc.datasets.statements import RELATIONS


def encode(
    answers: Answers, paths: Sequence[str], open_set: bool = False
) -> tuple[list[str], Indices, Constraints]:
    """The class names, each path's class number or -1, and the pairs.

    In an open set the class `other` comes last, and its rows are the constraints' `others`.
    """
    everything_else = [name for name in answers.class_counts if open_set and is_other(name)]
    named = [name for name in answers.class_counts if name not in everything_else]
    numbers = {name: number for number, name in enumerate(named)}
    given = [answers.labels.get(path, "") for path in paths]
    labels = np.array([numbers.get(label, UNLABELLED) for label in given])
    others = [row for row, label in enumerate(given) if label in everything_else]
    rows = {path: row for row, path in enumerate(paths)}
    must_link, cannot_link = (
        [(rows[a], rows[b]) for a, b, said in answers.pairs if said == relation]
        for relation in RELATIONS
    )
    constraints = Constraints.checked(len(paths), must_link, cannot_link, others)
    return named + everything_else[:1], labels, constraints
