"""Rows of no named class, and groups."""

import warnings

import numpy as np
import pytest
from helpers import answered, blobs
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from cssc import BeliefCSSC
from cssc.constraints import ContradictionWarning
from cssc.research.experiments.person import Person


def folder(n_named=3, n_kinds=6, spread=1.0, per_class=3, seed=0):
    X, kinds, labels = blobs(50 * n_kinds, n_kinds, spread, per_class, seed)
    return X, kinds, np.where(kinds < n_named, kinds, -1), np.where(kinds < n_named, labels, -1)


@pytest.mark.parametrize("n_named", [1, 3, 6])
def test_strangers_are_found_with_no_example_of_one_and_in_new_rows(n_named):
    X, _, truth, labels = folder(n_named)
    model = clone(BeliefCSSC(open_set=True)).fit(X, labels)
    assert np.mean(model.transduction_ == truth) > 0.97
    assert ((model.other_probability_ > 0.5) == (model.transduction_ == -1)).all()
    assert model.label_distributions_.shape == (300, n_named)
    np.testing.assert_allclose(model.label_distributions_.sum(axis=1), 1)
    new, _, new_truth, _ = folder(n_named, seed=1)
    assert np.mean(model.predict(new) == new_truth) > 0.95


def test_a_closed_set_has_no_strangers_and_refuses_examples_of_them():
    X, _, _, labels = folder(spread=1.5)
    model = BeliefCSSC().fit(X, labels, [], [], [])
    assert (model.transduction_ >= 0).all()
    assert not model.other_probability_.any()
    doubts = 1 - model.label_distributions_.max(axis=1)
    assert model.expected_error_ == pytest.approx(doubts[labels < 0].mean(), abs=1e-5)
    with pytest.raises(ValueError, match="open_set=True"):
        model.refit(labels, others=[299])


def test_with_strangers_the_expected_error_is_near_and_not_too_hopeful():
    gaps = []
    for seed in range(6):
        X, _, truth, labels = folder(spread=1.8, seed=seed)
        model = BeliefCSSC(open_set=True).fit(X, labels)
        gaps.append(np.mean((model.transduction_ != truth)[labels < 0]) - model.expected_error_)
    assert -0.12 < np.mean(gaps) < 0.04


def test_others_may_differ_or_not_but_are_never_the_same_as_a_label():
    X, kinds, truth, labels = folder()
    names = np.array(["a", "b", "c", -1], object)
    others = [np.flatnonzero(kinds == kind)[0] for kind in (3, 4, 5)]
    with warnings.catch_warnings(action="error"):
        model = BeliefCSSC(True).fit(X, names[labels], [others[1:]], [others[:2]], others)
    assert np.mean(model.transduction_ == names[truth]) > 0.97
    assert not len(model.suspect_pairs_)
    member = np.flatnonzero((truth == 0) & (labels < 0))[0]
    assert model.refit(labels, [(member, others[0])], [], others).transduction_[member] == -1
    example = np.flatnonzero(labels == 0)[0]
    with pytest.warns(ContradictionWarning, match=f"{others[0]} = {example}"):
        model.refit(labels, [(example, others[0])], [], others)
    assert model.transduction_[[example, others[0]]].tolist() == [0, -1]


@pytest.mark.parametrize(
    ("others", "message"),
    [([300], "out of range"), ([-1], "out of range"), ([0.5], "row numbers"), ([0], "in others")],
)
def test_bad_others_are_named(others, message):
    X, kinds, _, _ = folder()
    with pytest.raises(ValueError, match=message):
        BeliefCSSC(open_set=True).fit(X, np.where(np.arange(300) < 9, kinds, -1), others=others)


@pytest.mark.parametrize("strangers_are_one_kind", [False, True])
def test_random_pairs_among_strangers_are_not_held_against_the_person(strangers_are_one_kind):
    X, kinds, truth, labels = folder(spread=1.6)
    pairs, same = answered(truth if strangers_are_one_kind else kinds, 600)
    model = BeliefCSSC(open_set=True).fit(X, labels, pairs[same], pairs[~same])
    assert model.pair_error_rate_ < 0.03
    assert np.mean(model.transduction_ == truth) > 0.93


