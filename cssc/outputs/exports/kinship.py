"""Which files give each other away, and so must lie on one side of a training set."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from cssc.catalog.cameras import BURST_SECONDS, bursts, next_by_name
from cssc.catalog.companions import twins_among
from cssc.catalog.table import Catalog
from cssc.constraints import pair_matrix
from cssc.outputs.exports.verdicts import Verdicts

_SECONDS_BY_HAND = 2
"""Of a burst outside a fixed scene, where the next minute's photo shows something else."""
_LONGEST_UNTIMED_BURST = 30
"""A longer run of one class is only a folder that is numbered in order."""


class Kinship(NamedTuple):
    """Each is a number for every file. Files with one number belong together."""

    shots: list[int]
    """A still with its RAW file or its Live Photo's clip."""
    pictures: list[int]
    """Shots that are copies of each other."""
    families: list[int]
    """Pictures of one burst."""

    @classmethod
    def of(cls, verdicts: Verdicts, is_scene: bool) -> "Kinship":
        items = Catalog.of(verdict.item for verdict in verdicts.files)
        last_row = {key: row for row, key in enumerate(items.keys)}
        twins = twins_among(list(items))
        copies = [(row, last_row[key]) for row, key in enumerate(items.keys)]
        for keys in verdicts.copies:
            copies += pairwise(last_row[key] for key in keys if key in last_row)
        frames = bursts(items, BURST_SECONDS if is_scene else _SECONDS_BY_HAND)
        if is_scene:
            frames += _short_runs(
                [verdict.label for verdict in verdicts.files], next_by_name(items)
            )
        links = twins, twins + copies, twins + copies + frames
        return cls(*(_numbered(pairs, len(items)) for pairs in links))


def _short_runs(labels: Sequence[str], links: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Without times, the frames of one class that follow each other stand for a burst."""
    alike = [(a, b) for a, b in links if labels[a] == labels[b]]
    sizes = Counter(runs := _numbered(alike, len(labels)))
    return [(a, b) for a, b in alike if sizes[runs[a]] <= _LONGEST_UNTIMED_BURST]


def _numbered(pairs: Sequence[tuple[int, int]], count: int) -> list[int]:
    graph = pair_matrix(np.array(pairs, np.intp).reshape(-1, 2), count)
    return connected_components(graph, directed=False)[1].tolist()
