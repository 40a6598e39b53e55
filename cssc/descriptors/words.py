"""The bag of visual words."""

import numpy as np

from cssc.descriptors.inputs import Floats

_ROUNDS = 12


def fit_vocabulary(samples: Floats, n_words: int) -> Floats:
    """k-means centres, shape (n_words, width). Too few samples become words themselves."""
    import faiss  # Only the one job that fits needs it.

    if len(samples) <= n_words:
        return np.pad(samples, [(0, n_words - len(samples)), (0, 0)])
    kmeans = faiss.Kmeans(samples.shape[1], n_words, niter=_ROUNDS, min_points_per_centroid=1)
    kmeans.train(samples)
    return np.asarray(kmeans.centroids)


def count_words(local: Floats, vocabulary: Floats) -> Floats:
    """How many of the local descriptors are nearest to each word."""
    closeness = local @ vocabulary.T
    closeness -= 0.5 * np.einsum("ij,ij->i", vocabulary, vocabulary)
    return np.bincount(closeness.argmax(axis=1), minlength=len(vocabulary)).astype(np.float32)
