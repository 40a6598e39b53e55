"""What the other rows say of each row's class. Every kind of evidence leaves the row itself out."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri
from scipy.special import gammaln

from cssc.graph.smoother import Smoother
from cssc.solvers.probabilities import TINY, row_sums, softmax
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices

_BLOCK = 2048


def prior_weights(supervision: Supervision, n_rows: float, tuning: Tuning) -> list[float]:
    """Of the graph, the ridge regression, the likeness and the class sizes."""
    graph = regressions = 1.0
    if supervision.counts.max() == 1:
        n_chosen = int(supervision.chosen_pairs.sum())
        graph = tuning.lone_label_fade ** min(1, n_chosen / (3 * supervision.n_classes))
        regressions = tuning.lone_label_regressions * graph
    # Near 1 among many classes with so few rows that the graph's edges cross them, else near 0.
    many = min(1, supervision.n_classes / tuning.many_classes)
    smallness = many / (1 + (n_rows / supervision.n_classes / tuning.small_class) ** 6)
    return [
        tuning.graph_weight * graph,
        tuning.ridge_weight * regressions,
        tuning.likeness_weight + tuning.small_class_likeness * smallness * regressions,
        tuning.sizes_weight,
    ]


@dataclass(frozen=True)
class Clues:
    """Each kind has the shape (rows, classes), but the class sizes are one row for all."""

    graph: Array
    ridge: Array
    likeness: Array
    log_sizes: Array

    def at(self, rows: Indices) -> Array:
        """Shape (kinds, rows, classes)."""
        kinds = self.graph[rows], self.ridge[rows], self.likeness[rows], self.log_sizes
        return np.stack(np.broadcast_arrays(*kinds))

    def shares(self, weights: Array) -> Array:
        logits = weights[0] * self.graph
        logits += weights[1] * self.ridge
        logits += weights[2] * self.likeness
        logits += weights[3] * self.log_sizes
        return softmax(logits)


def graph_evidence(densities: Array, floor: float) -> Array:
    shares = densities / (row_sums(densities) + TINY)
    shares += floor
    return np.asarray(np.log(shares, out=shares))


def twinned(reaches: Array, supervision: Supervision, twins: float) -> Array:
    """How far each softly linked row's neighbours in the graph are only its twins, as a column."""
    is_linked = np.bincount(supervision.soft_links.ravel(), minlength=len(reaches)) > 0
    return np.asarray(is_linked / (1 + (reaches / twins) ** 2), np.float32)[:, None]


def expected_sizes(supervision: Supervision, counts: Indices, tuning: Tuning) -> Array:
    """Label counts tell of sizes only where they are a fair sample.

    That is so in an experiment, a closed set with nothing chosen. It is also so where spans of
    different classes meet often, since the person has then labelled all that came.
    """
    is_experiment = not supervision.open_set and not len(supervision.chosen)
    first, second = supervision.labels[supervision.soft_links].T
    n_meetings = np.count_nonzero((first != second) & (first >= 0) & (second >= 0))
    if is_experiment or n_meetings >= tuning.meetings_a_class * supervision.n_classes:
        return class_sizes(counts, tuning)
    return np.full(supervision.n_classes, 1 / supervision.n_classes, np.float32)


def class_sizes(counts: Indices, tuning: Tuning) -> Array:
    """The expected share of each class, given how many labels it has.

    Two Dirichlet priors, one for very unequal classes and one for nearly equal ones, are averaged
    by how well each explains the counts. So chance differences are ignored and real ones kept.
    """
    concentrations = np.array(tuning.size_concentrations)[:, None]
    totals = len(counts) * concentrations
    fit = (gammaln(concentrations + counts) - gammaln(concentrations)).sum(axis=1)
    fit += (gammaln(totals) - gammaln(totals + counts.sum())).ravel()
    return np.asarray(
        softmax(fit[None])[0] @ ((counts + concentrations) / (counts.sum() + totals)), np.float32
    )


def diffuse_votes(smoother: Smoother, votes: Array, stands_for: Array) -> tuple[Array, Array]:
    """Sources that give each class a density of mass one, and that density without a row's own."""
    sources = votes / votes.sum(axis=0)
    heard = smoother(sources)
    from_others = np.maximum(heard - smoother.own_shares[:, None] * sources, 0)
    from_others /= np.maximum(1 - sources, 0.5)
    mass = np.maximum(stands_for @ from_others, 1e-3 * (stands_for @ heard))
    return sources / mass, from_others / mass


def ridge_evidence(
    components: Array, votes: Array, sizes: Array, tuning: Tuning
) -> tuple[Array, Array]:
    """Weighted ridge regression of the votes: its coefficients and leave-one-out predictions."""
    rows = np.flatnonzero(row_sums(votes) > 1e-6)
    totals = votes.sum(axis=0)
    balanced = votes[rows] * (sizes * totals.sum() / totals)
    weights = row_sums(balanced)
    targets = balanced / weights - 1 / len(sizes)
    roots, blocks = np.sqrt(weights), [slice(at, at + _BLOCK) for at in range(0, len(rows), _BLOCK)]
    gram, moments = tuning.ridge * np.eye(components.shape[1]), 0
    for block in blocks:
        weighted = components[rows[block]] * roots[block]
        gram += weighted.T @ weighted
        moments += weighted.T @ (targets[block] * roots[block])
    whiten = dtrtri(cholesky(gram), lower=0)[0].astype(np.float32)
    coefficients = whiten @ (whiten.T @ moments)
    predictions = components @ coefficients
    whitened = (components[rows[block]] @ whiten for block in blocks)
    lengths = np.concatenate([np.vecdot(part, part) for part in whitened])
    leverage = np.minimum(weights * lengths[:, None], 0.999)
    predictions[rows] = (predictions[rows] - leverage * targets) / (1 - leverage)
    scale = tuning.ridge_scale / max(float(predictions.std()), 1e-4)
    return coefficients * scale, predictions * scale
