"""Where the answers came from: told by the caller, or guessed once."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import answered, blobs

from cssc import BeliefCSSC
from cssc.research.experiments.person import Person
from cssc.solvers.supervision import likely_chosen

LABELS = np.array([0, 0, 0, 1, *[-1] * 996])


def test_questions_about_examples_are_recognised_with_the_later_labels():
    assert likely_chosen(LABELS, [(10, 0), (3, 11), (12, 13)]).tolist() == [2, 10, 11]
    names = np.array(["a", "b", -1], object)
    assert likely_chosen(names[LABELS], [(10, 0)]).tolist() == [2, 10]


def test_random_pairs_are_not_taken_for_questions_and_do_not_hide_them():
    pairs = np.random.default_rng(0).integers(1000, size=(500, 2))
    assert (pairs < 4).any()
    assert likely_chosen(LABELS, pairs).tolist() == likely_chosen(LABELS, []).tolist() == []
    questions = [(row, 0) for row in range(100, 130)]
    assert set(likely_chosen(LABELS, [*pairs, *questions])) >= set(range(100, 130))


def test_the_guess_is_used_only_when_the_caller_says_nothing():
    X, classes, labels = blobs(spread=3, per_class=1)
    model = BeliefCSSC().fit(X, labels)
    pairs = model.suggest_pairs(9)
    same = classes[pairs[:, 0]] == classes[pairs[:, 1]]
    guessed, told, denied = (
        model.refit(labels, pairs[same], pairs[~same], chosen=chosen).label_distributions_
        for chosen in (None, pairs[:, 0], [])
    )
    np.testing.assert_array_equal(guessed, told)
    assert np.abs(told - denied).max() > 0.05


def test_chosen_labels_say_nothing_of_the_sizes_of_the_classes():
    rng, classes = np.random.default_rng(0), np.arange(400) % 2
    X = rng.normal(size=(400, 4)) + 0.8 * classes[:, None]
    asked = np.arange(10, 90, 2)
    labels = np.where((np.arange(400) < 10) | np.isin(np.arange(400), asked), classes, -1)
    told, denied = (
        np.mean(BeliefCSSC().fit(X, labels, chosen=chosen).transduction_[90:] == 0)
        for chosen in (asked, [])
    )
    assert abs(told - 0.5) < 0.15 < denied - 0.5


def test_only_labels_from_groups_limit_what_is_set_apart():
    rng, rows = np.random.default_rng(1), np.arange(600)
    # Five families of four classes, each of which has four poses.
    X = sum(size * rng.normal(size=(n, 32))[rows % n] for n, size in ((5, 1), (20, 0.7), (80, 1)))
    X += rng.normal(size=X.shape)
    person = Person(rows % 20, np.full(600, -1))
    limited, free = (BeliefCSSC(True).fit(X, person.labels) for _ in range(2))
    free.tuning = replace(free.tuning, grouped_labels=1000)
    list(person.check_groups(free, [120]))
    members = np.isin(person.classes, person.labels)
    with_limit, without = (
        np.sum(person.teach(model).transduction_[members] == -1) for model in (limited, free)
    )
    assert with_limit < 0.9 * without
    person.chosen = []
    np.testing.assert_array_equal(
        *(person.teach(model).other_probability_ for model in (limited, free))
    )


def test_a_chosen_row_out_of_range_is_named():
    X, _, labels = blobs()
    with pytest.raises(ValueError, match="chosen: 150 is out of range"):
        BeliefCSSC().fit(X, labels, chosen=[150])


@pytest.mark.parametrize("n_rows", [300, 6000])
def test_a_refit_and_its_questions_do_not_depend_on_what_came_before(n_rows):
    X, classes, labels = blobs(n_rows, spread=2)
    pairs, same = answered(classes, 50)
    answers = labels, pairs[same], pairs[~same]
    fresh = BeliefCSSC(True).fit(X, *answers, chosen=pairs[:9, 0])
    used = BeliefCSSC(True).fit(X, np.roll(labels, 1))
    used.suggest_pairs(3), used.suggest_group()
    used.refit(*answers, chosen=pairs[:9, 0])
    np.testing.assert_array_equal(used.label_distributions_, fresh.label_distributions_)
    np.testing.assert_array_equal(used.suggest_pairs(9), fresh.suggest_pairs(9))
    np.testing.assert_array_equal(used.suggest_group()[1], fresh.suggest_group()[1])
