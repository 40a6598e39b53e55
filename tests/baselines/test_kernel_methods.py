from itertools import product

import numpy as np
import pytest
from helpers import answered, blobs
from scipy.optimize import LinearConstraint, minimize
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from cssc import baselines
from cssc.baselines._batch_svm import BatchSVM
from cssc.baselines._graph import knn_graph, rbf_kernel
from cssc.baselines.s4vm import safest_labelling
from cssc.baselines.sum_to_zero import solve_dual


def minimise_hinges(quadratic, slopes, offsets, costs):
    """min xᵀQx + Σ cost (slopes x + offset)₊, as a constrained problem for SLSQP."""
    size, n_hinges = len(quadratic), len(offsets)
    best = minimize(
        lambda z: z[:size] @ quadratic @ z[:size] + costs @ z[size:],
        np.zeros(size + n_hinges),
        jac=lambda z: np.r_[2 * quadratic @ z[:size], costs],
        bounds=[(None, None)] * size + [(0, None)] * n_hinges,
        constraints=LinearConstraint(np.c_[-slopes, np.eye(n_hinges)], offsets),
        method="SLSQP",
        options={"ftol": 1e-12, "maxiter": 2000},
    )
    return best.x[:size]


def mixed_laplacian(weights, signs):
    return np.diag(weights.sum(axis=1)) - signs * weights


@pytest.mark.parametrize("hinge", [False, True])
@pytest.mark.parametrize("mixed", [False, True])
def test_manifold_and_mixed_graph_machines_minimise_their_objectives(hinge, mixed):
    X, classes, labels = blobs(20, 2, spread=3, per_class=3)
    pairs, same = answered(classes, 10)
    roughness = 0.2 * mixed_laplacian(knn_graph(X, 4, 5).toarray(), 1)
    if mixed:
        model = (baselines.MixedGraphSVM if hinge else baselines.MixedGraphRLS)(
            4, 5, [1], [2], [0.1], [3]
        )
        kernel, signs = rbf_kernel(X), np.zeros((20, 20))
        signs[*pairs.T] = signs[*pairs.T[::-1]] = np.where(same, 1, -1)
        roughness += 0.3 * mixed_laplacian(np.abs(signs), signs)
    else:
        model, kernel = (
            (baselines.LapSVM if hinge else baselines.LapRLS)(4, 5, 0.1, 0.2),
            rbf_kernel(X, 5),
        )
    model.fit(X, labels, pairs[same], pairs[~same])

    quadratic = np.pad(0.1 * np.linalg.inv(kernel) + roughness, (0, 1))  # Over f, then the bias.
    values, y = np.c_[np.eye(20), np.ones(20)], 2.0 * labels[labels >= 0] - 1
    at_labels = values[labels >= 0]
    if hinge:
        best = minimise_hinges(quadratic, -y[:, None] * at_labels, np.ones(6), np.ones(6))
    else:
        best = minimize(
            lambda x: x @ quadratic @ x + np.sum((at_labels @ x - y) ** 2), np.zeros(21), tol=1e-10
        ).x
    # With the hinge, a range of biases can be equally good.
    gaps = model.scores_[:, 1] - values @ best
    np.testing.assert_allclose(gaps - hinge * gaps.mean(), 0, atol=2e-3)


def test_the_sum_to_zero_svm_minimises_its_objective():
    X, classes, labels = blobs(12, 3, spread=3, per_class=2)
    pairs, same = answered(classes, 12)
    cannot, known, kernel = pairs[~same], np.flatnonzero(labels >= 0), rbf_kernel(X) + 1
    ours = solve_dual(kernel, known, np.eye(3)[labels[known]], cannot, penalty=0.01, pair_weight=2)

    basis = np.kron(np.eye(12), np.array([[1, 0], [0, 1], [-1, -1]]))  # Scores that sum to zero.
    scores = basis.reshape(12, 3, -1)
    on_labels = [scores[row, j] for row in known for j in range(3) if j != labels[row]]
    on_pairs = [scores[s, j] + scores[t, j] for s, t in cannot for j in range(3)]
    counts = [len(on_labels), len(on_pairs)]
    quadratic = 0.01 * basis.T @ np.kron(np.linalg.inv(kernel), np.eye(3)) @ basis
    costs = np.repeat([1 / 6, 2 / len(cannot)], counts)
    best = minimise_hinges(
        quadratic, np.array(on_labels + on_pairs), np.repeat([1 / 2, -1 / 2], counts), costs
    )
    np.testing.assert_allclose(ours, scores @ best, atol=5e-3)


