import numpy as np
import pytest
from helpers import answered, blobs
from scipy.optimize import minimize

from cssc import CSSC
from cssc.constraints import Constraints
from cssc.graph.neighbours import nearest
from cssc.graph.weights import normalise, rbf_graph
from cssc.solvers import paper, propagation
from cssc.solvers.signed_graph import initial_constraints
from cssc.solvers.supervision import Supervision


def test_equation_1_balances_the_two_kinds_of_pair():
    constraints = Constraints.checked(5, [(3, 4), (0, 1)], [(2, 3)])
    initial = initial_constraints(
        Supervision(np.array([0, 0, 1, -1, -1]), 2, constraints)
    ).toarray()
    g = -(2 + 5) / 3  # |S| = 2, n = 5, |D| = 3
    expected = [[1, 1, g, 0, 0], [1, 1, g, 0, 0], [g, g, 1, g, 0], [0, 0, g, 1, 1], [0, 0, 0, 1, 1]]
    np.testing.assert_allclose(initial, expected)


def test_equation_5_is_the_limit_of_iteration_3():
    X, _, labels = blobs(40, spread=3)
    graph = normalise(rbf_graph(nearest(X, 5), 4))
    initial = initial_constraints(
        Supervision(labels, 3, Constraints.checked(40, [(7, 9)], [(3, 30)]))
    )
    iterate = initial.toarray()
    for _ in range(400):
        iterate = 0.1 * initial.toarray() + 0.9 * graph @ iterate
    np.testing.assert_allclose(
        propagation.DensePropagator(graph, 0.9)(initial), iterate, atol=1e-10
    )


@pytest.mark.parametrize("beta", [100, 0.1])
def test_equation_12_minimises_objective_9(beta):
    X, classes, labels = blobs(24, spread=3)
    pairs, same = answered(classes, 12)
    model = CSSC(4, sigma=4, beta=beta).fit(X, labels, pairs[same], pairs[~same])
    weights, Y = model.signed_graph_.toarray(), np.eye(4)[labels][:, :3]
    signs = np.sign(weights)[..., None]
    assert (signs < 0).any()

    def objective(flat):
        F = flat.reshape(Y.shape)
        gaps = (1 - signs) / 2 + signs * F[:, None] - F[None]
        return (np.sum(np.abs(weights)[..., None] * gaps**2) + beta * np.sum((F - Y) ** 2)) / 2

    best = minimize(objective, np.zeros(Y.size), method="BFGS", jac="3-point", tol=1e-9)
    np.testing.assert_allclose(model.scores_, best.x.reshape(Y.shape), atol=1e-5)
    assert (model.transduction_ == model.scores_.argmax(axis=1))[labels < 0].all()


@pytest.mark.parametrize(("per_class", "n_pairs"), [(1, 0), (10, 100)])
def test_the_sparse_form_predicts_as_the_dense_one(per_class, n_pairs, monkeypatch):
    X, classes, labels = blobs(1200, spread=2.5, per_class=per_class)
    pairs, same = answered(classes, n_pairs)
    dense = CSSC(sigma=4).fit(X, labels, pairs[same], pairs[~same])
    monkeypatch.setattr(paper, "DENSE_LIMIT", 100)
    monkeypatch.setattr(propagation, "_LOCAL_ROWS", 900)
    thinned = CSSC(sigma=4).fit(X, labels, pairs[same], pairs[~same])
    assert np.mean(thinned.transduction_ == dense.transduction_) >= 0.99


def test_weights_that_underflow_are_blamed_on_sigma():
    X, _, labels = blobs()
    with pytest.warns(UserWarning, match="sigma"):
        model = CSSC().fit(X * 1e4, labels)
    assert (model.transduction_[labels < 0] == -1).all()


def test_a_score_that_rounds_to_zero_is_not_the_first_class():
    line = np.concatenate([[-1e3, -1e3 - 1], np.arange(2500.0)])[:, None]
    labels = np.r_[0, -1, 1, np.full(2499, -1)]
    assert CSSC(n_neighbors=1, sigma=1).fit(line * (1 + line * 1e-6), labels).transduction_[-1] == 1


@pytest.mark.parametrize("bad", [{"sigma": 0}, {"alpha": 1}, {"n_neighbors": 0}, {"beta": -1}])
def test_bad_parameters_are_named(bad):
    X, _, labels = blobs()
    with pytest.raises(ValueError, match=next(iter(bad))):
        CSSC(**bad).fit(X, labels)
