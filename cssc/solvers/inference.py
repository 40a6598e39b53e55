"""The rounds of BeliefCSSC: evidence, trust, messages, votes. docs/belief.md derives them."""

from dataclasses import dataclass, replace

import numpy as np

from cssc.solvers import evidence
from cssc.solvers.evidence import Clues
from cssc.solvers.familiarity import Familiarity
from cssc.solvers.geometry import Geometry, Voters
from cssc.solvers.likeness import Likeness, fit_likeness, instability
from cssc.solvers.messages import PairMessages, unite_groups
from cssc.solvers.probabilities import TINY, certainty, softmax
from cssc.solvers.supervision import Supervision
from cssc.solvers.trust import LabelChecks, PairChecks, Trust, fit_trust
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices

_CLAMP = -1e9
"""In log-odds: more than all the answers about one example could ever add up to."""
_MAX_CHECK_VALUES = 40_000
_EXAMPLES_A_CLASS = 3
_BLOCK_VALUES = 100_000
_HIGHEST_SWAP_ODDS = 0.7


@dataclass(frozen=True)
class Rule:
    """What the rounds have learned, for the rows that took no part in them."""

    coefficients: Array
    label_coefficients: Array
    likeness: Likeness
    log_sizes: Array
    weights: Array
    familiarity: Familiarity
    density_floor: float
    n_states: int

    def beliefs(
        self, densities: Array, components: Array, embedded: Array, twinned: Array | None = None
    ) -> Array:
        beliefs = np.empty((len(densities), self.n_states), np.float32)
        step = _BLOCK_VALUES // self.n_states + 1
        for rows in (slice(start, start + step) for start in range(0, len(beliefs), step)):
            graph = evidence.graph_evidence(densities[rows], self.density_floor)
            ridge, like = components[rows] @ self.coefficients, self.likeness.of(embedded[rows])
            if twinned is not None and twinned[rows].any():
                from_labels = components[rows] @ self.label_coefficients
                graph, ridge = _for_twins(graph, ridge, from_labels, twinned[rows])
            shares = Clues(graph, ridge, like, self.log_sizes).shares(self.weights)
            states = _states(shares, self.familiarity.outcomes(shares, like))
            beliefs[rows] = states[:, : self.n_states]
        return beliefs


@dataclass(frozen=True)
class Posterior:
    beliefs: Array
    """Shape (rows, states)."""
    error_rate: float
    wrong_pairs: Array
    """For each pair, the probability that it is wrong."""
    without_own_label: Array
    """For each labelled row, what the other labels and the pairs say of it."""
    densities: Array
    """Of each class's votes, at each row."""
    rule: Rule


def infer(geometry: Geometry, supervision: Supervision, tuning: Tuning) -> Posterior:
    """The rounds run on the voters. Any other row is then classified by what they learned."""
    voters = geometry.voters(supervision)
    n_examples = max(geometry.effort.n_examples, _EXAMPLES_A_CLASS * supervision.n_states)
    twinned = evidence.twinned(geometry.reaches, supervision, tuning.twins)
    among = supervision.among(voters.rows)
    rounds = _Rounds(voters, among, twinned[voters.rows], n_examples, tuning)
    for _ in range(1, tuning.rounds):
        rounds.advance()
    posterior = rounds.posterior(geometry.smoother(rounds.sources, voters.rows))
    beliefs = posterior.beliefs
    if len(voters.rows) < len(supervision.labels):
        parts = posterior.densities, geometry.components, geometry.embedding.rows
        beliefs = posterior.rule.beliefs(*parts, twinned)
        beliefs[voters.rows] = posterior.beliefs
    if not supervision.with_example.all():
        _doubt_the_names(beliefs[:, : supervision.n_classes], rounds.swaps())
    return replace(posterior, beliefs=beliefs)


