"""How like each class's examples a row is: near 1 among them, and near 0 far from them all."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri

from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices

_BLOCK = 256
"""Rows at a time: their kernel stays in the processor's cache."""
_TRIAL_ROWS, _N_TRIALS = 300, 12
_MAX_TRIAL_CLASSES = 12  # Among more, the evidence shows its own doubt.


def kernel(rows: Array, others: Array, sharpness: float) -> Array:
    """Between rows of the embedding."""
    values = rows @ (sharpness * others.T)
    values -= sharpness
    return np.asarray(np.exp(values, out=values))


@dataclass(frozen=True)
class Likeness:
    """A kernel regression of each class against all else, which falls to 0 away from examples."""

    examples: Array
    coefficients: Array
    sharpness: float

    def of(self, rows: Array) -> Array:
        # The kernel's constants are moved to the small factors, as this is a refit's largest cost.
        examples = np.ascontiguousarray(self.sharpness * self.examples.T)
        coefficients = self.coefficients * np.float32(np.exp(-self.sharpness))
        scores = np.empty((len(rows), coefficients.shape[1]), np.float32)
        for start in range(0, len(rows), _BLOCK):
            values = rows[start : start + _BLOCK] @ examples
            scores[start : start + _BLOCK] = np.exp(values, out=values) @ coefficients
        return scores


def fit_likeness(
    embedded: Array, rows: Indices, targets: Array, max_examples: int, tuning: Tuning
) -> tuple[Likeness, Array]:
    """The regression, and its scores for all rows, with each example left out of its own."""
    kept = fair_sample(np.where(targets.max(axis=1) > 0.5, targets.argmax(axis=1), -1))
    rows, targets = rows[kept[:max_examples]], targets[kept[:max_examples]]
    examples = embedded[rows]
    gram = kernel(examples, examples, tuning.likeness_sharpness).astype(float)
    gram += tuning.likeness_noise * np.eye(len(rows))
    root = dtrtri(cholesky(gram), lower=0)[0]
    coefficients = root @ (root.T @ targets)
    likeness = Likeness(examples, coefficients.astype(np.float32), tuning.likeness_sharpness)
    scores = likeness.of(embedded)
    scores[rows] = targets - coefficients / np.vecdot(root, root)[:, None]
    return likeness, scores


def instability(embedded: Array, shares: Array, counts: Indices, tuning: Tuning) -> float:
    """If the likeliest classes were true, the share that so few labels would still get wrong.

    It is small where the classes follow the data's own clusters, and large where they cut them.
    """
    rng, n_classes, errors = np.random.default_rng(0), len(counts), []
    if not 1 < n_classes <= _MAX_TRIAL_CLASSES:
        return 0.0
    sample = rng.permutation(len(embedded))[:_TRIAL_ROWS]
    embedded, classes = embedded[sample], shares[sample].argmax(axis=1)
    members = [np.flatnonzero(classes == number) for number in range(n_classes)]
    for _ in range(_N_TRIALS):
        drawn = [
            rng.permutation(of_class)[:n]
            for of_class, n in zip(members, counts.clip(0, 5), strict=True)
        ]
        rows = np.concatenate(drawn)
        likeness = fit_likeness(
            embedded, rows, np.eye(n_classes)[classes[rows]], len(rows), tuning
        )[0]
        errors.append(np.mean(likeness.of(embedded).argmax(axis=1) != classes))
    return float(np.mean(errors))


def fair_sample(classes: Indices) -> Indices:
    """Positions in a random order in which the classes take turns."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turns = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
    return np.asarray(by_class[np.argsort(turns, kind="stable")])
