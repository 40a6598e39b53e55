"""Region covariance (Tuzel, Porikli and Meer 2007), in the log-Euclidean embedding."""

from functools import cache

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
    height, width = dx[::2, ::2].shape
    channels = np.empty((10, height, width), np.float32)
    channels[0] = np.arange(height)[:, None] / (height - 1)
    channels[1] = np.arange(width) / (width - 1)
    fields = *cv2.split(picture.rgb), dx, dy, dxx, dyy, picture.polar[0]
    for channel, field in enumerate(fields, 2):
        channels[channel] = field[::2, ::2]
    channels[2:5] /= 255
    np.abs(channels[5:], out=channels[5:])
    return channels


def log_covariance(channels: Floats) -> Floats:
    """The matrix logarithm's upper triangle, weighted so that its length is the Frobenius norm."""
    samples = channels.reshape(len(channels), -1)
    samples = samples - samples.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh((samples @ samples.T).astype(float) / samples.shape[1])
    logarithm = (vectors * np.log(np.maximum(values, 0) + _RIDGE)) @ vectors.T
    weights = _triangle_weights(len(channels))
    return np.asarray((logarithm * weights)[weights > 0], np.float32)


@cache
def _triangle_weights(size: int) -> Floats:
    return np.eye(size) + np.triu(np.full((size, size), 2**0.5), 1)
