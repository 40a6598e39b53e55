import numpy as np
import pytest
from helpers import blobs
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from cssc import BeliefCSSC
from cssc.research.experiments.accuracy import Grid, curve_scores, kept_out_scores, score
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.questions import chosen_scores, group_scores, random_scores
from cssc.research.experiments.splits import Split, Trial

CLASSES = np.repeat([0, 1, 2], [30, 8, 2])


@given(st.integers(0, 99), st.integers(3, 39), st.integers(0, 780))
def test_splits_are_valid_and_nested(seed, n_labels, n_pairs):
    trial = Trial(CLASSES, seed, 0)
    labelled, pairs = trial.labelled(n_labels), trial.pairs(n_pairs)
    assert (len(set(labelled)), set(CLASSES[labelled])) == (n_labels, {0, 1, 2})
    assert len({frozenset(pair) for pair in pairs.tolist() if pair[0] != pair[1]}) == n_pairs
    np.testing.assert_array_equal(trial.labelled(40)[:n_labels], labelled)
    np.testing.assert_array_equal(trial.pairs(10_000)[:n_pairs], pairs)


@given(st.integers(0, 99))
def test_a_recording_is_either_taught_or_scored(seed):
    classes, recordings = np.tile([0, 0, 1, 1, 0], 8), np.arange(8).repeat(5)
    classes[7] = 2
    trial = Trial(classes, seed, 0, recordings)
    split = trial.split(trial.labelled(12), trial.pairs(40))
    told = set(recordings[split.labels >= 0]) | set(recordings[split.pairs.ravel()])
    assert told.isdisjoint(recordings[split.scored])
    assert (set(split.labels), split.scored.sum()) == ({-1, 0, 1, 2}, 20)


def test_scores_are_over_hidden_rows():
    labels = np.array([0, -1, -1, -1, -1])
    split = Split(labels, np.array([[0, 1]]), np.array([True]), labels < 0)
    assert score(np.array([9, 0, 1, -1, 0]), np.array([0, 0, 1, 1, 1]), split)[:3] == pytest.approx(
        (0.5, 1 / 3, 1), abs=1e-5
    )


def test_a_method_sees_only_its_labels_and_no_kept_out_row_is_paired():
    seen = []

    class Spy(BaseEstimator):
        def fit(self, X, y, must_link, cannot_link):
            seen.append((np.sum(y >= 0), np.concatenate([must_link, cannot_link])))
            self.transduction_ = y

    trial, grid, learner = Trial(CLASSES, 0, 0), Grid([3, 6], [0, 50]), Learner(Spy(), np.eye(40))
    assert [result.overall for *_, result in curve_scores(learner, trial, grid)] == [0, 0, 0]
    assert [(n_labels, len(pairs)) for n_labels, pairs in seen] == [(3, 0), (3, 50), (6, 0)]
    list(kept_out_scores(learner, trial, grid))
    assert trial.kept_out().sum() == 8
    assert not trial.kept_out()[seen[-1][1]].any()


@pytest.mark.parametrize("estimator", [SVC(), LabelSpreading("knn")])
def test_any_estimator_runs_supervised_or_not(estimator):
    X, classes, _ = blobs()
    trial = Trial(classes, 0, 0)
    split = trial.split(trial.labelled_per_class(3), trial.pairs(5))
    assert np.mean(Learner(estimator, X).classify(split) == classes) > 0.97


def test_a_grid_keeps_what_the_data_can_meet():
    assert Grid.suited_to(CLASSES, [2, 9, 40], [700, 800]) == Grid([9], [0, 700])
    assert Grid.suited_to(CLASSES) == Grid([3, 6, 15], [0, 20, 40, 80])


def test_chosen_questions_beat_random_pairs():
    X, classes, _ = blobs(200, n_classes=5, spread=2.2)
    learner, trials = Learner(BeliefCSSC(), X), [Trial(classes, 0, number) for number in range(3)]
    chosen, random = (
        np.mean(
            [result.overall for trial in trials for _, result in experiment(learner, trial, [60])]
        )
        for experiment in (chosen_scores, random_scores)
    )
    assert chosen > random + 0.03


def test_pairs_are_varied_at_the_chosen_number_of_labels():
    grid = Grid.suited_to(CLASSES, [3, 9], [5], pairs_at=6)
    points = curve_scores(Learner(SVC(), np.eye(40)), Trial(CLASSES, 0, 0), grid)
    assert [point[:2] for point in points] == [(3, 0), (6, 0), (6, 5), (9, 0)]


def test_experiments_say_which_rows_were_chosen_so_nothing_is_guessed():
    told = []

    class Spy(BeliefCSSC):
        def refit(self, y, must_link=None, cannot_link=None, others=None, chosen=None):
            answered = {*np.ravel(must_link), *np.ravel(cannot_link), *np.flatnonzero(y >= 0)}
            told.append((set(chosen), answered))
            return super().refit(y, must_link, cannot_link, others, chosen)

    X, classes, _ = blobs(spread=2.5)
    learner, trial = Learner(Spy(), X), Trial(classes, 0, 0)
    list(random_scores(learner, trial, [0, 30]))
    assert told[-1][0] == set()
    for experiment in (chosen_scores, group_scores):
        list(experiment(learner, trial, [20]))
        chosen, answered = told[-1]
        assert chosen == answered - set(trial.labelled_per_class(1)) != set()