def test_questions_always_hold_a_named_example_and_come_to_an_end():
    X, _, truth, labels = (part[::5] for part in folder(2, 4, per_class=50))
    labels[8:] = -1
    person = Person(truth, labels, others=np.flatnonzero(truth < 0)[:2].tolist())
    model = BeliefCSSC(open_set=True).fit(X, labels, others=person.others)
    while len(pairs := model.suggest_pairs(20)):
        assert (labels[pairs[:, 1]] >= 0).all()
        assert not {*map(tuple, pairs.tolist())} & {*person.must_link, *person.cannot_link}
        person.answer(pairs)
        person.teach(model)
    assert np.mean(model.transduction_ == truth) == 1


def test_from_no_labels_groups_find_every_class():
    X, kinds, _, _ = folder(spread=1.3)
    labels = np.full(300, -1)
    model = BeliefCSSC(open_set=True).fit(X, labels)
    assert (model.transduction_ == -1).all()
    assert (model.predict(X[:2]) == -1).all()
    assert model.suggest_pairs(3).shape == (0, 2)
    label, rows = model.suggest_group(24)
    assert (label, len(rows), len(set(kinds[rows]))) == (-1, 12, 1)
    ((_, predicted),) = Person(kinds, labels).check_groups(model, [110])
    assert np.mean(predicted == kinds) > 0.97


@pytest.mark.parametrize("open_set", [False, True])
def test_a_group_of_one_class_does_not_harm_classes_with_one_label(open_set):
    X, _, truth, labels = folder(6, spread=1.7, per_class=1)
    model = BeliefCSSC(open_set).fit(X, labels)
    before = np.mean(model.transduction_ == truth)
    for _, predicted in Person(truth, labels).check_groups(model, [12, 24]):
        assert np.mean(predicted == truth) > before - 0.03


def test_a_class_of_several_clusters_is_gathered():
    X, kinds, _, _ = folder(n_kinds=8)
    truth = np.where(kinds < 6, kinds % 2, -1)
    labels = np.where(kinds < 2, folder(2, 8)[3], -1)
    model = BeliefCSSC(open_set=True).fit(X, labels)
    ((_, predicted),) = Person(truth, labels).check_groups(model, [100])
    assert np.mean(predicted == truth) > 0.97


@given(st.integers(0, 1000), st.integers(1, 9), st.booleans())
def test_a_group_never_asks_what_is_known(seed, size, open_set):
    X, _, truth, labels = (part[::6] for part in folder(3 + 3 * (not open_set), spread=2))
    rng, names = np.random.default_rng(seed), np.array([*"abcdef", -1], object)
    labels = np.where(rng.random(50) < 0.4, truth, -1)
    row, example = np.flatnonzero(labels < 0)[0], np.flatnonzero(labels >= 0)[0]
    others = np.flatnonzero(truth < 0)[1:3]
    model = BeliefCSSC(open_set).fit(X, names[labels], [], [(row, example)], others)
    label, rows = model.suggest_group(size)
    assert label in [*names[labels]]
    assert 0 < len(set(rows)) == len(rows) <= size
    assert not {*rows} & {*others, *np.flatnonzero(labels >= 0)}
    assert label != names[labels[example]] or row not in rows


def test_there_is_no_group_when_all_is_answered():
    X, kinds, _, _ = folder()
    label, rows = BeliefCSSC(open_set=True).fit(X, kinds).suggest_group()
    assert (label, len(rows)) == (-1, 0)


def test_the_simulated_person_pays_for_each_tile_and_click():
    person = Person(np.array([0, 0, 0, 1, -1, -1, 0]), np.array([-1] * 6 + [0]))
    person.check(0, np.array([0, 1, 3]))
    assert person.seconds == pytest.approx(2 + 3 * 0.25 + 0.7)
    assert (person.labels[:4].tolist(), person.cannot_link) == ([0, 0, -1, -1], [(3, 0)])
    person.seconds = 0
    person.check(-1, np.array([3]))
    person.check(-1, np.array([4, 5]))
    assert person.seconds == pytest.approx((5 + 2 + 0.25) + (2 + 2 + 0.5))
    assert (person.labels[3], person.others) == (1, [4, 5])
