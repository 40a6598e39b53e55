"""Made-up patches: a scene has a vector for each band of rows, and a thing replaces a few."""

import numpy as np

from cssc.scenes.details import GRID, N_KINDS, WIDTH, Details


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def vector(*seed):
    return np.random.default_rng(seed).normal(size=WIDTH)


def patches(scene, seed, things=()):
    """A thing is a seed, a row and a column, and covers two patches by two."""
    grid = np.array([[vector(scene, row // 2)] * GRID for row in range(GRID)])
    for thing, row, column in things:
        grid[row : row + 2, column : column + 2] = vector(99, thing)
    grid += 0.3 * np.random.default_rng([scene, seed, 1]).standard_normal(grid.shape, np.float32)
    return unit(grid.reshape(1, -1, WIDTH))


def frame(*arguments):
    return Details.unpacked(bytes(Details.of(patches(*arguments), N_KINDS).packed()))
