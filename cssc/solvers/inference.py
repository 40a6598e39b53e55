"""The rounds of BeliefCSSC: evidence, trust, messages, votes. docs/belief.md derives them."""

from dataclasses import dataclass

import numpy as np

from cssc.arrays import Array, Indices
from cssc.solvers import evidence
from cssc.solvers.familiarity import Familiarity
from cssc.solvers.geometry import Geometry
from cssc.solvers.likeness import Likeness, fit_likeness, instability
from cssc.solvers.links import LinkMessages
from cssc.solvers.messages import PairMessages, unite_groups
from cssc.solvers.probabilities import TINY, certainty, softmax
from cssc.solvers.supervision import Supervision
from cssc.solvers.trust import LabelChecks, PairChecks, Trust, fit_trust

SELF_TRAINING = 0.05
NEIGHBOURS_VOTE = 3.0
"""Soft links bring evidence from other rows, so they may teach far more than self-training."""
OPTIMISM = 0.7
"""Trust that is fitted after the first round is too high: the neighbours have heard from a row."""
REVISION_PAIRS = 0.15
ALIKE = 0.3
SWEEPS = 5
CLEAN_ERROR_RATE = 0.03
CARELESS_ERROR_RATE = 0.05
_CLAMP = -200.0
_MAX_CHECK_VALUES = 40_000


@dataclass(frozen=True)
class Posterior:
    beliefs: Array
    """Shape (rows, states)."""
    error_rate: float
    link_strength: float
    wrong_pairs: Array
    """For each pair, the probability that it is wrong."""
    without_own_label: Array
    """For each labelled row, what the other labels and the pairs say of it."""
    densities: Array
    coefficients: Array
    likeness: Likeness
    sizes: Array
    weights: Array
    familiarity: Familiarity

    def extend(self, densities: Array, components: Array, embedded: Array) -> Array:
        """Beliefs about new rows, from their neighbours' densities and their own features."""
        likeness = self.likeness.of(embedded)
        kinds = evidence.stack(densities, components @ self.coefficients, likeness, self.sizes)
        shares = softmax(np.tensordot(self.weights.astype(float), kinds, 1))
        states = _states(shares, self.familiarity.outcomes(shares, likeness))
        return states[:, : self.beliefs.shape[1]]


def infer(geometry: Geometry, supervision: Supervision) -> Posterior:
    rounds, effort = _Rounds(geometry, supervision), geometry.effort
    # A pair with an example is settled at once; the others take rounds to tell.
    is_direct = supervision.with_example.all()
    for _ in range(1, effort.rounds_without_pairs if is_direct else effort.rounds_with_pairs):
        rounds.advance()
    return rounds.posterior()


