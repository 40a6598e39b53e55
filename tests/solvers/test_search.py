import numpy as np
import pytest
from helpers import blobs
from scipy import sparse
from scipy.stats import hypergeom

from benchmarks.search import MODELS, simulated_proof
from cssc import BeliefCSSC
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.person import Person
from cssc.research.experiments.questions import chosen_scores
from cssc.research.experiments.splits import Trial
from cssc.solvers import search
from cssc.solvers.recall import Checks


@pytest.mark.parametrize(
    ("pool", "form"), [(2000, np.asarray), (60, np.asarray), (60, sparse.csr_array)]
)
def test_a_search_finds_the_class_first_and_asks_nothing_twice(pool, form, monkeypatch):
    monkeypatch.setattr(search, "_POOL", pool)
    X, kinds, labels = blobs(320, 8, spread=1.3)
    person = Person(np.where(kinds == 3, 3, -1), np.where(kinds == 3, labels, -1))
    model, seen = BeliefCSSC(True).fit(form(X), person.labels), []
    for _ in range(3):
        label, rows = person.teach(model).suggest_group(16, find=3)
        person.check(label, rows)
        seen += rows.tolist()
    assert (len(set(seen)), np.sum(person.labels == 3) >= 38) == (48, True)
    label, rows = model.suggest_group(20, like=np.flatnonzero(kinds == 5)[0])
    assert (label, np.mean(kinds[rows] == 5) > 0.9) == (-1, True)


@pytest.mark.parametrize("pool", [2000, 150])
def test_something_new_shows_each_unseen_kind_once_before_any_twice(pool, monkeypatch):
    monkeypatch.setattr(search, "_POOL", pool)
    X, kinds, labels = blobs(240, 8, spread=0.6)
    model = BeliefCSSC(True).fit(X, np.where(kinds < 3, labels, -1))
    assert sorted(kinds[model.suggest_group(5, new=True)[1]]) == [3, 4, 5, 6, 7]
    unseen = np.delete(np.arange(240), np.flatnonzero(kinds == 7)[0])
    assert sorted(kinds[model.suggest_group(4, unseen, new=True)[1]]) == [3, 4, 5, 6]
    assert not len(model.suggest_group(4, [], new=True)[1])


@pytest.mark.parametrize("options", [{"find": 9}, {"like": 150}, {"find": 0, "new": True}])
def test_a_bad_search_is_refused(options):
    X, _, labels = blobs()
    with pytest.raises(ValueError, match=next(iter(options))):
        BeliefCSSC().fit(X, labels).suggest_group(**options)


def test_questions_reach_the_far_clusters_of_a_class():
    kinds = np.arange(480) % 12
    X = 8 * np.eye(12)[kinds] + np.random.default_rng(0).normal(size=(480, 12))
    ((_, found),) = chosen_scores(Learner(BeliefCSSC(), X), Trial(kinds % 3, 0, 0), [30])
    assert found.overall > 0.95


def test_planted_mistakes_come_first_with_their_true_class():
    X, classes, _ = blobs(300, 4, spread=1.2)
    labels = np.where(np.arange(300) < 20, (classes + 1) % 4, classes)
    model = BeliefCSSC().fit(X, labels)
    assert sorted(model.suspect_labels_) == list(range(20))
    assert (model.suspect_classes_ == classes[model.suspect_labels_]).all()
    assert (np.diff(model.label_doubts_[model.suspect_labels_]) <= 0).all()


@pytest.mark.parametrize("n_drawn", [50, 400, 900])
def test_the_bound_is_a_little_above_that_of_a_sample_of_fixed_size(n_drawn):
    exact = max(
        n_members for n_members in range(200) if hypergeom.pmf(0, 1000, n_members, n_drawn) > 0.05
    )
    checks = Checks(1000, np.zeros(n_drawn, bool), np.ones(n_drawn, bool))
    assert exact <= checks.most_left() <= 1.1 * exact + 1


def test_only_random_checks_count_and_the_promised_ones_are_just_enough():
    hits = np.arange(100) % 7 == 0
    assert Checks(1000, hits, np.zeros(100, bool)).most_left() == 900
    more = Checks(1000, hits, ~hits).more_to_show(5)
    for count, is_enough in ((more, True), (more - 1, False)):
        later = np.append(hits, np.zeros(count, bool))
        assert (Checks(1000, later, ~later).most_left() <= 5) == is_enough
    assert Checks(100, hits, ~hits).most_left() == 0


@pytest.mark.parametrize("model", MODELS)
def test_the_bound_holds_wherever_one_stops(model):
    held = [simulated_proof(model, seed, 400)[0] for seed in range(100)]
    assert np.mean(held) >= 0.93


def test_with_few_members_left_it_fails_almost_as_often_as_it_may():
    """Where the bound is tightest, a check that it is not loose, and not too bold either."""
    rng, n_failed = np.random.default_rng(0), 0
    for _ in range(2000):
        first = int((rng.permutation(200) < 4).argmax())
        n_failed += Checks(200, np.zeros(first, bool), np.ones(first, bool)).most_left() < 4
    assert 0.025 < n_failed / 2000 < 0.055


def test_the_misses_of_a_long_search_make_no_strangers():
    X, kinds, labels = blobs(600, 6, spread=1.7, per_class=8)
    person, model = Person(kinds, labels), BeliefCSSC(True).fit(X, labels)
    person.check(0, np.flatnonzero(labels < 0)[:300])
    assert np.mean(person.teach(model).transduction_ == kinds) > 0.97


def test_a_label_stands_however_many_rows_like_it_are_denied():
    X, kinds, labels = blobs(900, 3, spread=1.0, per_class=3)
    truth = np.where((kinds == 0) & (labels < 0), -1, kinds)
    person, model = Person(truth, labels), BeliefCSSC(True).fit(X, labels)
    denied = np.flatnonzero(truth < 0)[:250]
    person.check(0, denied)
    assert (person.teach(model).transduction_[denied] != 0).all()


def test_a_refuted_bound_gives_way_to_one_from_the_later_checks():
    def checks(n_finds, n_later):
        is_member = np.repeat([False, True, False], [600, n_finds, n_later])
        return Checks(1000, is_member, ~is_member)

    assert (checks(0, 0).most_left(), checks(3, 0).most_left()) == (3, 0)
    assert (len(checks(4, 0).attempts), checks(4, 0).most_left()) == (2, 396)
    fresh = Checks(396, np.zeros(100, bool), np.ones(100, bool))
    assert checks(4, 100).most_left() == fresh.most_left() > 0
    assert checks(4, 100).more_to_show(2) == fresh.more_to_show(2)
