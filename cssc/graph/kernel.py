"""Kernel principal components, approximated from landmark rows (Nyström)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from cssc.graph.weights import reciprocal
from cssc.support.arrays import Array, Matrix

_BLOCK = 2048


@dataclass(frozen=True)
class KernelMap:
    landmarks: Matrix
    gamma: float
    kernel_means: Array
    projection: Array
    intercept: float

    @classmethod
    def fit(
        cls, X: Matrix, n_landmarks: int, rank: int, width: float, intercept: float
    ) -> "KernelMap":
        """The RBF kernel's width is in mean squared distances."""
        landmarks = X[np.sort(np.random.default_rng(0).permutation(X.shape[0])[:n_landmarks])]
        distances = squared_distances(landmarks.astype(float), landmarks.astype(float))
        gamma = 1 / (width * (float(distances.mean()) or 1.0))
        kernel = np.exp(-gamma * distances)
        means = kernel.mean(axis=0)
        values, vectors = eigh(kernel - means - means[:, None] + means.mean(), driver="evd")
        # Weaker components would be rounding noise in float32.
        keep = np.flatnonzero(values > max(1e-6 * values[-1], 1e-9))[-rank:]
        projection = vectors[:, keep] / np.sqrt(values[keep])
        return cls(
            landmarks, gamma, means.astype(np.float32), projection.astype(np.float32), intercept
        )

    def apply(self, X: Matrix) -> Array:
        """The components of each row, scaled to unit length, and a constant for the intercept."""
        mapped = np.full((X.shape[0], self.projection.shape[1] + 1), self.intercept, np.float32)
        for start in range(0, X.shape[0], _BLOCK):
            kernel = squared_distances(X[start : start + _BLOCK], self.landmarks)
            kernel *= -self.gamma
            np.exp(kernel, out=kernel)
            kernel -= self.kernel_means
            components = kernel @ self.projection
            lengths = np.sqrt(np.vecdot(components, components))[:, None]
            np.multiply(components, reciprocal(lengths), out=mapped[start : start + _BLOCK, :-1])
        return mapped


def squared_distances(rows: Matrix, others: Matrix) -> Array:
    """In the rows' own precision: scikit-learn's version is slower for working in float64."""
    distances = np.asarray(
        safe_sparse_dot(rows, -2 * others.T.astype(rows.dtype), dense_output=True)
    )
    distances += row_norms(rows, squared=True)[:, None]
    distances += row_norms(others, squared=True)
    return np.maximum(distances, 0, out=distances)
