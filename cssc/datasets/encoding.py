"""Labels and pairs by path to the arrays that the solvers take."""

from collections.abc import Sequence

import numpy as np

from cssc.arrays import UNLABELLED, Indices
from cssc.constraints import Constraints
from cssc.datasets.answers import RELATIONS, Answers


def encode(answers: Answers, paths: Sequence[str]) -> tuple[list[str], Indices, Constraints]:
    """The class names, each path's class number or -1, and the pairs."""
    classes = list(answers.class_counts)
    numbers = {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers.get(answers.labels.get(path, ""), UNLABELLED) for path in paths])
    rows = {path: row for row, path in enumerate(paths)}
    must_link, cannot_link = (
        [(rows[a], rows[b]) for a, b, said in answers.pairs if said == relation]
        for relation in RELATIONS
    )
    return classes, labels, Constraints.checked(len(paths), must_link, cannot_link)
