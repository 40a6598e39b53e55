import itertools

import numpy as np
import pytest
from helpers import answered, blobs
from scipy import sparse
from scipy.optimize import check_grad
from scipy.special import softmax

from cssc import BeliefCSSC
from cssc.solvers.blocks import Blocks
from cssc.solvers.links import pass_messages
from cssc.solvers.supervision import supervise
from cssc.solvers.tuning import Tuning

CHAIN = [(row, row + 1) for row in range(299)]


def with_a_misleading_block(per_class):
    """The first block has tight clusters that have nothing to do with the classes."""
    X, classes, labels = blobs(spread=1.5, per_class=per_class)
    others = blobs(n_classes=5, spread=0.7, seed=1)[0]
    return np.hstack([2 * others / others.std(), X / X.std()]), classes, labels


def sequence(run, seed=0):
    """Two classes that overlap, in runs of that length; every eleventh row has its label."""
    classes = np.arange(300) // run % 2
    X = np.random.default_rng(seed).normal(size=(300, 4)) + classes[:, None]
    return X, classes, np.where(np.arange(300) % 11 == 0, classes, -1)


@pytest.mark.parametrize(("per_class", "n_pairs"), [(4, 0), (1, 60)])
def test_labels_or_pairs_show_which_block_to_trust(per_class, n_pairs):
    X, classes, labels = with_a_misleading_block(per_class)
    pairs, same = answered(classes, n_pairs)
    plain, weighed = (
        BeliefCSSC(blocks=blocks).fit(X, labels, pairs[same], pairs[~same])
        for blocks in (None, [8, 8])
    )
    assert weighed.block_weights_[1] > 0.85
    assert (
        np.mean(weighed.transduction_ == classes) > 0.95 > np.mean(plain.transduction_ == classes)
    )
    assert np.mean(weighed.predict(X) == classes) > 0.95


def test_refit_weighs_the_blocks_anew_and_sparse_rows_alike():
    X, _, labels = with_a_misleading_block(4)
    model = BeliefCSSC(blocks=[8, 8]).fit(X, with_a_misleading_block(1)[2])
    assert model.block_weights_.tolist() == [0.5, 0.5]
    for rows in (X, sparse.csr_array(X)):
        fresh = BeliefCSSC(blocks=[8, 8]).fit(rows, labels).label_distributions_
        np.testing.assert_allclose(model.refit(labels).label_distributions_, fresh, atol=1e-3)


def test_blocks_must_fill_the_row_and_may_be_constant():
    X, classes, labels = blobs()
    with pytest.raises(ValueError, match="8 columns"):
        BeliefCSSC(blocks=[3, 3]).fit(X, labels)
    model = BeliefCSSC(True, [8, 2]).fit(np.hstack([X, np.zeros((150, 2))]), labels)
    assert np.mean(model.transduction_ == classes) > 0.95


def test_the_gradients_match_differences():
    X, classes, labels = with_a_misleading_block(4)
    pairs, same = answered(classes, 40)
    blocks, answers = Blocks(X, [8, 8]), supervise(150, labels, pairs[same], pairs[~same])[1]
    for term in (blocks._labels(answers, Tuning()), blocks._pairs(answers)):
        value, gradient = (lambda at, n=n, loss=term.loss: loss(at)[n] for n in (0, 1))
        assert check_grad(value, gradient, np.array([-1, 0.3, 0.2, 0.1, -0.5])) < 1e-4


def test_link_messages_are_exact_on_a_short_chain():
    rng, links, holds = np.random.default_rng(0), np.array(CHAIN[:4]), np.array([0.9, 0.2, 1, 0.6])
    logits, factor, marginals = rng.normal(size=(5, 3)), rng.random((3, 3)), np.zeros((5, 3))
    for states in map(np.array, itertools.product(range(3), repeat=5)):
        weight = np.exp(logits[range(5), states].sum()) * np.prod(
            1 - holds + holds * factor[tuple(states[links.T])]
        )
        marginals[range(5), states] += weight
    found = softmax(logits + pass_messages(logits, links, factor, holds, 4), axis=1)
    np.testing.assert_allclose(found, marginals / marginals.sum(axis=1)[:, None], atol=1e-5)


