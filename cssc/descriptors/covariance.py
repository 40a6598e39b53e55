"""Region covariance (Tuzel, Porikli and Meer 2007), in the log-Euclidean embedding."""

import cv2
import numpy as np

from cssc.descriptors.inputs import Floats, Picture

_RIDGE = 1e-5


def describe(picture: Picture) -> Floats:
    """The whole picture and its central half, on every second pixel: 110 values."""
    channels = _channels(picture)
    height, width = channels.shape[1:]
    centre = channels[:, height // 4 : height - height // 4, width // 4 : width - width // 4]
    return np.concatenate([log_covariance(channels), log_covariance(centre)])


def _channels(picture: Picture) -> Floats:
    """Position, colour, and the magnitudes of first and second derivatives."""
    dx, dy = picture.gradient
    dxx = cv2.Sobel(picture.smooth, cv2.CV_32F, 2, 0, ksize=1)
    dyy = cv2.Sobel(picture.smooth, cv2.CV_32F, 0, 2, ksize=1)
    derivatives = [np.abs(d[::2, ::2]) for d in (dx, dy, dxx, dyy, picture.polar[0])]
    colours = picture.rgb[::2, ::2].transpose(2, 0, 1) / np.float32(255)
    axes = (np.linspace(0, 1, n, dtype=np.float32) for n in colours.shape[1:])
    return np.stack([*np.meshgrid(*axes, indexing="ij"), *colours, *derivatives])


def log_covariance(channels: Floats) -> Floats:
    """The matrix logarithm's upper triangle, weighted so that its length is the Frobenius norm."""
    samples = channels.reshape(len(channels), -1)
    samples = samples - samples.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh((samples @ samples.T).astype(float) / samples.shape[1])
    logarithm = (vectors * np.log(np.maximum(values, 0) + _RIDGE)) @ vectors.T
    rows, columns = np.triu_indices(len(channels))
    return np.asarray(logarithm[rows, columns] * np.where(rows == columns, 1, 2**0.5), np.float32)
