"""A clip that shows one picture is judged as that picture is."""

import numpy as np
import pytest
from scipy import sparse

from cssc import BeliefCSSC
from cssc.solvers.takes import Takes

N_PHOTOS = 24


def photos_and_clips(n_windows, shake=0.0):
    """Three loose clusters with four labels each, then six clips of the first, and their links."""
    rng = np.random.default_rng(0)
    classes = np.append(np.arange(N_PHOTOS) % 3, [0] * 6)
    pictures = 7 * np.eye(3, 64)[classes] + rng.normal(size=(len(classes), 64))
    files = np.append(np.arange(N_PHOTOS), np.arange(N_PHOTOS, len(classes)).repeat(n_windows))
    X = pictures[files]
    X[N_PHOTOS:] += shake * rng.normal(size=X[N_PHOTOS:].shape)
    links = [(row, row + 1) for row in np.flatnonzero(files[1:] == files[:-1])]
    return X, np.where(files < 12, classes[files], -1), links, files


def beliefs(model):
    return model.label_distributions_ * (1 - model.other_probability_[:, None])


@pytest.mark.parametrize(("n_windows", "shake"), [(3, 0), (30, 0), (30, 0.2)])
def test_windows_get_the_beliefs_of_their_picture(n_windows, shake):
    X, labels, links, files = photos_and_clips(n_windows, shake)
    firsts = np.unique(files, return_index=True)[1]
    stills = BeliefCSSC(True).fit(X[firsts], labels[firsts])
    clips = BeliefCSSC(True).fit(X, labels, soft_link=links)
    assert beliefs(stills)[N_PHOTOS:, 0].min() > 0.7
    np.testing.assert_allclose(beliefs(clips), beliefs(stills)[files], atol=0.05)
    assert (clips.predict(X) == clips.transduction_).all()


def test_one_question_and_one_answer_do_for_a_whole_take():
    X, labels, links, files = photos_and_clips(10, 0.1)
    model = BeliefCSSC(True).fit(X, labels, soft_link=links)
    asked = files[model.suggest_pairs(50, np.flatnonzero(files >= N_PHOTOS))[:, 0]]
    assert sorted(asked) == [*range(N_PHOTOS, N_PHOTOS + 6)]
    labels[-5] = 3
    assert (model.refit(labels).transduction_[-10:] == 3).all()


def test_spans_within_calm_recordings_still_teach_their_small_changes():
    rng, acts = np.random.default_rng(0), np.arange(240) // 10 % 2
    X = 20 * np.eye(3, 8).repeat(80, axis=0) + 0.1 * rng.normal(size=(240, 8))
    X[:, -1] += 2 * acts
    links = [(row, row + 1) for row in range(239) if (row + 1) % 80]
    assert len(Takes.find(X, np.array(links)).firsts) == 3
    labels = np.where(np.arange(240) % 80 < 20, acts, -1)
    assert (BeliefCSSC().fit(X, labels, soft_link=links).transduction_ == acts).all()


@pytest.mark.parametrize("matrix", [np.array, sparse.csr_array])
def test_a_take_ends_at_a_visitor_and_after_a_slow_drift(matrix):
    X = matrix([[0, 0], [0, 0], [0, 9], [0, 0], [0, 2], [0, 4], [0, 6], [10.0, 0]])
    links = np.column_stack([range(6), range(1, 7)])
    assert Takes.find(X, links).numbers.tolist() == [0, 0, 1, 2, 2, 2, 3, 4]
    assert not Takes.find(X[:7], links).joins_rows  # Nothing shows what a small change is.
