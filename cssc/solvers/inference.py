"""The rounds of BeliefCSSC: evidence, trust, messages, votes. docs/belief.md derives them."""

from dataclasses import dataclass

import numpy as np

from cssc.arrays import UNLABELLED, Array, Indices
from cssc.solvers.base import Supervision
from cssc.solvers.evidence import class_sizes, diffuse_votes, graph_evidence, ridge_evidence
from cssc.solvers.geometry import Geometry
from cssc.solvers.messages import PairMessages
from cssc.solvers.probabilities import certainty, softmax
from cssc.solvers.trust import LabelChecks, PairChecks, Trust, fit_trust

SELF_TRAINING = 0.05
OPTIMISM = 0.7
"""Trust that is fitted after the first round is too high: the neighbours have heard from a row."""
REVISION_PAIRS = 0.15
SWEEPS = 5
CLEAN_ERROR_RATE = 0.03
_CLAMP = -200.0
_MAX_CHECK_VALUES = 40_000


@dataclass(frozen=True)
class Posterior:
    beliefs: Array
    error_rate: float
    wrong_pairs: Array
    """For each pair, the probability that it is wrong."""
    without_own_label: Array
    """For each labelled row, what the other labels and the pairs say of it."""
    densities: Array
    coefficients: Array
    weights: Array
    sizes: Array

    def extend(self, densities: Array, components: Array) -> Array:
        """Beliefs about new rows, from their neighbours' densities and their own components."""
        evidence = _stack(graph_evidence(densities), components @ self.coefficients, self.sizes)
        return softmax(np.tensordot(self.weights.astype(float), evidence, 1))


def infer(geometry: Geometry, supervision: Supervision) -> Posterior:
    constraints, labelled, effort = supervision.constraints, supervision.labelled, geometry.effort
    anchors = _anchors(supervision)
    own_shares = geometry.smoother.own_shares(anchors, effort.n_probes)
    sizes = class_sizes(supervision.counts)
    votes = supervision.one_hot(np.float32)
    clamps = np.zeros_like(votes)
    clamps[labelled] = _CLAMP * (1 - votes[labelled])
    messages = PairMessages(constraints, supervision.n_classes)
    trust = prior = Trust.prior(one_label_a_class=supervision.counts.max() == 1)
    # How far later rounds revise the trust. A handful of pairs should change next to nothing.
    revision = len(constraints) / (len(constraints) + REVISION_PAIRS * constraints.n_items)

    for round_ in range(
        effort.rounds_with_pairs if len(constraints) else effort.rounds_without_pairs
    ):
        densities, from_others = diffuse_votes(geometry.smoother, own_shares, votes)
        coefficients, predictions = ridge_evidence(geometry.components, votes, sizes, anchors)
        evidence = _stack(graph_evidence(from_others), predictions, sizes)
        if round_ == 0 or len(constraints):
            trust = fit_trust(trust, prior, _checks(evidence, clamps, messages, supervision))
        if round_ == 0:
            first_weights = weights = trust.weights
            from_other_labels = np.tensordot(weights, evidence[:, labelled], 1)
        else:
            weights = first_weights ** (1 - revision) * (OPTIMISM * trust.weights) ** revision
        logits = np.tensordot(weights, evidence, 1)
        logits += clamps
        for _ in range(SWEEPS if len(constraints) else 0):
            messages.sweep(logits, trust.error_rate)
        beliefs = softmax(logits + messages.incoming)
        strength = SELF_TRAINING * certainty(beliefs) ** 2
        strength[anchors] += certainty(softmax(messages.incoming[anchors] + clamps[anchors]))
        votes = strength[:, None] * beliefs

    if len(constraints) and trust.error_rate < CLEAN_ERROR_RATE:
        _unite_groups(beliefs, supervision, trust.error_rate)
    return Posterior(
        beliefs,
        trust.error_rate if len(constraints) else 0.0,
        messages.wrong_probabilities(logits, trust.error_rate),
        softmax(from_other_labels + messages.incoming[labelled]),
        densities,
        coefficients,
        weights,
        sizes,
    )


def _stack(graph: Array, ridge: Array, sizes: Array) -> Array:
    return np.stack([graph, ridge, np.broadcast_to(np.log(sizes), graph.shape)])


def _anchors(supervision: Supervision) -> Indices:
    """The rows that something is said of: first the labelled ones, class by class."""
    paired = np.unique(supervision.constraints.pairs)
    by_class = supervision.labelled[np.argsort(supervision.given, kind="stable")]
    return np.concatenate([by_class, paired[supervision.labels[paired] == UNLABELLED]])


def _checks(
    evidence: Array, clamps: Array, messages: PairMessages, supervision: Supervision
) -> list[LabelChecks | PairChecks]:
    """The answers that the evidence can be tested against; a sample if they are very many."""
    limit = max(_MAX_CHECK_VALUES // supervision.n_classes, 500)
    rows = supervision.labelled[supervision.counts[supervision.given] > 1]
    rows = rows[:: len(rows) // limit + 1]
    pairs = np.arange(messages.n_pairs)[:: messages.n_pairs // limit + 1]
    ends = np.concatenate([pairs, pairs + messages.n_pairs])
    checks: list[LabelChecks | PairChecks] = [
        LabelChecks(evidence[:, rows], supervision.labels[rows])
    ]
    if len(pairs):
        cavities = messages.cavities(clamps, ends)
        checks.append(PairChecks(evidence[:, messages.ends[ends]], cavities, messages.same[pairs]))
    return checks


def _unite_groups(beliefs: Array, supervision: Supervision, error_rate: float) -> None:
    """Give one class to each must-linked group that nothing contradicts.

    Soft messages fade along a chain, so its far end would otherwise not hear of its label.
    """
    groups = supervision.constraints.groups(supervision.labels)
    pooled = np.zeros((groups.max() + 1, supervision.n_classes), np.float32)
    np.add.at(pooled, groups, beliefs)
    pooled /= pooled.sum(axis=1, keepdims=True)
    pooled[groups[supervision.labelled]] = error_rate / supervision.n_classes
    pooled[groups[supervision.labelled], supervision.given] += 1 - error_rate
    contradicted = groups[supervision.constraints.clashes(supervision.labels)[:, 0]]
    astray = (beliefs.argmax(axis=1) != pooled.argmax(axis=1)[groups]) & ~np.isin(
        groups, contradicted
    )
    beliefs[astray] = pooled[groups[astray]]
