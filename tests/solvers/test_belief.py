import tracemalloc
from itertools import product

import numpy as np
import pytest
from helpers import answered, blobs
from sklearn.datasets import load_digits, load_wine, make_blobs, make_moons
from threadpoolctl import threadpool_limits

from cssc import BeliefCSSC
from cssc.graph.threads import usable_threads
from cssc.research.experiments.splits import Trial
from cssc.solvers import belief
from cssc.solvers.inference import infer

pytestmark = pytest.mark.filterwarnings("ignore::cssc.constraints.ContradictionWarning")


def accuracy(model, classes):
    return np.mean(model.transduction_ == classes)


@pytest.mark.parametrize(("scale", "offset"), [(1e-150, 0), (1e150, 0), (1, 1e9)])
def test_the_scale_of_the_features_does_not_matter(scale, offset):
    X, _, labels = blobs(spread=2.5)
    expected = BeliefCSSC().fit(X, labels).label_distributions_
    np.testing.assert_allclose(
        BeliefCSSC().fit(X * scale + offset, labels).label_distributions_, expected, atol=0.01
    )


def test_columns_in_different_units():
    X, classes = load_wine(return_X_y=True)
    labels = np.where(np.arange(len(X)) % 15 == 0, classes, -1)
    assert accuracy(BeliefCSSC().fit(X, labels), classes) > 0.9


def test_labels_travel_along_a_thin_manifold():
    X, classes = make_moons(4000, noise=0.05, random_state=0)
    labels = np.full(len(X), -1)
    labels[[X[:, 0].argmin(), X[:, 0].argmax()]] = 0, 1
    assert accuracy(BeliefCSSC().fit(X, labels), classes) > 0.99


def test_unequal_classes_with_equal_labels():
    X, classes, labels = blobs(900, spread=1.5, per_class=3)
    kept = (classes == 0) | (np.arange(900) < 90)
    model = BeliefCSSC().fit(X[kept], labels[kept])
    assert accuracy(model, classes[kept]) > 0.93


@pytest.mark.parametrize("kinds", [(True, False), (True,), (False,)])
def test_correct_pairs_of_any_mix_help_and_are_believed(kinds):
    X, classes, labels = blobs(400, spread=3.5)
    pairs, same = answered(classes, 900)
    used = np.isin(same, kinds)
    model = BeliefCSSC().fit(X, labels)
    before = accuracy(model, classes)
    model.refit(labels, pairs[same & used], pairs[~same & used])
    assert accuracy(model, classes) > before + 0.08
    assert model.pair_error_rate_ < 0.03


def test_wrong_pairs_are_counted_and_listed():
    X, classes, labels = blobs(300, spread=2)
    pairs, same = answered(classes, 900)
    wrong = np.arange(len(pairs)) % 10 == 0
    model = BeliefCSSC().fit(X, labels, pairs[same ^ wrong], pairs[~(same ^ wrong)])
    listed, flipped = (
        {*map(tuple, rows.tolist())} for rows in (model.suspect_pairs_, pairs[wrong])
    )
    assert model.pair_error_rate_ == pytest.approx(0.1, abs=0.03)
    assert len(listed & flipped) > 0.85 * len(listed | flipped)


def test_correct_answers_to_chosen_questions_are_believed(shared):
    stored = np.load(shared / "fixtures/correct_answers.npz")
    model, errors = BeliefCSSC().fit(stored["X"], stored["y"]), []
    for count in range(50, 61):
        pairs, same = stored["pairs"][:count], stored["same"][:count]
        model.refit(stored["y"], pairs[same], pairs[~same])
        assert model.pair_error_rate_ < 0.05
        assert not len(model.suspect_pairs_)
        errors.append(np.count_nonzero(model.transduction_ != stored["truth"]))
    assert max(errors) < 25


def test_answers_about_examples_that_contradict_each_other_are_counted():
    X, classes, labels = blobs(150, per_class=4)
    pairs = np.array(list(product(np.flatnonzero(labels < 0)[:40], np.flatnonzero(labels >= 0))))
    same = (classes[pairs[:, 0]] == classes[pairs[:, 1]]) ^ (np.arange(len(pairs)) % 11 == 0)
    model = BeliefCSSC().fit(X, labels, pairs[same], pairs[~same])
    assert model.pair_error_rate_ == pytest.approx(1 / 11, abs=0.03)
    assert accuracy(model, classes) == 1


def test_two_classes_that_the_features_do_not_show_are_doubted():
    gaps = []
    for seed in range(8):
        X, scenes = make_blobs(160, 32, centers=40, random_state=seed)
        labels = np.where(np.arange(160) < 6, scenes % 2, -1)
        model = BeliefCSSC().fit(X, labels)
        gaps.append(np.mean((model.transduction_ != scenes % 2)[6:]) - model.expected_error_)
    assert np.abs(gaps).mean() < 0.1
    assert max(gaps) < 0.2


def test_a_small_fit_uses_one_thread_and_gives_the_others_back(monkeypatch):
    seen = []
    monkeypatch.setattr(belief, "infer", lambda *a: seen.append(usable_threads()) or infer(*a))
    X, _, labels = blobs()
    with threadpool_limits(2):
        BeliefCSSC().fit(X, labels).refit(labels)
        assert (seen, usable_threads()) == ([1, 1], 2)


