"""Which pairs are worth a person's time."""

import numpy as np
from scipy.stats import rankdata

from cssc.arrays import Array, Indices, Mask
from cssc.graph.kernel import squared_distances
from cssc.solvers.geometry import Geometry
from cssc.solvers.supervision import Supervision

EXPLORATION = 0.2
"""The doubt granted to the row farthest from every answer, however sure the model is of it."""
_NEIGHBOURHOOD = 1.0
_SPREAD = 20.0


def still_open(supervision: Supervision) -> tuple[Indices, Mask, Mask]:
    """For each row: its must-linked group, its possible states, and whether it is undecided."""
    groups = supervision.constraints.groups(supervision.labels)
    possible = _possible_states(supervision, groups)[groups]
    return groups, possible, (possible.sum(axis=1) > 1) & ~supervision.known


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


def choose_questions(
    geometry: Geometry, supervision: Supervision, beliefs: Array, count: int, askable: Mask
) -> Indices:
    """Pair doubtful rows, spread over the graph, with an example of their likeliest named class."""
    groups, possible, open_rows = still_open(supervision)
    if not open_rows.any():
        return np.empty((0, 2), np.intp)
    graph = geometry.smoother.graph
    doubt = _doubt(geometry, beliefs, open_rows)
    value = doubt * (1 + _NEIGHBOURHOOD * (graph @ doubt))
    questions: list[tuple[int, int]] = []
    open_rows &= askable
    while len(questions) < count and open_rows.any():
        row = int(np.where(open_rows, value, -1).argmax())
        likeliest = np.where(possible[row], beliefs[row], -1)[: supervision.n_classes].argmax()
        examples = supervision.labelled[supervision.given == likeliest]
        nearest = squared_distances(geometry.rows[[row]], geometry.rows[examples]).argmin()
        questions.append((row, examples[nearest]))
        open_rows &= groups != groups[row]
        one_step = graph[[row]]
        nearby = one_step + one_step @ graph
        value[nearby.indices] /= 1 + _SPREAD * nearby.data
    return np.array(questions, np.intp).reshape(-1, 2)


def _doubt(geometry: Geometry, beliefs: Array, open_rows: Mask) -> Array:
    """One minus the margin, plus a share for distance from the answers.

    The margin alone never asks about a tight cluster that is confidently wrong.
    """
    second, first = np.partition(beliefs, -2, axis=1)[:, -2:].T
    heard = geometry.smoother(np.column_stack([~open_rows, np.ones(len(beliefs))]))
    remoteness = rankdata(-heard[:, 0] / heard[:, 1]) / len(beliefs)
    return np.asarray((1 - first + second + EXPLORATION * remoteness**4) * open_rows)
