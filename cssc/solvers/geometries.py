"""Which geometry suits the answers: they weigh the blocks, and say whether a take is one thing."""

from collections.abc import Sequence

import numpy as np

from cssc.graph.scaling import Scaling
from cssc.solvers.geometry import Geometry
from cssc.solvers.supervision import Supervision
from cssc.solvers.takes import Takes
from cssc.solvers.tuning import Tuning
from cssc.support.arrays import Indices, Matrix

_KEPT_VALUES = 5_000_000


class Geometries:
    """The last few are kept, since the weights often return."""

    def __init__(
        self, X: Matrix, widths: Sequence[int] | None, links: Indices, tuning: Tuning
    ) -> None:
        self._X, self._widths, self._links, self._tuning = X, widths, links, tuning
        self._takes: dict[tuple[float, ...], Takes] = {}
        self._kept: dict[tuple[tuple[float, ...], bool], Geometry] = {}

    def suited_to(self, weights: tuple[float, ...], supervision: Supervision) -> Geometry:
        X, kept = self._X, self._kept
        by_column = None if self._widths is None else np.repeat(weights, self._widths)
        if len(self._links) and weights not in self._takes:
            self._takes[weights] = Takes.find(Scaling.fit(X, by_column).apply(X), self._links)
        takes = self._takes.get(weights)
        if takes and not (takes.joins_rows and _labels_keep_whole(takes, supervision)):
            takes = None
        if (key := (weights, takes is None)) not in kept:
            while len(kept) * np.prod(X.shape) > _KEPT_VALUES:
                del kept[next(iter(kept))]
            kept[key] = Geometry(X, self._tuning, by_column, takes)
        return kept[key]


def _labels_keep_whole(takes: Takes, supervision: Supervision) -> bool:
    """Whether most do. Spans that end within takes are about the small changes that takes hide."""
    runs, known = supervision.runs, supervision.known
    cutting = np.unique(runs[known & takes.are_mixed(supervision.states)])
    return 2 * len(cutting) < len(np.unique(runs[known]))
