"""The solver on made-up patches. Its rows know nothing, so all that it finds is in them."""

import numpy as np
import pytest
from scenes.made_up import patches, unit, vector

from cssc import BeliefCSSC
from cssc.scenes.details import GRID, N_KINDS, Details
from cssc.scenes.patches import of_worst_patches, with_kinds
from cssc.scenes.scene import Scene
from cssc.solvers.plain import PlainExamples

KINDS = np.array([0, 0, 0, 1, 2] * 16)
"""0 is the plain scene, and the others have a thing of that number."""


def packed(kind, seed, scene=0):
    things = [(kind, *np.random.default_rng(seed).integers(14, size=2))] * bool(kind)
    return bytes(Details.of(patches(scene, seed, things), N_KINDS).packed())


def records(scene, contents):
    marks = [scene.change(Details.unpacked(one), str(hash(one))).marks for one in contents]
    return with_kinds(np.array(marks), contents)


@pytest.fixture(scope="module")
def folder():
    contents = [packed(kind, seed) for seed, kind in enumerate(KINDS)]
    scene = Scene.fit({str(hash(one)): Details.unpacked(one) for one in contents})
    return scene, records(scene, contents)


def rows(count):
    return np.random.default_rng(count).normal(size=(count, 40))


def fitted(folder, counts, plain=None, open_set=True, **settings):
    labels = np.full(len(KINDS), -1)
    for kind, count in counts.items():
        labels[np.flatnonzero(kind == KINDS)[:count]] = kind
    model = BeliefCSSC(open_set, [30, 10], 1, **settings)
    model.patches, model.plain_class = folder[1], plain
    return model.fit(rows(len(KINDS)), labels)


@pytest.mark.parametrize("plain", [0, None])
def test_plain_examples_set_every_thing_apart_whether_or_not_their_name_tells(folder, plain):
    model = fitted(folder, {0: 20}, plain)
    assert (model.transduction_[KINDS > 0] == -1).all()
    assert np.mean(model.transduction_[KINDS == 0] == 0) > 0.8
    assert model.unusualness_[KINDS > 0].min() > model.unusualness_[KINDS == 0].max()


def test_three_labels_a_class_teach_where_to_look(folder):
    assert np.mean(fitted(folder, {0: 3, 1: 3, 2: 3}, 0).transduction_ == KINDS) > 0.95


@pytest.mark.parametrize("counts", [{1: 3, 2: 3}, {1: 3}])
def test_a_frame_in_which_nothing_has_changed_gets_no_species(folder, counts):
    found = fitted(folder, counts).transduction_
    assert np.mean(found[KINDS == 0] >= 0) < 0.1
    assert np.mean(found[KINDS == 1] == 1) > 0.8


def test_a_search_finds_the_things_first(folder):
    assert (KINDS[fitted(folder, {1: 2}).suggest_group(14, find=1)[1]] == 1).all()


@pytest.mark.parametrize("open_set", [True, False])
def test_nothing_that_the_examples_lack_is_surely_plain(folder, open_set):
    blank = bytes(Details.of(unit(np.tile(vector(7), (1, GRID**2, 1))), N_KINDS).packed())
    odd = records(folder[0], [blank, packed(0, 500, scene=1), packed(9, 501), packed(0, 502)])
    model = fitted(folder, {0: 12, 1: 3}, 0, open_set)
    plain = model.frozen().judge(rows(4), odd).beliefs[:, 0]
    assert plain[:3].max() < 0.7 < plain[3]


def test_a_rate_sets_an_unknown_thing_apart_beside_other_classes(folder):
    for rate, expected in ((None, 0), (0.1, -1)):
        found = fitted(folder, {0: 20, 1: 3}, 0, false_alarms=rate).transduction_
        assert np.mean(found[KINDS == 2] == expected) > 0.8


def test_the_score_is_that_of_brute_force(folder):
    examples, new = folder[1][:5], folder[1][8:9]

    def by_patch(record):
        return Details.unpacked(b"\x28" + record["kinds"].tobytes()).kinds[record["places"]]

    squares = np.array([((by_patch(new[0])[:, None] - by_patch(e)) ** 2).sum(2) for e in examples])
    anywhere, in_place = squares.min(axis=2), squares.diagonal(axis1=1, axis2=2)
    changes = np.sort(anywhere, 0)[:3].mean(0) + np.sort(in_place, 0)[:3].mean(0) / 2
    found = PlainExamples(examples, np.arange(5)).gaps(new).scores
    assert found == pytest.approx([np.log(np.sort(changes)[-4:].mean())], abs=1e-4)


def test_the_worst_patches_are_those_of_brute_force():
    rng = np.random.default_rng(0)
    values, sizes = rng.normal(size=(50, 12)), rng.integers(0, 4, (50, 12))
    expected = [np.sort(np.repeat(*row))[-3:].mean() for row in zip(values, sizes, strict=True)]
    assert of_worst_patches(values, sizes) == pytest.approx(expected)


def test_examples_of_no_named_class_teach_too(folder):
    model = fitted(folder, {0: 3, 1: 3}, 0)
    labels = np.where(model._supervision.known, KINDS, -1)
    model.refit(labels, others=np.flatnonzero(KINDS == 2)[:3])
    assert np.mean(model.transduction_ == np.where(KINDS == 2, -1, KINDS)) > 0.95
