"""Which windows show what was said of a long clip as a whole. A deer's clip is mostly trees."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from cssc.catalog.evidence import Evidence, Pair
from cssc.catalog.labels import Label
from cssc.features.matrix import Features
from cssc.graph.kernel import squared_distances
from cssc.solvers.geometry import thinned
from cssc.support.arrays import Array

_TELLING = 0.6
"""Of the distance of the clip's most telling window."""
_MOST_RIVALS = 1000


def with_witnesses(said: Evidence, values: Array, features: Features, background: str) -> Evidence:
    """Such a label stays with the windows that are least like the other classes' examples.

    `values` are the rows that the evidence is about, of which the features' own are the first.
    """
    files, clips = features.catalog.columns["file"], defaultdict(list)
    labels, shown_by_spans = dict(said.labels), set()
    for row, label in said.labels.items():
        for statement in label.statements if row < len(files) else ():
            if statement.has and not statement.is_of_file:
                shown_by_spans.add((statement.name, files[row]))
            elif statement.has and statement.name != background:
                clips[statement.name, files[row]].append(row)
    for name in {name for name, _ in clips}:
        others = [row for row, label in said.labels.items() if _is_rival(label, name)]
        rivals = values[thinned(np.array(sorted(others), int), _MOST_RIVALS)]
        for clip, rows in (entry for entry in clips.items() if entry[0][0] == name):
            distances = _distances(values[rows], rivals, features)
            least = np.inf if clip in shown_by_spans else _TELLING * distances.max()
            for row in np.array(rows)[distances < least].tolist():
                labels[row] = labels[row].without([name])
    labels = {row: label for row, label in labels.items() if label}
    pairs = [_of_odd_windows(pair, features) if pair.is_of_file else pair for pair in said.pairs]
    return replace(said, labels=labels, pairs=[pair for pair in pairs if pair.a != pair.b])


def _is_rival(label: Label, name: str) -> bool:
    return not label.has(name) if label.name else label.has(name) is False


def _distances(windows: Array, rivals: Array, features: Features) -> Array:
    """With no other class, from the empty scene if that is known."""
    if len(rivals):
        return np.asarray(np.sqrt(squared_distances(windows, rivals).min(axis=1).clip(0)))
    return features.space.amounts_in(windows)


def _of_odd_windows(pair: Pair, features: Features) -> Pair:
    files, ends = features.catalog.columns["file"], []
    for first in pair[:2]:
        end = next((r for r in range(first, len(files)) if files[r] != files[first]), len(files))
        windows = features.values[first:end]
        oddness = np.linalg.norm(windows - np.median(windows, axis=0), axis=1)
        ends.append(first + int(oddness.argmax()))
    return pair._replace(a=ends[0], b=ends[1])
