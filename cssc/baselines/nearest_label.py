"""The class of the nearest labelled row. On thumbnails, it measures plain scene matching."""

from cssc.graph.neighbours import nearest
from cssc.solvers.base import Transducer
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Matrix


class NearestLabel(Transducer):
    """One nearest neighbour among the labelled rows. Pairs are ignored."""

    _uses_pairs = False

    def _prepare(self, X: Matrix) -> None:
        self._rows = X

    def _solve(self, supervision: Supervision) -> Array:
        self._examples = self._rows[supervision.labelled]
        self._one_hot = supervision.one_hot()[supervision.labelled]
        return self._extend(self._rows)

    def _extend(self, X: Matrix) -> Array:
        return self._one_hot[nearest(self._examples, 1, X).indices[:, 0]]
