"""Recordings and bursts: room with whole recordings held out, and what the soft links do."""

import csv
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks import fixed_scenes
from benchmarks.joined import JoinedPart, hockey_clips, write_joined
from benchmarks.measure import results_table, verdict
from benchmarks.video_sets import N_TRIALS, prepared
from cssc import BeliefCSSC
from cssc.catalog.spans import Span
from cssc.features.matrix import Features
from cssc.options import Options
from cssc.research.experiments.splits import Trial
from cssc.run.classifier import links_in
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask

SEED = 25
"""No default was chosen with it."""


@dataclass(frozen=True)
class RecordedCase:
    features: Features
    patches: Array | None
    truth: Array
    """Each item's seconds, or 1, in each class and, last, in none."""
    trials: list[tuple[Indices, Mask]]
    """The labels, and the items that are scored."""

    def figures(self, linked: bool) -> Array:
        """Right, mean F1, wrong among the sure, sure, and the expected error; means of trials."""
        space, links = self.features.space, links_in(self.features.catalog) if linked else None
        model = BeliefCSSC(True, space.blocks, space.close_up)
        model.patches = self.patches
        model.fit(self.features.values, self.trials[0][0], soft_link=links)
        return np.mean([self._scores(model.refit(y), scored) for y, scored in self.trials], axis=0)

    def _scores(self, model: BeliefCSSC, scored: Mask) -> list[float]:
        found, strange, truth = model.transduction_, model.other_probability_, self.truth[scored]
        named = (1 - strange) * model.label_distributions_.max(axis=1)
        confidence = np.where(found == UNLABELLED, strange, named)[scored]
        said, weights = np.eye(truth.shape[1])[found[scored]], truth.sum(axis=1)
        hits, real = (said * truth).sum(axis=0), truth.sum(axis=0)
        f1 = (2 * hits / (weights @ said + real + 1e-9))[:-1][real[:-1] > 0].mean()
        sure = weights * (confidence >= Options().doubt_below) * (found[scored] != UNLABELLED)
        wrong = 1 - (said * truth)[sure > 0].sum() / sure.sum() if sure.any() else 0
        shares = np.array([hits.sum(), sure.sum(), weights @ (1 - confidence)]) / weights.sum()
        return [shares[0], f1, wrong, *shares[1:]]


class Recordings:
    def __init__(self, folder: Path, window: float) -> None:
        self.features = prepared(folder, window)
        self._files = np.array(self.features[0].catalog.columns["file"])
        self._starts, self._ends = np.array([item.span for item in self.features[0].catalog]).T

    def held_out(
        self, parts: Sequence[JoinedPart], teachers: Iterable[Sequence[str]]
    ) -> RecordedCase:
        """All the spans of some recordings teach, and the other recordings are scored."""
        trials = [
            (
                self._labels([p for p in parts if p.recording in recordings]),
                ~np.isin(self._files, recordings),
            )
            for recordings in teachers
        ]
        return RecordedCase(*self.features, self._truth(parts), trials)

    def sampled(self, parts: Sequence[JoinedPart], per_class: int) -> RecordedCase:
        classes = np.array([part.label for part in parts])
        drawn = (Trial(classes, SEED, n).labelled_per_class(per_class) for n in range(N_TRIALS))
        labels = [self._labels([parts[number] for number in numbers]) for numbers in drawn]
        return RecordedCase(
            *self.features, self._truth(parts), [(y, y == UNLABELLED) for y in labels]
        )

    def _overlap(self, part: JoinedPart) -> Array:
        shared = np.minimum(self._ends, part.span.end) - np.maximum(self._starts, part.span.start)
        return np.asarray(shared.clip(0) * (self._files == part.recording))

    def _truth(self, parts: Sequence[JoinedPart]) -> Array:
        classes = np.array([part.label for part in parts])
        return np.asarray(
            np.array(list(map(self._overlap, parts))).T @ np.eye(classes.max() + 2)[classes]
        )

    def _labels(self, parts: Sequence[JoinedPart]) -> Indices:
        labels = np.full(len(self._files), UNLABELLED)
        for part in parts:
            inside = (shared := self._overlap(part)) > (self._ends - self._starts) / 2
            labels[inside if inside.any() else shared.argmax()] = part.label
        return labels


def room_cases(data: Path) -> dict[str, RecordedCase]:
    room = Recordings(folder := data.parent / "everyday" / "room", 1)
    with folder.with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    acts, files = (sorted({row[column] for row in rows}) for column in (-1, 0))
    parts = [JoinedPart(path, Span.typed(*times), acts.index(act)) for path, *times, act in rows]
    rng = np.random.default_rng(SEED)
    drawn = [rng.permutation(files)[:4].tolist() for _ in range(N_TRIALS)]
    return {
        "room, taught by every third recording": room.held_out(
            parts, [files[n::3] for n in range(3)]
        ),
        "room, by four random recordings": room.held_out(parts, drawn),
        "room, by one recording": room.held_out(parts, [[file] for file in files]),
        "room, three spans a class": room.sampled(parts, 3),
    }


def joined_cases(data: Path) -> dict[str, RecordedCase]:
    with tempfile.TemporaryDirectory() as scratch:
        clips = write_joined(folder := Path(scratch, "joined"), hockey_clips(data))
        joined = Recordings(folder, 2)
    runs = (list(run) for _, run in groupby(clips, lambda part: (part.recording, part.label)))
    whole = [run[0]._replace(span=Span(run[0].span.start, run[-1].span.end)) for run in runs]
    return {
        "Joined, ten clips a class": joined.sampled(clips, 10),
        "Joined, ten whole runs a class": joined.sampled(whole, 10),
    }


def camera_case(name: str, data: Path, smallest: int, per_class: int) -> RecordedCase:
    """The classes of at least `smallest` frames are named, and the others are strangers."""
    folder = fixed_scenes.load(name, data)
    truth = folder.truth(named := folder.commonest(smallest=smallest))
    trials = []
    for number in range(N_TRIALS):
        labels = np.full(len(truth), UNLABELLED)
        drawn = Trial(truth + 1, SEED, number).labelled_per_class(per_class)
        labels[drawn] = truth[drawn]
        trials.append((labels, labels == UNLABELLED))
    features = prepared(data.parent / "everyday" / name)
    return RecordedCase(*features, np.eye(len(named) + 1)[truth], trials)


def run(data: Path) -> str:
    cases = room_cases(data) | joined_cases(data)
    cases["ranch, three labels a class"] = camera_case("ranch", data, 20, 3)
    cases["ranch, fifteen"] = camera_case("ranch", data, 20, 15)
    cases["forest, one label a class"] = camera_case("forest", data, 4, 1)
    cases["forest, two species with three"] = camera_case("forest", data, 10, 3)
    rows: list[list[str]] = []
    for title, case in cases.items():
        jobs = (delayed(case.figures)(linked) for linked in (False, True))
        (alone, *_), (right, f1, wrong, sure, expected) = Parallel(-1, max_nbytes=None)(jobs)
        met = right > alone - 0.01 and abs(1 - right - expected) <= 0.08
        if not rows:
            met = met and right >= 0.56 and f1 >= 0.36 and wrong <= 0.2
        shown = (f"{figure:.3f}" for figure in (alone, right, f1, sure, wrong, 1 - right, expected))
        rows.append([title, *shown, verdict(met)])
    header = ["Right without links", "Right", "Mean F1", "Sure", "Wrong among the sure"]
    return results_table(["Case", *header, "Error", "Expected error", ""], rows)
