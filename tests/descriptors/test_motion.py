import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates, maximum_filter
from skimage import data

from benchmarks.laptev import agreement
from cssc.descriptors import flow, harris3d, mosift, stip, thumbnail
from cssc.descriptors.inputs import Motion


def moving_square(positions):
    frames = np.zeros((len(positions), 96, 128), np.uint8)
    for frame, x in zip(frames, positions, strict=True):
        frame[40:56, x : x + 16] = 255
    return frames


def drifting(dy, dx, n_frames=12):
    return Motion(
        np.stack(
            [np.roll(data.gravel()[:96, :96], (dy * t, dx * t), (0, 1)) for t in range(n_frames)]
        )
    )


def finest_points(frames):
    return harris3d.detect(frames)[0].points


def test_harris3d_fires_where_motion_reverses_and_not_on_steady_motion():
    points = finest_points(moving_square(80 - 2 * np.abs(np.arange(41) - 20)))
    middle = points[(points[:, 0] > 8) & (points[:, 0] < 32)]
    assert len(middle)
    assert (np.abs(middle[:, :3] - [20, 48, 88]) <= [2, 12, 12]).all()
    steady = finest_points(moving_square(np.arange(10, 92, 2)))
    assert not np.any((steady[:, 0] > 8) & (steady[:, 0] < 32))


@pytest.mark.parametrize("video", ["walk-simple", "walk-complex"])
def test_harris3d_finds_laptevs_points(video, shared):
    theirs, ours, found = agreement(shared / "fixtures/stip", video)
    assert found >= 0.5
    assert ours <= 2 * theirs


def test_hof_follows_the_direction_of_motion():
    there_and_back = drifting(2, 0).frames
    local = stip.describe(Motion(np.concatenate([there_and_back, there_and_back[::-1]])))
    assert local.shape[1] == 162
    before, after = (local[:, 72:] ** 2).reshape(-1, 2, 9, 5).sum(axis=(0, 2))
    assert (before.argmax(), after.argmax()) == (1, 3)  # Down, then up.


@pytest.mark.parametrize(("dy", "dx", "direction"), [(0, 2, 0), (2, 0, 2), (0, -2, 4)])
def test_mosift_follows_the_direction_of_motion(dy, dx, direction):
    local = mosift.describe(drifting(dy, dx))
    assert len(local) > 20
    assert local[:, 128:].reshape(-1, 8).sum(axis=0).argmax() == direction


@pytest.mark.parametrize("shape", [(1, 60, 80), (2, 2, 2), (12, 96, 96), (5, 8, 180)])
def test_still_clips_have_no_points(shape):
    still = Motion(np.broadcast_to(data.gravel()[: shape[1], : shape[2]], shape))
    assert stip.describe(still).shape == (0, 162)
    assert mosift.describe(still).shape == (0, 256)
    assert not flow.describe(still).any()


def test_a_cameras_noise_is_still_and_a_small_faint_thing_is_not():
    noise = np.random.default_rng(0).normal(0, 1.5, (50, 96, 128))
    assert Motion((100 + noise).astype(np.uint8)).is_still
    faint = moving_square(range(10, 60))[:, :44] // 12
    assert not Motion(100 + faint).is_still


def test_flow_tells_shaking_from_gliding_and_ignores_a_pan():
    scene, patch = data.gravel()[:96, :128], data.camera()[100:164:2, 200:264:2]

    def described(positions):
        frames = np.tile(scene, (len(positions), 1, 1))
        for frame, x in zip(frames, positions, strict=True):
            frame[30:62, x : x + 32] = patch
        return flow.describe(Motion(frames))

    gliding, shaking = described(range(10, 70, 2)), described([40, 42, 44, 42] * 8)
    assert shaking[1] > 0.8 > 0.4 > gliding[1]
    assert flow.describe(drifting(0, 2))[-2] < gliding[-2]


def test_repeated_frames_give_the_mean_speed():
    doubled = Motion(drifting(0, 4).frames.repeat(2, axis=0))
    assert [np.median(doubled.flow(t)[..., 0]) for t in (4, 5)] == pytest.approx([2, 2], abs=0.2)


@pytest.mark.parametrize("length", [41, 64, 180])
def test_harris3d_multiplies_no_subnormal_floats(length):
    axis = harris3d._axis(length, 4, 2)
    for weights in axis.smooth, axis.differentiate, axis.integrate, axis.interpolate:
        assert np.abs(weights[weights != 0]).min() ** 4 > np.finfo(np.float32).tiny
    assert axis.smooth.sum(axis=1) == pytest.approx(1, abs=1e-6)


def test_gradients_of_halved_frames_are_those_of_whole_ones():
    frame = data.camera()[100:243, 150:330]
    level = harris3d.detect(np.stack([frame] * 3))[0]
    places = np.meshgrid(*level.grid, indexing="ij")
    for ours, order in zip(level.gradient, ((0, 1), (1, 0)), strict=True):
        exact = map_coordinates(2 * gaussian_filter(frame / 255, 2, order), places)[2:-2, 2:-2]
        assert np.linalg.norm(ours[1, 2:-2, 2:-2] - exact) < 0.03 * np.linalg.norm(exact)


def test_cell_histograms_count_each_frame_that_a_picture_stands_for():
    bins = np.random.default_rng(0).integers(5, size=(3, 8, 9))
    frames = np.array([0, 0, 1, 1, 1, 2])
    edges = [np.array([cuts]) for cuts in ([1, 3, 6], [0, 2, 2, 7], [1, 4, 6, 9])]
    (found,) = stip._cell_histograms(bins, 5, frames, edges)
    for cell in np.ndindex(stip.CELLS):
        box = tuple(slice(*axis[0, n : n + 2]) for axis, n in zip(edges, cell, strict=True))
        assert found[cell].tolist() == np.bincount(bins[frames][box].ravel(), minlength=5).tolist()


def test_maxima_are_those_of_a_maximum_filter():
    response = np.random.default_rng(0).normal(size=(9, 10, 11))
    expected = (response == maximum_filter(response, 3)) & (response > 0)
    assert (
        harris3d._maxima(response).tolist()
        == (np.argwhere(expected[1:-1, 1:-1, 1:-1]) + 1).tolist()
    )


def test_the_thumbnail_is_blind_to_the_order_of_frames():
    motion = drifting(0, 2)
    np.testing.assert_allclose(
        thumbnail.describe(motion), thumbnail.describe(Motion(motion.frames[::-1]))
    )
