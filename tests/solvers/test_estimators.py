"""What both estimators promise about their input."""

import pickle

import numpy as np
import pytest
from helpers import answered, blobs
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from cssc import CSSC, BeliefCSSC
from cssc.constraints import ContradictionWarning


@pytest.fixture(params=[CSSC, BeliefCSSC])
def model(request):
    return request.param()


@parametrize_with_checks(
    [CSSC(), BeliefCSSC()],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "it uses -1 as a class"},
)
@pytest.mark.filterwarnings("ignore:sigma")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_string_classes(model):
    X, classes, labels = blobs()
    names = np.array(["007", "NA", "cat", -1], object)
    assert model.fit(X, names[labels]).transduction_.tolist() == names[classes].tolist()
    assert model.fit(X, list(names[labels])).predict(X + 0.01).tolist() == names[classes].tolist()
    with pytest.raises(ValueError, match="object array"):
        model.fit(X, names[labels].astype(str))


def test_sparse_rows_give_what_dense_ones_do(model):
    X, _, labels = blobs(spread=2)
    X[X < 2] = 0
    X += np.eye(150, 8, 0) + np.linspace(0, 1, 150)[:, None] * np.eye(8)[7]  # No tied distances.
    dense = model.fit(X, labels).label_distributions_
    np.testing.assert_allclose(
        model.fit(sparse.csr_array(X), labels).label_distributions_, dense, atol=0.01
    )


def test_pipeline_and_pickle(model):
    X, _, labels = blobs()
    step = type(model).__name__.lower()
    pipeline = make_pipeline(StandardScaler(with_std=False), model).fit(
        X, labels, **{f"{step}__must_link": [(0, 0)]}
    )
    new, new_classes, _ = blobs(seed=1)
    assert pickle.loads(pickle.dumps(pipeline)).score(new, new_classes) > 0.97


def test_refit_is_fit(model):
    X, classes, labels = blobs(spread=2)
    pairs, same = answered(classes, 50)
    fresh = model.fit(X, labels, pairs[same], pairs[~same]).label_distributions_
    model.fit(X, np.roll(labels, 1)).refit(labels, pairs[same], pairs[~same])
    np.testing.assert_array_equal(model.label_distributions_, fresh)


def test_an_island_without_a_label_is_unreached_until_a_pair_reaches_it(model):
    X, classes, labels = blobs(spread=0.5)
    island = classes == 2
    X[island] += 100
    labels[island] = -1
    assert (model.fit(X, labels).transduction_ == np.where(island, -1, classes)).all()
    assert model.predict(X[island][:1]) == -1
    np.testing.assert_allclose(model.label_distributions_.sum(axis=1), 1)
    bridge = np.flatnonzero(island)[0], np.flatnonzero(labels == 1)[0]
    assert (model.fit(X, labels, [bridge]).transduction_[island] == 1).all()


def test_more_identical_rows_than_neighbours(model):
    labels = np.full(80, -1)
    labels[[0, 79]] = 0, 1
    model.fit(np.eye(2).repeat(40, axis=0), labels)
    assert model.transduction_.tolist() == [0] * 40 + [1] * 40
    assert np.isfinite(model.fit(np.ones((80, 3)), labels).label_distributions_).all()


def test_fewer_items_than_neighbours(model):
    assert model.fit([[0], [0.1], [3], [3.1]], [0, -1, -1, 1]).transduction_.tolist() == [
        0,
        0,
        1,
        1,
    ]


def test_contradictions_warn_and_labels_stand(model):
    X, _, labels = blobs()
    a, b, c = np.flatnonzero(labels < 0)[:3]
    with pytest.warns(ContradictionWarning, match=f"{a} = {b} = {c}"):
        model.fit(X, labels, [(a, b), (b, c)], [(a, c)])
    first, second = (np.flatnonzero(labels == number)[0] for number in (0, 1))
    with pytest.warns(ContradictionWarning, match=f"{first} = {second}"):
        model.fit(X, labels, [(first, second)])
    assert model.transduction_[[first, second]].tolist() == [0, 1]


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_nan_is_named_by_row(model, container):
    X, _, labels = blobs()
    X[17, 0] = np.nan
    with pytest.raises(ValueError, match="row 17"):
        model.fit(container(X), labels)


def test_no_labels(model):
    with pytest.raises(ValueError, match="no label"):
        model.fit(np.eye(3), [-1, -1, -1])


def test_score_leaves_out_the_unlabelled_rows():
    X, classes, labels = blobs()
    names = np.array(["a", "b", "c", -1], object)
    model = BeliefCSSC().fit(X, names[labels])
    checked = np.where(np.arange(150) < 10, classes, -1)
    checked[0] = (checked[0] + 1) % 3
    assert model.score(X, names[checked]) == pytest.approx(0.9)
    assert model.score(X, names[checked], sample_weight=np.arange(150)) == 1
