"""A floor under the README's figures."""

import numpy as np
import pytest

from benchmarks import clips, everyday, fixed_scenes, search, video_sets
from benchmarks.data import clusters
from benchmarks.everyday_cases import ANIMALS_5, NINE_ANIMALS, WITH_STRANGERS
from cssc import BeliefCSSC
from cssc.drivers.config import Config
from cssc.drivers.folder import make_features, usable_cores
from cssc.drivers.project import Project
from cssc.features.space import FeatureSpace
from cssc.research.experiments.accuracy import score
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.methods import METHODS
from cssc.research.experiments.questions import chosen_scores
from cssc.research.experiments.splits import Trial
from cssc.research.trials import labelled_rows

pytestmark = pytest.mark.slow
MARGIN = 0.015
"""The encoder's vectors differ a little between processors."""


def learners(name, shared, root):
    dataset = Project(Config.of({"data_dir": str(shared / "data")}, "test"), root)[name]
    make_features(dataset, usable_cores(None))
    X, classes, _ = labelled_rows(dataset)
    graph, blocks = (
        (dataset.options.n_neighbors, dataset.options.sigma),
        FeatureSpace.load(dataset.work.space).blocks,
    )
    both = [Learner.of(METHODS[m], X, *graph, blocks=blocks) for m in ("cssc", "belief")]
    return both, [Trial(classes, 0, number) for number in range(20)]


def accuracy(learner, trials, split_of):
    splits = [(trial, split_of(trial)) for trial in trials]
    return np.mean([score(learner.classify(s), trial.classes, s).overall for trial, s in splits])


def test_the_papers_descriptors(shared, tmp_path):
    both, trials = learners("caltech256", shared, tmp_path)
    for n_pairs, stated in ((0, (0.27, 0.37)), (3000, (0.40, 0.87))):
        for learner, figure in zip(both, stated, strict=True):
            found = accuracy(
                learner, trials, lambda t, q=n_pairs: t.split(t.labelled(45), t.pairs(q))
            )
            assert found > figure - MARGIN


def test_dinov2(shared, tmp_path, monkeypatch):
    both, trials = learners("caltech256_dinov2", shared, tmp_path)
    for learner, figure in zip(both, (0.95, 0.94), strict=True):
        found = accuracy(learner, trials, lambda t: t.split(t.labelled_per_class(1), t.pairs(0)))
        assert found > figure - MARGIN
    asked = [dict(chosen_scores(both[1], trial, [50]))[50].overall for trial in trials]
    assert np.mean(asked) > 0.985 - MARGIN

    monkeypatch.chdir(tmp_path)  # The benchmark finds the features there.
    accuracy_and_f1 = everyday.solved(ANIMALS_5, shared / "data")[:2]
    assert (accuracy_and_f1 > WITH_STRANGERS[ANIMALS_5]).all()
    n_found, found = everyday.from_nothing(NINE_ANIMALS, shared / "data")
    assert (n_found, found > 0.96) == (9, True)
    assert fixed_scenes.varied_class(shared / "data")[:, 0].min() > 0.4


def test_surveillance_clips(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, classes, space = clips.whole_clips(video_sets.surveillance(shared / "data"))
    assert clips.accuracy(BeliefCSSC(True, space.blocks), X, classes, 20, True) > 0.69


def test_fixed_scenes(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ranch, forest = (fixed_scenes.load(name, shared / "data") for name in ("ranch", "forest"))
    found, false_alarms = fixed_scenes.good_examples(ranch, "empty").mean(axis=0)[:2]
    assert (found > 0.93 - MARGIN, false_alarms < 0.1 + MARGIN) == (True, True)
    f1, surely_named, _ = fixed_scenes.three_labels(ranch, ranch.commonest(smallest=20)).mean(0)
    assert (f1 > 0.85 - MARGIN, surely_named < 0.17 + MARGIN) == (True, True)
    assert fixed_scenes.three_labels(forest, forest.commonest(2))[:, 1].mean() < 0.25
    commutators = fixed_scenes.load("commutators", shared / "data")
    assert fixed_scenes.good_examples(commutators, "good")[:, 0].mean() > 0.85
    assert fixed_scenes.three_labels(commutators, commutators.commonest())[:, 0].mean() > 0.88
    assert search.share_seen(ranch, "puma").mean() < 0.06 + MARGIN
    assert search.tiles_to_meet_all(ranch).mean() < 40


def test_seventy_thousand_rows_are_classified_well():
    X, classes = clusters(70_000, 10)
    trial = Trial(classes, 0, 0)
    labels = trial.split(trial.labelled_per_class(20), trial.pairs(0)).labels
    assert np.mean(BeliefCSSC().fit(X, labels).transduction_ == classes) > 0.95
