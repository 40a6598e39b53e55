"""What the other rows say of each row's class. Every kind of evidence leaves the row itself out."""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri
from scipy.special import gammaln, softmax

from cssc.arrays import Array, Indices
from cssc.graph.smoother import Smoother
from cssc.solvers.probabilities import TINY, row_sums
from cssc.solvers.supervision import Supervision
from cssc.solvers.trust import Kind

SMALL_CLASS = 35
FLOOR = 1e-3
TWINS = 0.1
"""Rows are twins within about this share of the mean squared distance."""
RIDGE = 0.6
_MAX_RIDGE_ROWS = 12_000
_CONCENTRATIONS = np.array([[0.5], [100.0]])


def smallness(supervision: Supervision) -> float:
    """Near 1 among many classes with so few rows that the graph's edges cross them, else near 0."""
    n_classes = supervision.n_classes
    return min(1, n_classes / 40) / (1 + (len(supervision.labels) / n_classes / SMALL_CLASS) ** 6)


def kinds(supervision: Supervision) -> list[Kind]:
    graph = regressions = 1.0
    if supervision.counts.max() == 1:
        # Nothing can check the weights. A regression on one example a class is mostly noise, and
        # unchecked certainty would hide from chosen questions what is wrong.
        graph = 0.45 ** min(1, supervision.n_chosen / (3 * supervision.n_classes))
        regressions = 0.3 * graph
    return [
        Kind("graph", weight=2.2 * graph, spread=0.7),
        Kind("ridge", weight=1.8 * regressions, spread=0.7),
        Kind("likeness", weight=0.1 + 12 * smallness(supervision) * regressions, spread=0.25),
        Kind("class sizes", weight=2.3, spread=0.5),
    ]


def stack(densities: Array, ridge: Array, likeness: Array, sizes: Array) -> Array:
    """Shape (kinds, rows, classes), in the order of `kinds`."""
    graph = np.log(densities / (row_sums(densities) + TINY) + FLOOR)
    return np.stack([graph, ridge, likeness, np.broadcast_to(np.log(sizes), graph.shape)])


def twinned(reaches: Array, supervision: Supervision) -> Array:
    """How far each softly linked row's neighbours in the graph are only its twins, as a column."""
    is_linked = np.bincount(supervision.soft_links.ravel(), minlength=len(reaches)) > 0
    return np.asarray(is_linked / (1 + (reaches / TWINS) ** 2), np.float32)[:, None]


def expected_sizes(supervision: Supervision) -> Array:
    """Label counts tell of sizes only if the labels were drawn at random, as in an experiment.

    In an open set they never were. Questions about examples show that they are being chosen.
    """
    random = 0 if supervision.open_set else 1 / (1 + supervision.n_chosen) ** 2
    sizes = class_sizes(supervision.counts) ** np.float32(random)
    return np.asarray(sizes / sizes.sum())


def class_sizes(counts: Indices) -> Array:
    """The expected share of each class, given how many labels it has.

    Two Dirichlet priors, one for very unequal classes and one for nearly equal ones, are averaged
    by how well each explains the counts. So chance differences are ignored and real ones kept.
    """
    totals = len(counts) * _CONCENTRATIONS
    fit = (gammaln(_CONCENTRATIONS + counts) - gammaln(_CONCENTRATIONS)).sum(axis=1)
    fit += (gammaln(totals) - gammaln(totals + counts.sum())).ravel()
    return np.asarray(
        softmax(fit) @ ((counts + _CONCENTRATIONS) / (counts.sum() + totals)), np.float32
    )


def diffuse_votes(smoother: Smoother, own_shares: Array, votes: Array) -> tuple[Array, Array]:
    """Each class's votes as a density over the rows: with, and without, each row's own vote."""
    sources = votes / votes.sum(axis=0)
    heard = smoother(sources)
    heard_from_others = np.maximum(heard - own_shares[:, None] * sources, 0) / np.maximum(
        1 - sources, 0.5
    )
    mass = np.maximum(heard_from_others.sum(axis=0), 1e-3 * heard.sum(axis=0))
    return np.maximum(heard, 0) / mass, heard_from_others / mass


def ridge_evidence(
    components: Array, votes: Array, sizes: Array, anchors: Indices
) -> tuple[Array, Array]:
    """Weighted ridge regression of the votes: its coefficients and leave-one-out predictions.

    The predictions are scaled to a standard deviation of 0.5. Large data is fitted on the
    anchors and a sample of the other rows, which stands for them all.
    """
    rows, sampled_votes = _training_votes(votes, anchors)
    totals = sampled_votes.sum(axis=0)
    balanced = sampled_votes * (sizes * totals.sum() / totals)
    weights = row_sums(balanced)
    targets = balanced / weights - 1 / len(sizes)
    weighted = components[rows] * np.sqrt(weights)
    gram = (weighted.T @ weighted).astype(float) + RIDGE * np.eye(components.shape[1])
    whiten = dtrtri(cholesky(gram), lower=0)[0].astype(np.float32)
    whitened = weighted @ whiten
    coefficients = whiten @ (whitened.T @ (targets * np.sqrt(weights)))
    predictions = components @ coefficients
    leverage = np.minimum(np.vecdot(whitened, whitened), 0.999)[:, None]
    predictions[rows] = (predictions[rows] - leverage * targets) / (1 - leverage)
    scale = 0.5 / max(float(predictions.std()), 1e-4)
    return coefficients * scale, predictions * scale


def _training_votes(votes: Array, anchors: Indices) -> tuple[Indices, Array]:
    """`anchors` lists the labelled rows first, and those are the last to be left out."""
    weights = row_sums(votes)[:, 0]
    rows = np.flatnonzero(weights > 1e-6)
    if len(rows) <= _MAX_RIDGE_ROWS:
        return rows, votes[rows]
    kept = np.union1d(anchors[: _MAX_RIDGE_ROWS // 2], votes.argmax(axis=0))
    kept = kept[weights[kept] > 1e-6]
    others = np.setdiff1d(rows, kept, assume_unique=True)
    stride = len(others) // (_MAX_RIDGE_ROWS // 2) + 1
    sample = others[::stride]
    return np.concatenate([kept, sample]), np.concatenate([votes[kept], stride * votes[sample]])
