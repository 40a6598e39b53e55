"""Diffusion over a normalised graph: products with (I - αM)^-1."""

from collections.abc import Callable

import numpy as np

from cssc.graph.weights import reciprocal
from cssc.support.arrays import Array, Sparse


def conjugate_gradients(
    apply: Callable[[Array], Array], targets: Array, tolerance: float, max_steps: int = 1000
) -> Array:
    """Solve A x = targets for all columns at once, given `apply(x) = A x`, A positive definite.

    SciPy's solver takes one column, which would read the graph once for each class.
    """
    solution = np.zeros_like(targets)
    residual, direction = targets.copy(), targets.copy()
    error = _column_dots(residual, residual)
    goal = tolerance**2 * error
    for _ in range(max_steps):
        if (error <= goal).all():
            break
        image = apply(direction)
        step = error * reciprocal(_column_dots(direction, image))
        solution += step * direction
        residual -= step * image
        previous, error = error, _column_dots(residual, residual)
        direction *= error * reciprocal(previous)
        direction += residual
    return solution


def diffuse(graph: Sparse, sources: Array, alpha: float, tolerance: float = 1e-8) -> Array:
    """(I - αM)^-1 sources, for a symmetric M with eigenvalues in [-1, 1]."""
    return conjugate_gradients(lambda x: x - alpha * (graph @ x), sources, tolerance)


def _column_dots(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", a, b))