class _Rounds:
    def __init__(self, geometry: Geometry, supervision: Supervision) -> None:
        """The first round. Only labels vote in it, so the answers can check it fairly."""
        self.geometry, self.supervision = geometry, supervision
        known, pairs = np.flatnonzero(supervision.known), supervision.constraints.pairs
        self.paired = np.setdiff1d(pairs, known)
        by_class = supervision.labelled[np.argsort(supervision.given, kind="stable")]
        self.anchors = np.concatenate([by_class, self.paired])
        self.own_shares = geometry.smoother.own_shares(self.anchors, geometry.effort.n_probes)
        self.apart = apart = _labels_apart(geometry, supervision)
        self.sizes = evidence.expected_sizes(apart)
        self.clamps = np.zeros((len(supervision.labels), supervision.n_states), np.float32)
        self.clamps[known] = _CLAMP
        self.clamps[known, supervision.states[known]] = 0
        self.messages = PairMessages(supervision)
        self.links = LinkMessages(supervision, geometry.components[:, :-1], self.sizes)

        self.twinned = evidence.twinned(geometry.reaches, supervision)
        votes = apart.one_hot(np.float32)
        self._learn_likeness(np.flatnonzero(apart.known), votes[apart.known])
        self._hear(votes)
        self.prior = Trust.prior(evidence.kinds(apart))
        self.trust = fit_trust(self.prior, self.prior, [self._label_checks()])
        self._weigh(self.trust.weights)
        unstable = instability(geometry.embedding.rows, self.shares, apart.counts)
        self.familiarity = self.by_labels = Familiarity.of_labels(
            self.shares, self.like, apart, unstable
        )
        self._revise_trust()
        self.first_weights = self.trust.weights
        self.from_other_labels = np.tensordot(
            self.first_weights, self.evidence[:, supervision.labelled], 1
        )
        if apart is not supervision:
            votes = supervision.one_hot(np.float32)
            self._learn_likeness(known, votes[known])
            self._hear(votes)
        self._weigh(self.first_weights)
        self._believe()
        if len(asked := np.intersect1d(pairs[supervision.with_example], self.paired)):
            examples = np.concatenate([known, asked])
            self._learn_likeness(examples, self._told(examples) * self._named()[examples])

    def advance(self) -> None:
        rate = SELF_TRAINING * (1 - evidence.smallness(self.supervision))
        strength = rate * certainty(self.beliefs)[:, None] ** 2
        strength[self.anchors] += self._told(self.anchors)
        strength += NEIGHBOURS_VOTE * self.links.told
        self._hear(strength * self._named(), is_labels=False)
        self._revise_trust()
        # How far later rounds revise the trust. A handful of pairs should change next to nothing.
        n_pairs = int(np.count_nonzero(~self.supervision.with_example))
        revision = n_pairs / (n_pairs + REVISION_PAIRS * len(strength))
        later_weights = OPTIMISM * self.trust.weights
        self._weigh(self.first_weights ** (1 - revision) * later_weights**revision)
        if len(rows := self.paired):
            answers = softmax(self.messages.incoming[rows])
            self.familiarity = self.by_labels.given(self.shares[rows], self.like[rows], answers)
        self._believe()

    def posterior(self) -> Posterior:
        supervision, incoming = self.supervision, self.messages.incoming
        outcomes = self.familiarity.outcomes(self.shares, self.like)
        logits = self._logits(_states(self.shares, outcomes))
        logits = self.links.heard(logits, incoming)
        beliefs = softmax(logits + incoming)
        error_rate = self.trust.error_rate if len(supervision.constraints) else 0.0
        if 0 < error_rate < CLEAN_ERROR_RATE:
            unite_groups(beliefs, supervision, error_rate)
        return Posterior(
            beliefs,
            error_rate,
            self.links.strength,
            self.messages.wrong_probabilities(logits, self._error_rates()),
            softmax(self.from_other_labels + incoming[supervision.labelled, : len(self.sizes)]),
            self.densities,
            self.coefficients,
            self.likeness,
            self.sizes,
            self.weights,
            self.familiarity,
        )

    def _learn_likeness(self, examples: Indices, targets: Array) -> None:
        self.likeness, self.like = fit_likeness(
            self.geometry.embedding.rows, examples, targets, self.geometry.effort.n_examples
        )

    def _hear(self, votes: Array, is_labels: bool = True) -> None:
        self.densities, from_others = evidence.diffuse_votes(
            self.geometry.smoother, self.own_shares, votes
        )
        self.coefficients, predictions = evidence.ridge_evidence(
            self.geometry.components, votes, self.sizes, self.anchors
        )
        self.evidence = evidence.stack(from_others, predictions, self.like, self.sizes)
        if len(self.supervision.soft_links):
            self._allow_for_twins(predictions if is_labels else self.from_labels)

    def _allow_for_twins(self, from_labels: Array) -> None:
        """The windows of a still scene hear only each other, and of what last moved in it.

        So for them the regression on the labels alone speaks for the graph and the later votes.
        """
        self.from_labels = from_labels
        self.evidence[:2] += self.twinned * (from_labels - self.evidence[:2])

    def _weigh(self, weights: Array) -> None:
        self.weights, self.shares = weights, softmax(np.tensordot(weights, self.evidence, 1))

    def _believe(self) -> None:
        """Misjudged members are allowed for only at the end: here that would stall the votes."""
        states = self.shares
        if self.supervision.open_set:
            strange = self.familiarity.outcomes(self.shares, self.like)[-1]
            states = np.hstack([(1 - strange) * states, strange])
        logits, error_rates = self._logits(states), self._error_rates()
        logits = self.links.heard(logits, self.messages.incoming)
        for _ in range(SWEEPS if self.messages.n_pairs else 0):
            self.messages.sweep(logits, error_rates)
        self.beliefs = softmax(logits + self.messages.incoming)

    def _logits(self, states: Array) -> Array:
        return np.asarray(np.log(states[:, : self.supervision.n_states] + TINY) + self.clamps)

    def _named(self) -> Array:
        return self.beliefs[:, : self.supervision.n_classes]

    def _told(self, rows: Indices) -> Array:
        """How sure the answers alone make these rows, as a column."""
        return certainty(softmax(self.messages.incoming[rows] + self.clamps[rows]))[:, None]

    def _error_rates(self) -> Array:
        """A careful person's answer about an example outweighs even confident features.

        Such questions are asked where the features are wrong.
        """
        rate = self.trust.error_rate
        firmer = rate * min(1, rate / CARELESS_ERROR_RATE) ** 2
        return np.where(self.supervision.with_example, firmer, rate)

    def _revise_trust(self) -> None:
        if self.messages.n_pairs:
            checks = self._label_checks(), self._pair_checks()
            self.trust = fit_trust(self.trust, self.prior, checks)

    def _label_checks(self) -> LabelChecks:
        rows = self._sample(self.apart.checkable)
        return LabelChecks(self.evidence[:, rows], self.supervision.labels[rows])

    def _pair_checks(self) -> PairChecks:
        """The pairs whose surprise says something of the person, and those of members only.

        A pair with an example was likely chosen for the model's doubt, so it counts only where
        the other answers settle it.
        """
        messages, n_classes = self.messages, self.supervision.n_classes
        pairs = self._sample(np.arange(messages.n_pairs))
        ends = np.stack([pairs, pairs + messages.n_pairs])
        rows = messages.ends[ends.ravel()]
        cavities = messages.cavities(self.clamps, ends.ravel())
        settled = softmax(cavities)[:, :n_classes].max(axis=1) > 0.9
        members = self.familiarity.outcomes(self.shares[rows], self.like[rows])[-1] < 0.3
        fair = settled.reshape(2, -1).all(axis=0) | (
            members.reshape(2, -1).all(axis=0) & ~self.supervision.with_example[pairs]
        )
        kept = np.tile(fair, 2)
        return PairChecks(
            self.evidence[:, rows[kept]], cavities[kept, :n_classes], messages.same[pairs[fair]]
        )

    def _sample(self, answers: Indices) -> Indices:
        limit = max(_MAX_CHECK_VALUES // self.supervision.n_classes, 500)
        return answers[:: len(answers) // limit + 1]


def _labels_apart(geometry: Geometry, supervision: Supervision) -> Supervision:
    """Those that can check each other. A run of rows that look alike would predict itself."""
    cosines = np.vecdot(*geometry.components[supervision.links_in_runs.T, :-1])
    return supervision.one_a_run() if len(cosines) and np.median(cosines) > ALIKE else supervision


def _states(shares: Array, outcomes: Array) -> Array:
    """The named classes, and a last column for no named class."""
    holds, misjudged, strange = outcomes
    return np.hstack([holds * shares + misjudged / shares.shape[1], strange])
