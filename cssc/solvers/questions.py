"""Which pairs are worth a person's time."""

import numpy as np

from cssc.graph.kernel import squared_distances
from cssc.solvers.geometry import Geometry, thinned
from cssc.solvers.likeness import kernel
from cssc.solvers.supervision import Supervision
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Array, Indices, Mask

_POOL = 500


class Doubts:
    """What one fit leaves open. All questions and groups about that fit start from it."""

    def __init__(self, supervision: Supervision, beliefs: Array) -> None:
        self.supervision, self.beliefs = supervision, beliefs
        rows = np.flatnonzero(supervision.answered)
        answered = supervision.among(rows)
        self.groups = np.arange(len(beliefs))
        """A number for each row, which must-linked rows share."""
        self.possible = np.ones(beliefs.shape, bool)
        """The states that the answers have not ruled out."""
        self.undecided = np.full(len(beliefs), supervision.n_states > 1)
        if len(rows):
            groups = answered.constraints.groups(answered.labels)
            self.groups[rows] = len(beliefs) + groups
            self.possible[rows] = possible = _possible_states(answered, groups)[groups]
            self.undecided[rows] = (possible.sum(axis=1) > 1) & ~answered.known
        places, rest = (np.arange(len(beliefs)), beliefs.argmax(axis=1)), beliefs.copy()
        rest[places] = 0
        self.runner_up = rest[places[0], rest.argmax(axis=1)]
        self.margin = beliefs[places] - self.runner_up


def _possible_states(supervision: Supervision, groups: Indices) -> Mask:
    """For each group of must-linked rows, the states that the answers have not ruled out."""
    possible = np.ones((groups.max() + 1, supervision.n_states), bool)
    known = supervision.known
    possible[groups[known]] = False
    possible[groups[known], supervision.states[known]] = True
    differing = groups[supervision.constraints.cannot_link]
    differing = np.concatenate([differing, differing[:, ::-1]])
    while True:
        options = possible[differing].sum(axis=2)
        # To differ from a row of no named class rules out nothing.
        named = possible[differing[:, 0], : supervision.n_classes].any(axis=1)
        ready = (options[:, 0] == 1) & named & (options[:, 1] > 1)
        if not ready.any():
            return possible
        settled, other = differing[ready].T
        possible[other, possible[settled].argmax(axis=1)] = False
        differing = differing[~ready & (options[:, 1] > 1)]


class _Unexplored:
    """The clusters that are far from every settled row. However sure they look, it is a guess."""

    def __init__(self, geometry: Geometry, doubts: Doubts, tuning: Tuning) -> None:
        self._embedded, self._sharpness = geometry.embedding.rows, tuning.exploring_sharpness
        supervision, undecided = doubts.supervision, np.flatnonzero(doubts.undecided)
        paired = np.unique(supervision.constraints.pairs)
        asked = thinned(paired[doubts.undecided[paired]], _POOL)
        self._pool = np.union1d(sample := thinned(undecided, _POOL), asked)
        rows = self._embedded[self._pool]
        settled = self._embedded[thinned(np.flatnonzero(~doubts.undecided), 2 * _POOL)]
        nearness = kernel(rows, settled, self._sharpness).max(axis=1, initial=0)
        self._far = (1 - nearness).clip(0) ** tuning.exploring_power
        self._far *= doubts.beliefs[self._pool, : supervision.n_classes].sum(axis=1)
        shares = np.isin(self._pool, sample) * len(undecided) / len(sample) / len(doubts.beliefs)
        # A row that some classes are ruled out for is nearer to being settled.
        worth = np.where(np.isin(self._pool, asked), tuning.exploring_on, 1)[:, None]
        worth = tuning.exploring * supervision.n_classes * worth
        self._masses = worth * kernel(rows, rows, self._sharpness) * shares

    def values(self) -> Array:
        values = np.zeros(len(self._embedded))
        values[self._pool] = self._far * (self._masses @ self._far)
        return values

    def visit(self, row: int) -> None:
        embedded = self._embedded
        self._far *= 1 - kernel(embedded[self._pool], embedded[[row]], self._sharpness)[:, 0]


def choose_questions(
    geometry: Geometry, doubts: Doubts, count: int, askable: Mask, tuning: Tuning
) -> Indices:
    """Pair doubtful rows, spread over the graph, with an example of their likeliest named class."""
    supervision, graph, takes = doubts.supervision, geometry.smoother.graph, geometry.takes
    if not doubts.undecided.any():
        return np.empty((0, 2), np.intp)
    doubt = (1 - doubts.margin) * doubts.undecided
    value = doubt * (1 + tuning.doubtful_neighbours * takes.by_row(graph @ takes.by_take(doubt)))
    questions: list[tuple[int, int]] = []
    open_rows, unexplored = doubts.undecided & askable, _Unexplored(geometry, doubts, tuning)
    while len(questions) < count and open_rows.any():
        row = int(np.where(open_rows, np.maximum(value, unexplored.values()), -1).argmax())
        unexplored.visit(row)
        beliefs = np.where(doubts.possible[row], doubts.beliefs[row], -1)
        likeliest = beliefs[: supervision.n_classes].argmax()
        examples = supervision.labelled[supervision.given == likeliest]
        nearest = squared_distances(geometry.rows[[row]], geometry.rows[examples]).argmin()
        questions.append((row, examples[nearest]))
        open_rows &= (doubts.groups != doubts.groups[row]) & (takes.numbers != takes.numbers[row])
        one_step = graph[takes.numbers[[row]]]
        nearby = (one_step + one_step @ graph).toarray()[0]
        value /= 1 + tuning.question_spread * takes.by_row(nearby)
    return np.array(questions, np.intp).reshape(-1, 2)