def test_the_batch_svm_is_libsvm():
    X, classes, _ = blobs(80, 2, spread=3)
    rng, kernel = np.random.default_rng(0), rbf_kernel(X)
    labellings = np.where((classes[:, None] == 1) ^ (rng.random((80, 3)) < 0.2), 1, -1).astype(
        np.float32
    )
    costs = np.where(np.arange(80) < 8, 100, 0.1)
    values, objectives = BatchSVM(kernel, costs).fit(labellings, 300)
    for column, y in enumerate(labellings.T):
        svm = SVC(kernel="precomputed", tol=1e-6).fit(kernel, y, sample_weight=costs)
        theirs, alpha = svm.decision_function(kernel), svm.dual_coef_[0]
        np.testing.assert_allclose(values[:, column], theirs, atol=2e-3)
        norm = alpha @ kernel[np.ix_(svm.support_, svm.support_)] @ alpha
        assert objectives[column] == pytest.approx(
            norm / 2 + costs @ np.maximum(1 - y * theirs, 0), rel=0.01
        )


@pytest.mark.parametrize("seed", range(5))
def test_the_safest_labelling_against_enumeration(seed):
    rng = np.random.default_rng(seed)
    supervised, truth = rng.choice([-1.0, 1], (2, 10))
    separators = truth * rng.choice([-1, 1], (3, 10), p=[0.1, 0.9])

    def worst_case(y):
        gain = np.sum((y == separators) & (supervised != separators), axis=1)
        return np.min(gain - 3 * np.sum((y != separators) & (supervised == separators), axis=1))

    best = max(worst_case(np.array(y)) for y in product([-1, 1], repeat=10))
    assert max(best - 1, 0) <= worst_case(safest_labelling(separators, supervised)) <= best
    np.testing.assert_array_equal(safest_labelling(separators[:1], supervised), separators[0])


def test_s4vm_moves_the_boundary_into_the_gap():
    rng = np.random.default_rng(0)
    classes = np.arange(200) % 2
    X = rng.normal(size=(200, 2)) * [0.5, 1] + np.outer(classes, [6, 0])
    X[:2] = [[-1, -4], [4.5, 4]]
    labels = np.where(np.arange(200) < 2, classes, -1)
    supervised = SVC(kernel="linear", C=100).fit(X[:2], classes[:2]).score(X, classes)
    safe, bold = (baselines.S4VM("linear", n_separators=count).fit(X, labels) for count in (10, 1))
    assert np.mean(bold.transduction_ == classes) == 1
    assert 0.95 > np.mean(safe.transduction_ == classes) >= supervised


def test_the_sum_to_zero_svm_converges_with_many_cannot_links():
    X, classes = (array[:600] for array in load_digits(return_X_y=True))
    pairs, same = answered(classes, 400)
    kernel, known, one_hot = rbf_kernel(X) + 1, np.arange(30), np.eye(10)[classes[:30]]

    def objective(scores):
        on_labels = np.maximum(scores[known] + 1 / 9, 0) * (1 - one_hot)
        on_pairs = np.maximum(scores[pairs[~same]].sum(axis=1) - 8 / 9, 0)
        norms = np.sum(scores * np.linalg.solve(kernel, scores))
        return on_labels.sum() / 30 + 1e-4 * norms + 0.3 * on_pairs.sum() / len(on_pairs)

    ours, without_pairs = (
        solve_dual(kernel, known, one_hot, given, 1e-4, 0.3) for given in (pairs[~same], pairs[:0])
    )
    others = [(1 - share) * ours + share * without_pairs for share in (-0.1, 0.1, 0.5, 1)]
    assert objective(ours) < min(map(objective, others))