def test_a_wrong_label_is_listed_and_stands():
    X, classes, labels = blobs(300, per_class=6)
    model = BeliefCSSC().fit(X, labels)
    assert not len(model.suspect_labels_)
    row = np.flatnonzero(classes == 0)[-1]
    labels[row] = 1
    assert model.refit(labels).suspect_labels_.tolist() == [row]
    assert model.transduction_[row] == 1


def test_a_label_reaches_the_end_of_a_long_chain():
    X = np.random.default_rng(0).normal(size=(5010, 4))
    labels = np.full(5010, -1)
    labels[[0, 5005]] = 1, 0
    model = BeliefCSSC().fit(X, labels, [(row, row + 1) for row in range(5000)])
    assert (model.transduction_[:5001] == 1).all()


def test_confidence_matches_accuracy_on_digits():
    X, classes = load_digits(return_X_y=True)
    model, gaps = BeliefCSSC().fit(X, classes), []
    for number in range(4):
        trial = Trial(classes, 0, number)
        model.refit(trial.split(trial.labelled_per_class(5), trial.pairs(0)).labels)
        gaps.append(model.label_distributions_.max(axis=1).mean() - accuracy(model, classes))
    assert np.abs(gaps).max() < 0.05


@pytest.mark.parametrize("open_set", [False, True])
def test_large_data_needs_nothing_like_n_by_n(open_set):
    X, classes, labels = blobs(20_000, spread=1.5, per_class=5)
    pairs, same = answered(classes, 20_000)
    tracemalloc.start()
    model = BeliefCSSC(open_set).fit(X, labels, pairs[same], pairs[~same])
    assert len(model.suggest_group()[1])
    assert np.mean(model.predict(X[:100]) == classes[:100]) > 0.95
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 / 4
    assert accuracy(model, classes) > 0.99


def test_no_suggested_pair_is_known_or_implied():
    X, classes, labels = blobs(45, spread=3, per_class=1)
    model, pairs = BeliefCSSC().fit(X, labels), np.empty((0, 2), int)
    options = {row: {0, 1, 2} for row in np.flatnonzero(labels < 0)}
    while len(questions := model.suggest_pairs(7)):
        assert len(set(questions[:, 0])) == len(questions)
        for row, example in questions:
            assert len(options[row]) > 1
            assert labels[example] in options[row]
            options[row] = (
                {classes[row]}
                if classes[row] == classes[example]
                else options[row] - {labels[example]}
            )
        pairs = np.concatenate([pairs, questions])
        same = classes[pairs[:, 0]] == classes[pairs[:, 1]]
        model.refit(labels, pairs[same], pairs[~same])
    assert all(len(left) == 1 for left in options.values())


def test_a_chain_of_differences_between_two_classes_leaves_nothing_to_ask():
    model = BeliefCSSC().fit(
        np.arange(6.0)[:, None], [0, -1, -1, -1, -1, 1], None, [(0, 1), (1, 2), (2, 3), (3, 4)]
    )
    assert model.suggest_pairs(5).shape == (0, 2)


def test_only_the_given_rows_are_asked_about():
    X, _, labels = blobs(spread=3)
    model, among = BeliefCSSC(open_set=True).fit(X, labels), np.arange(100, 150)
    for asked in (model.suggest_pairs(10, among)[:, 0], model.suggest_group(24, among)[1]):
        assert len(asked)
        assert set(asked) <= set(among)
    assert not len(model.suggest_group(24, among=[])[1])


def test_two_labels_between_their_classes_leave_the_names_in_doubt():
    """The pairs sort the rows perfectly, and would do so with the names swapped."""
    rng, classes = np.random.default_rng(0), np.arange(120) % 2
    X = rng.normal(size=(120, 8)) + 8 * classes[:, None] * np.eye(8)[0]
    y = np.where(np.arange(120) < 2, classes, -1)
    pairs = rng.permutation(np.column_stack(np.triu_indices(118, 1)))[:240] + 2
    same = np.equal(*classes[pairs.T])
    typical = BeliefCSSC().fit(X, y, pairs[same], pairs[~same], chosen=[]).expected_error_
    X[:2] = X[2:].mean(axis=0) + 0.01 * rng.normal(size=(2, 8))
    between = BeliefCSSC().fit(X, y, pairs[same], pairs[~same], chosen=[]).expected_error_
    assert typical < 0.05 < 0.3 < between


@pytest.mark.parametrize("seed", range(3))
def test_doubt_about_the_names_changes_no_class(seed, monkeypatch):
    rng, classes = np.random.default_rng(seed), np.arange(300) % 6
    X = rng.normal(size=(300, 8)) + np.eye(8)[classes]
    y = np.where(np.arange(300) < 12, classes, -1)
    pairs = rng.permutation(np.arange(12, 300))[:60].reshape(-1, 2)
    same = np.equal(*classes[pairs.T])
    doubting = BeliefCSSC().fit(X, y, pairs[same], pairs[~same])
    monkeypatch.setattr("cssc.solvers.inference._Rounds.swaps", lambda _: np.eye(6))
    plain = BeliefCSSC().fit(X, y, pairs[same], pairs[~same])
    assert doubting.expected_error_ > plain.expected_error_
    assert np.array_equal(doubting.transduction_, plain.transduction_)
