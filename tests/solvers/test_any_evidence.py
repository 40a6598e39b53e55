"""Whatever a person has said, the probabilities are numbers."""

import warnings
from itertools import pairwise

import numpy as np

from cssc import BeliefCSSC
from cssc.constraints import ContradictionWarning
from cssc.solvers import inference


def any_rows(rng):
    n_rows, n_kinds = rng.choice([3, 12, 60, 200]), rng.integers(1, 7)
    kinds = rng.choice(n_kinds, n_rows, p=rng.dirichlet(np.full(n_kinds, 0.4)))
    X = rng.choice([0, 1, 6]) * np.eye(8)[kinds] + rng.choice([0, 0.01, 1]) * rng.normal(
        size=(n_rows, 8)
    )
    X[rng.random(n_rows) < rng.choice([0, 0.5])] = rng.choice([0, 1])
    return X, kinds if rng.random() < 0.7 else rng.permutation(kinds)


def any_evidence(rng, kinds, open_set):
    n_rows = len(kinds)

    def some_pairs(firsts, seconds):
        count = rng.choice([0, 3, 120]) if len(firsts) and len(seconds) else 0
        pairs = np.array([(rng.choice(firsts), rng.choice(seconds)) for _ in range(count)], int)
        return [(a, b) for a, b in pairs if a != b]

    y = np.where(rng.random(n_rows) < rng.choice([0, 0.04, 0.3, 1]), kinds, -1)
    y[0] = kinds[0] if not open_set or rng.random() < 0.9 else -1
    rows, labelled, hidden = np.arange(n_rows), np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    unticks = some_pairs(hidden, labelled[: rng.choice([1, 2, n_rows])])
    return {
        "y": y,
        "must_link": some_pairs(rows, rows) if rng.random() < 0.4 else [],
        "cannot_link": unticks + (some_pairs(rows, rows) if rng.random() < 0.3 else []),
        "others": hidden[rng.random(len(hidden)) < rng.choice([0, 0.1, 1]) * open_set],
        "soft_link": list(pairwise(rows)) if rng.random() < 0.3 else [],
        "chosen": [None, [], rows, hidden][rng.integers(4)],
    }


def assert_sound(model, X):
    table = model.label_distributions_
    for values in (table, model.other_probability_, model.label_doubts_, model.expected_error_):
        assert np.all((values >= -1e-6) & (values <= 1 + 1e-6))
    assert not table.shape[1] or np.allclose(table.sum(axis=1), 1, atol=1e-4)
    assert np.isfinite(model.unusualness_).all()
    assert np.isfinite(model.predict_proba(X[:3] + 0.1)).all()


def test_any_mix_of_evidence_gives_probabilities():
    for seed in [*range(100), 283, 498]:  # The last two once failed.
        rng = np.random.default_rng(seed)
        (X, kinds), open_set = any_rows(rng), rng.random() < 0.7
        views = [{}, {"blocks": [4, 4]}, {"blocks": [4, 4], "close_up": 1}][rng.integers(3)]
        with warnings.catch_warnings(action="ignore", category=ContradictionWarning):
            model = BeliefCSSC(open_set, **views).fit(X, **any_evidence(rng, kinds, open_set))
        assert_sound(model, X)
        model.suggest_pairs(), model.suggest_group(), model.suggest_group(new=True)


def test_a_search_for_a_second_rare_kind_in_a_fixed_scene(monkeypatch):
    monkeypatch.setattr(inference, "instability", lambda *_: 0.45)
    X = np.random.default_rng(0).normal(size=(200, 8))
    y, unticks = np.append([0, 1] * 4, np.full(192, -1)), [(0, row) for row in range(8, 122)]
    assert_sound(BeliefCSSC(True, [4, 4], 1).fit(X, y, cannot_link=unticks), X)
