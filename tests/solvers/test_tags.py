import numpy as np
import pytest
from helpers import blobs
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score, f1_score

from cssc import BeliefCSSC
from cssc.research.experiments.person import Person
from cssc.solvers import clusters, tag_scores
from cssc.solvers.tags import Tagging


def model_of(X):
    return BeliefCSSC(True).fit(X, np.full(len(X), -1))


@pytest.fixture(scope="module")
def library():
    """Each tag adds a direction of its own. The last is rare."""
    rng = np.random.default_rng(0)
    truth = rng.random((600, 4)) < [0.4, 0.3, 0.2, 0.025]
    return Tagging(BeliefCSSC(True), 6 * truth @ np.eye(4, 24) + rng.normal(size=(600, 24))), truth


def answers_about(truth, per_tag):
    rows = np.concatenate([np.flatnonzero(members)[:per_tag] for members in truth.T])
    answers = np.full(truth.shape, -1)
    answers[rows] = truth[rows]
    return answers


@pytest.mark.parametrize("denied", [0, -1], ids=["whole", "keywords"])
def test_items_get_several_tags_or_none_and_a_rare_one_does_not_drown(library, denied):
    tagging, truth = library
    answers = answers_about(truth, 6)
    answers[answers == 0] = denied
    chances = tagging.fit(answers).chances
    assert f1_score(truth, chances > 0.5, average=None).min() > 0.8
    assert np.array_equal(chances[answers >= 0], answers[answers >= 0])


def test_a_small_pool_still_has_the_rare_tag(library, monkeypatch):
    tagging, truth = library
    monkeypatch.setattr(tag_scores, "_LARGEST_POOL", 60)
    answers = np.where(np.arange(600)[:, None] < 400, truth, -1)
    assert (
        f1_score(truth[400:], tagging.fit(answers).chances[400:] > 0.5, average=None).min() >= 0.8
    )


def test_a_row_does_not_hear_its_own_vote(library):
    tagging, truth = library
    scores = tag_scores.TagScores(tagging.model.geometry, tagging.model.tuning)
    heard = scores.heard(truth.astype(np.float32))
    for row in (0, 17):
        rest = np.arange(600) != row
        peer = Ridge(tagging.model.tuning.tag_ridge).fit(scores.broad[rest], truth[rest])
        assert heard[row] == pytest.approx(peer.predict(scores.broad[[row]])[0], abs=2e-3)


def test_a_group_asks_only_what_is_not_known_of_its_tag(library):
    tagging, truth = library
    answers = answers_about(truth, 2)
    for _ in range(8):
        tag, rows = tagging.fit(answers).suggest_group(24, np.ones(600, bool))
        assert len(rows)
        assert (answers[rows, tag] == -1).all()
        answers[rows, tag] = truth[rows, tag]


@pytest.mark.parametrize(("n_rows", "n_classes"), [(16, 2), (150, 3), (500, 7)])
def test_the_groups_and_their_number_are_found_also_from_a_sample(n_rows, n_classes, monkeypatch):
    monkeypatch.setattr(clusters, "_N_LINKED", 200)
    X, classes, _ = blobs(n_rows, n_classes, spread=0.7)
    model = model_of(X)
    found = clusters.find_clusters(model.geometry, np.arange(n_rows), model.tuning)[0]
    assert adjusted_rand_score(classes, found) > 0.9


def test_the_simulated_person_pays_for_each_name_and_stops_in_time():
    X, classes, _ = blobs(150, 3, spread=0.7)
    for limit, n_named in (2 + 2 * 5.75, 2), (2 + 3 * 5.75 - 0.1, 2), (2 + 3 * 5.75, 3):
        found = Person(classes, np.full(150, -1)).name_groups(model_of(X), limit)
        assert len(set(found) - {-1}) == n_named


def test_without_labels_a_stray_row_is_the_most_unusual():
    X = blobs()[0]
    X[17] += 8
    assert model_of(X).unusualness_.argmax() == 17


@pytest.mark.parametrize("denied", [0, -1], ids=["whole", "keywords"])
def test_many_examples_with_many_tags_each_give_as_many(denied):
    rng = np.random.default_rng(0)
    truth = rng.random((700, 16)) < 0.25
    X = truth @ rng.normal(size=(16, 48)) + rng.normal(size=(700, 48))
    answers = np.where(np.arange(700)[:, None] < 200, np.where(truth, 1, denied), -1)
    chances = Tagging(BeliefCSSC(True), X).fit(answers).chances
    assert f1_score(truth[200:], chances[200:] > 0.5, average="macro") > 0.95
