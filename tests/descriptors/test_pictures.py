import cv2
import numpy as np
import pytest
from scipy.linalg import logm
from scipy.spatial.distance import cdist
from skimage import data

from cssc.descriptors import covariance, lbp, phog, sift
from cssc.descriptors.inputs import Picture
from cssc.descriptors.words import count_words, fit_vocabulary


def grey(values):
    return Picture(np.dstack([values] * 3).astype(np.uint8))


def stripes(degrees):
    y, x = np.mgrid[:128, :128]
    angle = np.radians(degrees)
    return grey(128 + 100 * np.sin(0.4 * (x * np.cos(angle) + y * np.sin(angle))))


@pytest.mark.parametrize("degrees", [0, 45, 90, 135])
def test_phog_peaks_at_the_orientation_of_the_edges(degrees):
    assert phog.describe(stripes(degrees))[:20].argmax() == degrees // 9


def test_phog_knows_where_the_edges_are():
    square = np.zeros((128, 128))
    square[10:40, 80:110] = 255
    assert (phog.describe(grey(square))[20:100].reshape(4, 20).sum(axis=1) > 0).tolist() == [
        False,
        True,
        False,
        False,
    ]


def test_lbp_counts_what_a_loop_over_pixels_counts():
    pixels = np.random.default_rng(0).integers(100, size=(32, 32))
    counts = {}
    for y, x in np.ndindex(30, 30):
        ring = (
            pixels[y : y + 3, x : x + 3].ravel()[[0, 1, 2, 5, 8, 7, 6, 3]] >= pixels[y + 1, x + 1]
        )
        key = tuple(ring) if np.sum(ring != np.roll(ring, 1)) <= 2 else None
        counts[key] = counts.get(key, 0) + 1
    ours = np.rint(lbp.describe(grey(pixels))[:59] ** 2 * 900)
    assert sorted(ours[ours > 0]) == sorted(counts.values())
    np.testing.assert_array_equal(lbp.describe(grey(pixels)), lbp.describe(grey(2 * pixels + 30)))


def test_covariance_distance_is_log_euclidean_and_sees_colour():
    channels = np.random.default_rng(0).normal(size=(2, 4, 9, 9)).astype(np.float32)
    first, second = (logm(np.cov(c.reshape(4, -1), bias=True)) for c in channels)
    ours = np.linalg.norm(
        covariance.log_covariance(channels[0]) - covariance.log_covariance(channels[1])
    )
    assert ours == pytest.approx(np.linalg.norm(first - second), rel=1e-3)
    cat = data.chelsea()
    colour, shifted, colourless = map(
        covariance.describe, (Picture(cat), Picture(cat[5:, 5:]), grey(Picture(cat).grey))
    )
    assert np.linalg.norm(colour - colourless) > 5 * np.linalg.norm(colour - shifted)


def test_dense_sift_agrees_with_opencv_on_the_same_patches():
    picture = grey(data.gravel()[:64, :64])
    ours = sift.describe(picture)[-25:]
    centres = 15.5 + 8 * np.arange(5)
    keypoints = [cv2.KeyPoint(x, y, 8 / 1.5, 0) for y in centres for x in centres]
    theirs = np.sqrt(cv2.SIFT.create().compute(picture.grey, keypoints)[1]).reshape(25, 16, 8)
    theirs = theirs[..., -np.arange(8)].reshape(25, 128)  # Its angles run the other way.
    assert cdist(ours, theirs, "cosine").argmin(axis=1).tolist() == list(range(25))


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (900, 1), (100, 100)])
def test_flat_pictures_of_any_shape_have_finite_vectors(shape):
    picture = grey(np.full(shape, 77))
    assert all(np.isfinite(module.describe(picture)).all() for module in (phog, lbp, covariance))
    assert sift.describe(picture).shape == (0, 128)


def test_words_are_counted_by_the_nearest_centre():
    local = np.random.default_rng(0).normal(size=(300, 6)).astype(np.float32)
    vocabulary = fit_vocabulary(local, 7)
    assert (
        count_words(local, vocabulary).tolist()
        == np.bincount(cdist(local, vocabulary).argmin(axis=1)).tolist()
    )
    assert count_words(local[:0], fit_vocabulary(local[:0], 7)).tolist() == [0] * 7
