import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes.made_up import frame, patches, unit, vector

from cssc.scenes import panoramas
from cssc.scenes.details import GRID, N_KINDS, WIDTH, Details
from cssc.scenes.fixedness import is_fixed
from cssc.scenes.scene import Scene
from cssc.support.boxes import Box


@pytest.fixture(scope="module")
def frames():
    """Each has a clock that shows something else. Over half have one defect, in one place."""
    return {str(n): frame(0, n, [(100 + n, 0, 0), *[(1, 8, 4)] * (n >= 18)]) for n in range(40)}


@pytest.fixture(scope="module")
def scene(frames):
    return Scene.fit(frames)


def test_packing_keeps_the_cosines_and_one_odd_patch():
    seen = patches(0, 0)
    seen[0, 77] = unit(vector(5))
    exact = Details.of(seen, N_KINDS)
    kept = Details.unpacked(content := bytes(exact.packed()))
    errors = (kept.kinds @ kept.kinds.T - exact.kinds @ exact.kinds.T)[np.triu_indices(N_KINDS, 1)]
    assert (len(content) < 8000, np.abs(errors).max() < 0.2) == (True, True)
    assert np.array_equal(kept.places, exact.places)
    assert np.flatnonzero(kept.middle == kept.middle[77]).tolist() == [77]


def test_a_flat_picture_has_finite_details_and_the_whole_as_its_box():
    flat = Details.of(unit(np.ones((1, GRID**2, WIDTH))), N_KINDS)
    change = Scene.fit(dict.fromkeys("abcdef", flat)).change(flat, "a")
    assert (np.isfinite([*change.what, change.amount]).all(), change.box) == (True, Box())


def test_a_defect_that_most_frames_share_is_found_and_a_clock_is_none(scene, frames):
    changes = [scene.change(frame, key) for key, frame in frames.items()]
    assert {change.box[:4] for change in changes[18:]} == {(4 / 16, 8 / 16, 2 / 16, 2 / 16)}
    assert min(change.amount for change in changes[18:]) > 2 * max(
        change.amount for change in changes[:18]
    )


def test_a_clips_box_is_that_of_the_still_in_which_the_thing_is(scene):
    stills = [patches(0, 50), patches(0, 51), patches(0, 52, [(1, 12, 10)])]
    clip = Details.unpacked(bytes(Details.of(np.concatenate(stills), N_KINDS).packed()))
    assert scene.change(clip).box == pytest.approx((10 / 16, 12 / 16, 2 / 16, 2 / 16, 5 / 6))


def test_a_new_camera_gets_backgrounds_and_a_faulty_batch_gets_none(scene):
    faulty = {f"f{n}": frame(0, n, [(1, 2, 9)]) for n in range(8)}
    assert scene.strangers_to(faulty) == []
    new = {f"n{n}": frame(1, n, [(1, 10, 6)] * (n == 0)) for n in range(8)}
    assert scene.strangers_to(faulty | new) == list(new)
    wider = scene.widened(new)
    thing, empty = (wider.change(new[key], key) for key in ("n0", "n1"))
    assert (thing.box[:2], thing.amount > 2 * empty.amount) == ((6 / 16, 10 / 16), True)
    assert unit(thing.what) @ unit(scene.change(faulty["f0"]).what) > 0.9


def test_only_pictures_that_are_alike_in_place_are_a_fixed_scene(frames):
    same, tokens = list(frames.values())[:8], unit(np.ones((8, 4)))
    rng = np.random.default_rng(0)
    moved = [picture._replace(places=rng.permuted(picture.places, axis=1)) for picture in same]
    assert is_fixed(tokens, same)
    assert not is_fixed(tokens, moved)
    assert not is_fixed(np.eye(8), same)
    assert not is_fixed(tokens[:5], same[:5])


@pytest.mark.parametrize(
    "change", [{"axes": np.eye(3)}, {"usual_amount": np.array(np.nan)}, {"keys": np.arange(2)}]
)
def test_a_damaged_scene_is_refused(scene, change):
    assert np.array_equal(Scene.checked(scene.arrays).kinds, scene.kinds)
    with pytest.raises(ValueError):  # noqa: PT011
        Scene.checked(scene.arrays | change)


@given(*[st.integers(0, 15)] * 2, *[st.integers(1, 16)] * 2, *[st.integers(1, 300)] * 2)
def test_the_view_holds_the_box(x, y, across, down, width, height):
    box = Box(x / 16, y / 16, min(across, 16 - x) / 16, min(down, 16 - y) / 16)
    rows, columns = np.moveaxis(box.cut_from(np.dstack(np.mgrid[:height, :width])), 2, 0)
    assert Box.parse(box.text) == box
    assert columns.min() - 1 <= box.x * width <= (box.x + box.width) * width <= columns.max() + 2
    assert rows.min() - 1 <= box.y * height <= (box.y + box.height) * height <= rows.max() + 2


def test_a_panorama_is_its_odd_part_or_else_all_of_it():
    parts = panoramas.parts_of(240, 1200)
    assert (len(parts), parts[-1][:4]) == (9, pytest.approx((0, 0.8, 1, 0.2)))
    assert not panoramas.parts_of(640, 100) + panoramas.parts_of(4000, 2000)
    tokens, whole = np.eye(3)[[0] * 9], np.eye(3)[1]
    assert panoramas.subject_of(whole, tokens) == (pytest.approx([0.5**0.5] * 2 + [0]), None)
    tokens[6] = np.eye(3)[2]
    assert panoramas.subject_of(whole, tokens) == (pytest.approx([0, 0, 1]), 6)