@pytest.mark.parametrize(
    ("run", "strengths", "gain"), [(25, (0.6, 1), 0.08), (1, (0, 0.05), -0.04)]
)
def test_soft_links_count_as_far_as_the_answers_bear_them_out(run, strengths, gain):
    X, classes, labels = sequence(run)
    plain, linked = (BeliefCSSC().fit(X, labels, soft_link=links) for links in (None, CHAIN))
    assert strengths[0] < linked.soft_link_strength_ < strengths[1]
    assert np.mean(linked.transduction_ == classes) > np.mean(plain.transduction_ == classes) + gain


def test_links_change_classes_but_hardly_the_expected_error():
    X, _, labels = sequence(25)
    plain, linked = (BeliefCSSC().fit(X, labels, soft_link=links) for links in (None, CHAIN))
    assert (plain.transduction_ != linked.transduction_).mean() > 0.1
    assert plain.expected_error_ - linked.expected_error_ < 0.04


def test_the_one_odd_frame_of_a_burst_keeps_its_class():
    classes = (np.arange(300) % 15 == 7).astype(int)
    X = np.random.default_rng(0).normal(size=(300, 6)) + 3 * classes[:, None]
    labels = np.where((np.arange(300) < 45) & (np.arange(300) % 15 > 4), classes, -1)
    bursts = [pair for pair in CHAIN if pair[1] % 3]
    found = BeliefCSSC(True).fit(X, labels, soft_link=bursts).transduction_
    assert (found[classes == 1] == 1).all()


def test_a_block_that_no_example_has_does_not_count():
    X, classes, labels = blobs(per_class=3)
    motion = np.random.default_rng(0).normal(size=X.shape) * X.std() * 3
    motion[(labels >= 0) | (np.arange(150) % 2 == 0)] = 0
    model = BeliefCSSC(True, [8, 8]).fit(np.hstack([X, motion]), labels)
    assert model.block_weights_[1] < 0.01
    assert np.mean(model.transduction_ == classes) > 0.95


def test_a_span_of_twins_does_not_make_all_other_scenes_strangers():
    rng, classes = np.random.default_rng(0), np.arange(300) // 6 % 2
    scenes = rng.normal(size=(50, 30)).repeat(6, axis=0)
    X = scenes + 0.9 * classes[:, None] + 0.1 * rng.normal(size=scenes.shape)
    labels = np.where(np.arange(300) < 24, classes, -1)
    plain, linked = (BeliefCSSC(True).fit(X, labels, soft_link=links) for links in (None, CHAIN))
    assert np.mean(linked.transduction_ == classes) > 0.85 > np.mean(plain.transduction_ == classes)


@pytest.mark.parametrize("n_scenes", [1, 2])
def test_a_new_still_scene_is_not_taken_for_what_moved_in_it(n_scenes):
    rng, moving = np.random.default_rng(0), np.arange(300) % 30 < 3
    looks = rng.normal(size=(10, 20)).repeat(30, axis=0) + 0.02 * rng.normal(size=(300, 20))
    motion = moving[:, None] * (3 + rng.normal(size=(300, 20)))
    labels = np.where(np.arange(300) % 30 < 20, moving, -1)
    labels[30 * n_scenes :] = labels[3:10] = labels[33:40] = -1
    model = BeliefCSSC(True, [20, 20]).fit(np.hstack([looks, motion]), labels, soft_link=CHAIN)
    is_wrong = (model.transduction_ == 1) != moving
    assert is_wrong.mean() < (0.05 if n_scenes > 1 else 0.15)
    assert ((1 - model.other_probability_) * model.label_distributions_[:, 1])[is_wrong].max(
        initial=0
    ) < 0.5


@pytest.mark.parametrize("labels", [[-1] * 300, [0] * 5 + [-1] * 295])
def test_links_and_blocks_with_one_class_or_none(labels):
    model = BeliefCSSC(True, [2, 2]).fit(sequence(25)[0], labels, others=[30, 31], soft_link=CHAIN)
    assert np.isfinite(model.other_probability_).all()
    assert len(model.suggest_group()[1])
