"""Windows that are taught by spans, with and without the soft links between neighbours."""

import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import sem

from benchmarks.joined import Part, hockey_clips, write_joined
from benchmarks.measure import results_table, verdict
from benchmarks.video_sets import N_TRIALS, extracted, surveillance
from cssc import BeliefCSSC
from cssc.arrays import UNLABELLED, Array
from cssc.catalog.spans import Span
from cssc.catalog.table import Catalog
from cssc.catalog.windows import neighbours
from cssc.features.space import FeatureSpace
from cssc.research.experiments.splits import Trial

N_SPANS = 10


def overlaps(items: Catalog, parts: Sequence[Part]) -> Array:
    """In seconds, shape (parts, windows)."""
    starts, ends = np.array([item.span for item in items]).T
    files = np.array([item.file for item in items])
    shared = [
        (np.minimum(ends, span.end) - np.maximum(starts, span.start)) * (files == file)
        for file, span, _ in parts
    ]
    return np.maximum(shared, 0)


def share_right(
    items: Catalog, X: Array, space: FeatureSpace, parts: Sequence[Part], linked: bool
) -> Array:
    """A row a trial: the share of the unlabelled time that is right, and what the model expects."""
    shared, classes = overlaps(items, parts), np.array([part.label for part in parts])
    seconds = shared.T @ np.eye(2)[classes]
    model, results = BeliefCSSC(True, space.blocks, space.close_up), []
    for number in range(N_TRIALS):
        labels = np.full(len(items), UNLABELLED)
        for part in Trial(classes, 0, number).labelled_per_class(N_SPANS):
            inside = shared[part] > seconds.sum(axis=1) / 2
            labels[inside if inside.any() else shared[part].argmax()] = classes[part]
        if number:
            model.refit(labels)
        else:
            model.fit(X, labels, soft_link=neighbours(items) if linked else None)
        right = seconds * (model.transduction_[:, None] == np.arange(2))
        hidden = labels == UNLABELLED
        results.append((right[hidden].sum() / seconds[hidden].sum(), 1 - model.expected_error_))
    return np.array(results)


def whole_runs(parts: Sequence[Part]) -> list[Part]:
    runs = (list(own) for _, own in groupby(parts, lambda part: (part.recording, part.label)))
    return [run[0]._replace(span=Span(run[0].span.start, run[-1].span.end)) for run in runs]


def run(data: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        clips = write_joined(folder := Path(scratch, "joined"), hockey_clips(data))
        joined = extracted(folder, 2)
    cut = extracted(surveillance(data), 0.5)
    whole = {i.file: Part(i.file, Span(0, np.inf), int(i.label == "fight")) for i in cut[0]}
    cases = {
        "Joined, a span is one clip": (*joined, clips),
        "Joined, a span is a whole run": (*joined, whole_runs(clips)),
        "surveillance in 0.5 s windows, a span is one clip": (*cut, list(whole.values())),
    }
    rows = []
    for title, case in cases.items():
        alone, linked = Parallel(-1, max_nbytes=None)(
            delayed(share_right)(*case, own) for own in (False, True)
        )
        (right, expected), gains = linked.mean(axis=0), (linked - alone)[:, 0]
        gain, has_target = f"{gains.mean():.3f} ± {sem(gains):.3f}", case[0] is joined[0]
        shown = f"{alone[:, 0].mean():.3f}", f"{right:.3f}", gain, f"{expected:.3f}"
        verdicts = verdict(right >= 0.9), verdict(gains.mean() >= 0.02)
        rows.append([title, *shown, *(verdicts if has_target else ("", ""))])
    header = ["Case", "No links", "Soft links", "Gain", "It expects", "At least .90", "Gain of .02"]
    return results_table(header, rows)
