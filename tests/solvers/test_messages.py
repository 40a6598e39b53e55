from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from cssc.constraints import Constraints
from cssc.solvers.evidence import class_sizes, ridge_evidence
from cssc.solvers.likeness import fit_likeness
from cssc.solvers.messages import PairMessages
from cssc.solvers.probabilities import softmax
from cssc.solvers.supervision import Supervision
from cssc.solvers.trust import LabelChecks, PairChecks, Trust
from cssc.solvers.tuning import Tuning

TUNING = Tuning()


@given(
    st.integers(2, 6), st.integers(2, 4), st.floats(0.01, 0.3), st.integers(0, 1000), st.booleans()
)
def test_on_a_tree_the_messages_give_what_enumeration_does(
    n_items, n_states, error_rate, seed, open_set
):
    rng = np.random.default_rng(seed)
    edges = np.array([(rng.integers(node), node) for node in range(1, n_items)])
    same = rng.random(len(edges)) < 0.5
    constraints = Constraints.checked(n_items, edges[same], edges[~same])
    logits = rng.normal(size=(n_items, n_states))
    rates = error_rate * rng.uniform(0.1, 1, len(edges))
    n_classes = n_states - open_set
    messages = PairMessages(
        Supervision(np.full(n_items, -1), n_classes, constraints, open_set), TUNING
    )

    states = np.array(list(product(range(n_states), repeat=n_items)))
    first, second = (states[:, rows] for rows in constraints.pairs.T)
    alike = (first == second) * np.where(first < n_classes, 1, messages.one_kind[-1])
    true = np.where(constraints.same, alike, 1 - alike)
    factors = true * (1 - rates) + (1 - true) * rates
    joint = np.exp(logits[np.arange(n_items), states].sum(axis=1)) * factors.prod(axis=1)
    joint /= joint.sum()

    for _ in range(60):
        messages.sweep(logits, rates)
    marginals = np.einsum("s,sic->ic", joint, np.eye(n_states)[states])
    np.testing.assert_allclose(softmax(logits + messages.incoming), marginals, atol=1e-4)
    np.testing.assert_allclose(
        messages.wrong_probabilities(logits, rates),
        joint @ ((1 - true) * rates / factors),
        atol=1e-4,
    )


def test_the_trust_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    evidence, point = rng.normal(size=(3, 20, 4)), np.array([0.1, -0.4, 0.3, -2, 0.5])
    for check in (
        LabelChecks(evidence, rng.integers(4, size=20), 0.02),
        PairChecks(evidence, rng.normal(size=(20, 4)), rng.random(10) < 0.5),
    ):
        numeric = approx_fprime(
            point, lambda p, check=check: check.log_likelihood(Trust(p))[0], 1e-3
        )
        np.testing.assert_allclose(
            check.log_likelihood(Trust(point))[1], numeric, atol=0.03, rtol=0.01
        )


def test_ridge_evidence_is_what_refitting_without_the_row_gives():
    components = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)
    votes = np.eye(3, dtype=np.float32)[np.arange(12) % 3]
    ours = ridge_evidence(components, votes, np.full(3, 1 / 3, np.float32), TUNING)[1]
    ridge = Ridge(TUNING.ridge, fit_intercept=False)
    refits = np.vstack(
        [
            ridge.fit(np.delete(components, row, 0), np.delete(votes, row, 0) - 1 / 3).predict(
                components[[row]]
            )
            for row in range(12)
        ]
    )
    np.testing.assert_allclose(ours, 0.5 * refits / refits.std(), atol=1e-4)


def test_likeness_is_what_kernel_ridge_gives_without_the_row():
    rows = normalize(np.random.default_rng(0).normal(size=(20, 5))).astype(np.float32)
    targets = np.eye(3)[np.arange(9) % 3]
    ours = fit_likeness(rows, np.arange(9), targets, 100, TUNING)[1]
    peer = KernelRidge(
        alpha=TUNING.likeness_noise, kernel="rbf", gamma=TUNING.likeness_sharpness / 2
    )
    for row in range(20):
        others = [example for example in range(9) if example != row]
        expected = peer.fit(rows[others], targets[others]).predict(rows[[row]])[0]
        np.testing.assert_allclose(ours[row], expected, atol=1e-4)


def test_too_many_examples_are_thinned_but_no_class_is_lost():
    rows, classes = np.eye(40, dtype=np.float32), np.minimum(np.arange(40), 3)
    likeness = fit_likeness(rows, np.arange(40), np.eye(4)[classes], 5, TUNING)[0]
    assert sorted(classes[likeness.examples.argmax(axis=1)]) == [0, 1, 2, 3, 3]


def test_class_sizes_ignore_chance_and_keep_real_differences():
    np.testing.assert_allclose(class_sizes(np.array([4, 7, 3, 5, 6]), TUNING), 0.2, atol=0.01)
    np.testing.assert_allclose(class_sizes(np.array([80, 20]), TUNING), [0.8, 0.2], atol=0.01)
