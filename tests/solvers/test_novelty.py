"""Strangers that differ from a class by less than its members differ from the rest of the world."""

import numpy as np
import pytest

from cssc import BeliefCSSC
from cssc.solvers.distances import ExampleDistances, groups_of
from cssc.solvers.line import RankLine, examples_needed
from cssc.solvers.supervision import supervise

BLOCKS = [30, 10]


def parts(seed, n_good=200, n_bad=40):
    """A bad one is a good one with more of the same noise, so it is in no cluster of its own."""
    is_bad = np.arange(n_good + n_bad) >= n_good
    return np.random.default_rng(seed).normal(size=(len(is_bad), 40)) * (
        1 + is_bad[:, None]
    ), is_bad


def first(count, n_rows):
    return np.where(np.arange(n_rows) < count, 0, -1)


def test_good_examples_find_the_rest_with_about_the_stated_false_alarms():
    rates = []
    for seed in range(12):
        (X, is_bad), (new, _) = parts(seed), parts(100 + seed)
        model = BeliefCSSC(True, BLOCKS, 1).fit(X, first(20, len(X)))
        assert model.expected_error_ > 0.02
        for apart in (model.transduction_[20:] < 0, model.predict(new)[20:] < 0):
            rates.append((apart[is_bad[20:]].mean(), apart[~is_bad[20:]].mean()))
    found, false_alarms = np.mean(rates, axis=0)
    assert (found > 0.97, false_alarms) == (True, pytest.approx(0.08, abs=0.035))
    assert model.unusualness_[is_bad].min() > 1.05 > np.median(model.unusualness_[~is_bad]) > 0.95


@pytest.mark.parametrize("n_examples", [1, 2, 3])
def test_with_few_examples_it_still_finds_them_and_admits_doubt(n_examples):
    X, is_bad = parts(0)
    model = BeliefCSSC(True, BLOCKS, 1).fit(X, first(n_examples, len(X)))
    assert np.mean(model.transduction_[is_bad] < 0) > 0.9
    assert model.expected_error_ > 0.02
    assert np.isfinite(model.unusualness_).all()


def test_an_answer_outweighs_the_distance():
    X, _ = parts(0)
    model = BeliefCSSC(True, BLOCKS, 1).fit(X, first(20, len(X)), must_link=[(0, 239)])
    assert model.transduction_[[238, 239]].tolist() == [-1, 0]


def test_a_rare_look_alike_is_doubtful_until_there_are_many_examples():
    rng, classes = np.random.default_rng(0), np.arange(208) % 2
    X = 3 * np.eye(40)[classes] + 3 * np.eye(40)[30 + classes] + 0.3 * rng.normal(size=(208, 40))
    X[200:, 35] += 2
    sure = {}
    for close_up, n_labels in ((None, 6), (1, 6), (1, 100)):
        labels = np.where(np.arange(208) < n_labels, classes, -1)
        model = BeliefCSSC(True, BLOCKS, close_up).fit(X, labels)
        assert (model.transduction_ == classes)[:200].all()
        sure[close_up, n_labels] = model.other_probability_ < 0.3
    assert sure[None, 6][200:].mean() > 0.8
    assert not sure[1, 6][200:].any()
    # Three examples leave about a third of a class in doubt, and fifty hardly any.
    assert 0.55 < sure[1, 6][100:200].mean() < 0.75
    assert sure[1, 100][100:200].mean() > 0.9


def test_distances_are_those_of_brute_force_without_a_rows_own_run():
    X, labels = np.random.default_rng(0).normal(size=(30, 3)), first(9, 30)
    links = np.array([(0, 1), (1, 2), (3, 4)])
    supervision = supervise(30, labels, [], [])[1].with_soft_links(links)
    found = ExampleDistances.fit(X, supervision).of(X, np.zeros(30, int), groups_of(supervision))
    for row, own_run in ((1, {0, 1, 2}), (7, {7}), (20, set())):
        gaps = sorted(np.sum((X[row] - X[other]) ** 2) for other in set(range(9)) - own_run)
        assert found[row] == pytest.approx(np.log(np.mean(gaps[:3])), abs=1e-4)


@pytest.mark.parametrize(("blocks", "close_up"), [(None, 0), (BLOCKS, 2)])
def test_close_up_must_name_a_block(blocks, close_up):
    with pytest.raises(ValueError, match="close_up"):
        BeliefCSSC(True, blocks, close_up).fit(parts(0)[0], first(3, 240))


@pytest.mark.parametrize(("n_examples", "rate"), [(20, 0.1), (28, 0.1), (49, 0.02), (100, 0.02)])
@pytest.mark.parametrize("law", ["normal", "exponential", "random"])
def test_the_line_is_passed_at_the_rate_whatever_the_scores_law(law, n_examples, rate):
    draw = getattr(np.random.default_rng(0), law)
    lines = (RankLine.of(draw(size=n_examples), np.empty(0)) for _ in range(1500))
    passed = np.mean([line.beyond(draw(size=200), rate) > 0.5 for line in lines])
    assert passed == pytest.approx(rate, rel=0.12)


def test_the_examples_that_a_rate_needs():
    assert list(map(examples_needed, (0.5, 0.1, 0.03, 0.02, 0.001))) == [1, 9, 33, 49, 999]


@pytest.mark.parametrize("close_up", [1, None])
def test_a_lone_class_keeps_a_chosen_rate_with_or_without_a_fixed_scene(close_up):
    models = (BeliefCSSC(True, BLOCKS, close_up, 0.03) for _ in range(8))
    fitted = [model.fit(parts(n)[0], first(100, 240)) for n, model in enumerate(models)]
    alarms = [model.predict(parts(50 + n, 500, 0)[0]) < 0 for n, model in enumerate(fitted)]
    assert np.mean(alarms) == pytest.approx(0.03, abs=0.015)
    with pytest.raises(ValueError, match="false_alarms"):
        BeliefCSSC(True, false_alarms=1).fit(parts(0)[0], first(3, 240))
