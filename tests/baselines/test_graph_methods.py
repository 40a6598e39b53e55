import numpy as np
import pytest
from helpers import answered, blobs
from scipy import sparse
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelPropagation, LabelSpreading

from cssc import baselines
from cssc.baselines import lnp
from cssc.baselines._graph import knn_graph


@pytest.fixture
def data():
    return blobs(90, spread=2.5, per_class=3)


@pytest.mark.parametrize("name", baselines.__all__)
@pytest.mark.parametrize(("n_classes", "container"), [(2, sparse.csr_array), (3, np.asarray)])
def test_every_baseline_has_the_same_fit(name, n_classes, container):
    X, classes, labels = blobs(60, n_classes, per_class=4)
    pairs, same = answered(classes, 20)
    names = np.array([*"abc"[:n_classes], -1], object)
    model = clone(getattr(baselines, name)()).fit(
        container(X), names[labels], pairs[same], pairs[~same]
    )
    assert np.mean(model.transduction_ == names[classes]) > 0.95
    assert model.score(X + 0.01, names[classes]) > 0.95
    np.testing.assert_allclose(model.label_distributions_.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (baselines.HarmonicFunctions(6, 4), LabelPropagation()),
        (baselines.LGC(6, 4, 0.9), LabelSpreading(alpha=0.9)),
    ],
)
def test_against_scikit_learn(ours, theirs, data):
    X, _, labels = data
    theirs.set_params(
        kernel=lambda *_: knn_graph(X, 6, 4).toarray(), tol=1e-10, max_iter=10_000
    ).fit(X, labels)
    hidden = labels < 0
    np.testing.assert_allclose(
        ours.fit(X, labels).label_distributions_[hidden],
        theirs.label_distributions_[hidden],
        atol=1e-6,
    )


@pytest.mark.parametrize(
    ("early_stop", "solver"), [(True, "gradient_descent"), (False, "conjugate_gradient")]
)
def test_poisson_against_graphlearning(early_stop, solver, data):
    graphlearning = pytest.importorskip("graphlearning")
    X, _, labels = data
    ours, known = (
        baselines.PoissonLearning(early_stop=early_stop).fit(X, labels),
        np.flatnonzero(labels >= 0),
    )
    theirs = graphlearning.ssl.poisson(sparse.csr_matrix(ours._graph), solver=solver, tol=1e-9).fit(
        known, labels[known]
    )
    theirs -= theirs.min(axis=1, keepdims=True)
    theirs /= theirs.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(ours.label_distributions_[labels < 0], theirs[labels < 0], atol=1e-5)


def test_lnp_weights_against_a_generic_optimiser(data):
    X = data[0]
    weights = lnp.reconstruction_weights(X, 5)
    for row in range(5):
        edges = slice(*weights.indptr[row : row + 2])
        gaps = X[weights.indices[edges]] - X[row]
        gram = gaps @ gaps.T / np.sum(gaps**2) + lnp.RIDGE * np.eye(5)
        sum_to_one = {"type": "eq", "fun": lambda w: w.sum() - 1}
        best = minimize(
            lambda w, gram=gram: w @ gram @ w,
            np.full(5, 0.2),
            bounds=[(0, 1)] * 5,
            constraints=sum_to_one,
            tol=1e-14,
        )
        np.testing.assert_allclose(weights.data[edges], best.x, atol=1e-4)


def test_e2cp_against_its_two_iterations(data):
    X, classes, labels = data
    pairs, same = answered(classes, 30)
    known = labels >= 0
    signs = np.where(labels[:, None] == labels, 1.0, -1) * np.outer(known, known) * (1 - np.eye(90))
    signs[*pairs.T] = signs[*pairs.T[::-1]] = np.where(same, 1, -1)
    weights = knn_graph(X, 6, 4).toarray()
    graph = weights / np.sqrt(np.outer(weights.sum(1), weights.sum(1)))
    down, across = signs, signs
    for _ in range(200):
        down = 0.8 * graph @ down + signs
    for _ in range(200):
        across = 0.8 * across @ graph + down
    F = across / np.abs(across).max()
    adjusted = np.where(F >= 0, 1 - (1 - F) * (1 - weights), (1 + F) * weights)
    spread = LabelSpreading(lambda *_: adjusted, alpha=0.9, tol=1e-10, max_iter=10_000).fit(
        X, labels
    )
    ours = baselines.E2CP(6, 4).fit(X, labels, pairs[same], pairs[~same])
    np.testing.assert_allclose(
        ours.label_distributions_[~known], spread.label_distributions_[~known], atol=1e-6
    )


@pytest.mark.filterwarnings("ignore:'C' was deprecated")
def test_logistic_is_scikit_learns_on_the_labels(data):
    X, _, labels = data
    scaled = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
    theirs = (
        LogisticRegression(C=10).fit(scaled[labels >= 0], labels[labels >= 0]).predict_proba(scaled)
    )
    np.testing.assert_allclose(
        baselines.Logistic().fit(X, labels).predict_proba(X), theirs, atol=1e-3
    )