class _Rounds:
    def __init__(
        self,
        voters: Voters,
        supervision: Supervision,
        twinned: Array,
        max_examples: int,
        tuning: Tuning,
    ) -> None:
        """The first round. Only labels vote in it, so the answers can check it fairly."""
        self.voters, self.supervision, self.twinned = voters, supervision, twinned
        self.max_examples, self.tuning = max_examples, tuning
        known, pairs = np.flatnonzero(supervision.known), supervision.constraints.pairs
        self.paired = np.setdiff1d(pairs, known)
        self.anchors = np.concatenate([supervision.labelled, self.paired])
        self.apart = apart = _labels_apart(voters, supervision, tuning)
        self.sizes = evidence.expected_sizes(supervision, apart.counts, tuning)
        self.n_rows = float(voters.stands_for.sum())
        self.clamps = np.zeros((len(supervision.labels), supervision.n_states), np.float32)
        self.clamps[known] = _CLAMP
        self.clamps[known, supervision.states[known]] = 0
        self.messages = PairMessages(supervision, tuning)

        votes = apart.one_hot(np.float32)
        self._learn_likeness(np.flatnonzero(apart.known), votes[apart.known])
        self._hear(votes)
        weights = evidence.prior_weights(apart, self.n_rows, tuning)
        self.prior = Trust.of(weights, tuning.error_rate)
        self.trust = fit_trust(self.prior, self.prior, [self._label_checks()], tuning)
        self._weigh(self.trust.weights)
        # Without the class sizes, or giving every row the commonest class would pass for stable.
        by_features = self.evidence.shares(self.weights * np.array([1, 1, 1, 0], np.float32))
        unstable = instability(voters.embedded, by_features, apart.counts, tuning)
        self.familiarity = self.by_labels = Familiarity.of_labels(
            self.shares, self.like, voters.stands_for, apart, unstable, tuning
        )
        self._revise_trust()
        self.first_weights = self.trust.weights
        self.from_other_labels = np.tensordot(
            self.first_weights, self.evidence.at(supervision.labelled), 1
        )
        if apart is not supervision:
            votes = supervision.one_hot(np.float32)
            self._learn_likeness(known, votes[known])
            self._hear(votes)
        self._weigh(self.first_weights)
        self._believe()
        asked = self._surprising()
        if len(asked) and tuning.learns_from_pairs:
            examples = np.concatenate([known, asked])
            self._learn_likeness(examples, self._told(examples) * self._named()[examples])

    def advance(self) -> None:
        tuning = self.tuning
        strength = tuning.self_training * certainty(self.beliefs)[:, None] ** 2
        strength[self.anchors] += self._told(self.anchors)
        self._hear(strength * self._named(), is_labels=False)
        self._revise_trust()
        n_pairs = int(np.count_nonzero(~self.supervision.chosen_pairs))
        revision = n_pairs / (n_pairs + tuning.revision_pairs * self.n_rows)
        later_weights = tuning.optimism * self.trust.weights
        self._weigh(self.first_weights ** (1 - revision) * later_weights**revision)
        if len(rows := self.paired):
            answers = softmax(self.messages.incoming[rows])
            self.familiarity = self.by_labels.given(
                self.shares[rows], self.like[rows], answers, tuning.pair_weight
            )
        self._believe()

    def posterior(self, densities: Array) -> Posterior:
        supervision, incoming = self.supervision, self.messages.incoming
        outcomes = self.familiarity.outcomes(self.shares, self.like)
        logits = self._logits(_states(self.shares, outcomes))
        beliefs = softmax(logits + incoming)
        error_rate = self.trust.error_rate if len(supervision.constraints) else 0.0
        if 0 < error_rate < self.tuning.clean_error_rate:
            unite_groups(beliefs, supervision, error_rate)
        rule = Rule(
            self.coefficients,
            self.label_coefficients,
            self.likeness,
            self.evidence.log_sizes,
            self.weights,
            self.familiarity,
            self.tuning.density_floor,
            supervision.n_states,
        )
        return Posterior(
            beliefs,
            error_rate,
            self.messages.wrong_probabilities(logits, self._error_rates()),
            softmax(self.from_other_labels + incoming[supervision.labelled, : len(self.sizes)]),
            densities,
            rule,
        )

    def swaps(self) -> Array:
        """From each class to each, the probability that its rows have that one's name.

        Pairs among unlabelled rows show which belong together, and leave the names to the labels.
        Two untypical labels can swap them, and no pair is broken.
        """
        rows, n_classes = self.supervision.labelled, self.supervision.n_classes
        heard = np.log(self.shares[rows] + TINY) + self.messages.incoming[rows, :n_classes]
        fits = np.zeros((n_classes, n_classes))
        np.add.at(fits, self.supervision.given, heard)
        losses = fits - fits.diagonal()[:, None]
        odds = np.exp(np.minimum(losses + losses.T, np.log(_HIGHEST_SWAP_ODDS)))
        np.fill_diagonal(odds, 1)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)

    def _learn_likeness(self, examples: Indices, targets: Array) -> None:
        self.likeness, self.like = fit_likeness(
            self.voters.embedded, examples, targets, self.max_examples, self.tuning
        )

    def _hear(self, votes: Array, is_labels: bool = True) -> None:
        voters, tuning = self.voters, self.tuning
        self.sources, densities = evidence.diffuse_votes(voters.smoother, votes, voters.stands_for)
        self.coefficients, ridge = evidence.ridge_evidence(
            voters.components, votes, self.sizes, tuning
        )
        graph = evidence.graph_evidence(densities, tuning.density_floor)
        if is_labels:
            self.label_coefficients, self.from_labels = self.coefficients, ridge
        if self.twinned.any():
            graph, ridge = _for_twins(graph, ridge, self.from_labels, self.twinned)
        self.evidence = Clues(graph, ridge, self.like, np.log(self.sizes))

    def _weigh(self, weights: Array) -> None:
        self.weights, self.shares = weights, self.evidence.shares(weights)

    def _believe(self) -> None:
        """Misjudged members are allowed for only at the end: here that would stall the votes."""
        states = self.shares
        if self.supervision.open_set:
            strange = self.familiarity.outcomes(self.shares, self.like)[-1]
            states = np.hstack([(1 - strange) * states, strange])
        logits, error_rates = self._logits(states), self._error_rates()
        for _ in range(self.tuning.sweeps if self.messages.n_pairs else 0):
            self.messages.sweep(logits, error_rates)
        self.beliefs = softmax(logits + self.messages.incoming)

    def _logits(self, states: Array) -> Array:
        return np.asarray(np.log(states[:, : self.supervision.n_states] + TINY) + self.clamps)

    def _named(self) -> Array:
        return self.beliefs[:, : self.supervision.n_classes]

    def _told(self, rows: Indices) -> Array:
        """How sure the answers alone make these rows, as a column."""
        return certainty(softmax(self.messages.incoming[rows] + self.clamps[rows]))[:, None]

    def _surprising(self) -> Indices:
        """The rows whose answers about an example name a class, or rule out their likeliest.

        The others are as they seemed. As examples of no class, a search's many misses would make
        strangers of the classes that they are of. The answers are read themselves, since many
        that surprise at once weaken each other's messages.
        """
        supervision = self.supervision
        ends = supervision.constraints.pairs[supervision.with_example]
        rows, examples = np.where(supervision.known[ends[:, :1]], ends[:, ::-1], ends).T
        denied = supervision.states[examples] == self.shares[rows].argmax(axis=1)
        same = supervision.constraints.same[supervision.with_example]
        named = self._told(rows)[:, 0] > 0.5
        return np.intersect1d(rows[same | denied | named], self.paired)

    def _error_rates(self) -> Array:
        """A careful person's answer about an example is nearly a label, and outweighs features."""
        rate = self.trust.error_rate
        firmer = rate * min(1, rate / self.tuning.careless_error_rate) ** 2
        return np.where(self.supervision.with_example, firmer, rate)

    def _revise_trust(self) -> None:
        if self.messages.n_pairs:
            checks = self._label_checks(), self._pair_checks()
            self.trust = fit_trust(self.trust, self.prior, checks, self.tuning)

    def _label_checks(self) -> LabelChecks:
        rows = self._sample(self.apart.checkable)
        return LabelChecks(
            self.evidence.at(rows), self.supervision.labels[rows], self.tuning.label_noise
        )

    def _pair_checks(self) -> PairChecks:
        """The pairs whose surprise says something of the person, and those of members only.

        A chosen pair was asked for the model's doubt, so it counts only where the other answers
        settle it.
        """
        messages, n_classes = self.messages, self.supervision.n_classes
        pairs = self._sample(np.arange(messages.n_pairs))
        ends = np.stack([pairs, pairs + messages.n_pairs])
        rows = messages.ends[ends.ravel()]
        cavities = messages.cavities(self.clamps, ends.ravel())
        settled = softmax(cavities)[:, :n_classes].max(axis=1) > self.tuning.settled
        strange = self.familiarity.outcomes(self.shares[rows], self.like[rows])[-1]
        members = (strange < self.tuning.member).reshape(2, -1).all(axis=0)
        fair = settled.reshape(2, -1).all(axis=0) | members & ~self.supervision.chosen_pairs[pairs]
        kept = np.tile(fair, 2)
        return PairChecks(
            self.evidence.at(rows[kept]), cavities[kept, :n_classes], messages.same[pairs[fair]]
        )

    def _sample(self, answers: Indices) -> Indices:
        limit = max(_MAX_CHECK_VALUES // self.supervision.n_classes, 500)
        return answers[:: len(answers) // limit + 1]


def _labels_apart(voters: Voters, supervision: Supervision, tuning: Tuning) -> Supervision:
    """Those that can check each other. A run of rows that look alike would predict itself."""
    cosines = np.vecdot(*voters.components[supervision.links_in_runs.T, :-1])
    return (
        supervision.one_a_run()
        if len(cosines) and np.median(cosines) > tuning.run_alike
        else supervision
    )


def _for_twins(graph: Array, ridge: Array, from_labels: Array, twinned: Array) -> list[Array]:
    """The windows of a still scene hear only each other, and of what last moved in it.

    So for them the regression on the labels alone speaks for the graph and the later votes.
    """
    return [heard + twinned * (from_labels - heard) for heard in (graph, ridge)]


def _doubt_the_names(named: Array, swaps: Array) -> None:
    """Each row keeps its class, since renaming it does harm more often than good."""
    rows, before = np.arange(len(named)), named.argmax(axis=1)
    named[:] = named @ swaps
    after = named.argmax(axis=1)
    named[rows, before], named[rows, after] = named[rows, after], named[rows, before]


def _states(shares: Array, outcomes: Array) -> Array:
    """The named classes, and a last column for no named class."""
    holds, misjudged, strange = outcomes
    return np.hstack([holds * shares + misjudged / shares.shape[1], strange])
