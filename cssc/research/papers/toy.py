"""The two synthetic data sets of Gong et al.'s Fig. 1, rebuilt from its description."""

from dataclasses import dataclass

import numpy as np
from sklearn.datasets import make_moons

from cssc.solvers.paper import CSSC
from cssc.support.arrays import UNLABELLED, Array, Indices


@dataclass(frozen=True)
class Toy:
    title: str
    points: Array
    classes: Indices
    anchors: Array
    """Each class's one label goes to its point nearest to its row here."""
    n_neighbors: int

    @property
    def labels(self) -> Indices:
        labels = np.full(len(self.points), UNLABELLED)
        for number, anchor in enumerate(self.anchors):
            distances = np.linalg.norm(self.points - anchor, axis=1)
            labels[np.where(self.classes == number, distances, np.inf).argmin()] = number
        return labels

    def solve(self, balanced: bool) -> CSSC:
        return CSSC(self.n_neighbors, sigma=2, balanced=balanced).fit(self.points, self.labels)


def ring_and_triangle(seed: int) -> Toy:
    """A ring of radius 2 around a triangle whose corners nearly touch it."""
    rng = np.random.default_rng(seed)
    ring = 2 * np.exp(2j * np.pi * np.arange(240) / 240)
    corners = 1.7j * np.exp(2j * np.pi * np.arange(4) / 3)
    triangle = np.interp(np.linspace(0, 3, 180, endpoint=False), np.arange(4), corners)
    outline = np.concatenate([triangle, ring])
    points = np.column_stack([outline.real, outline.imag]) + rng.normal(0, 0.04, (len(outline), 2))
    return Toy(
        "Ring&Triangular",
        points,
        np.repeat([0, 1], [180, 240]),
        np.array([[0, -0.85], [0, -2]]),
        10,
    )


def double_moon(seed: int) -> Toy:
    """640 points with noise 0.15. The paper gives no radius; 2 matches the ring's."""
    points, classes = make_moons(640, noise=0.075, random_state=seed)
    return Toy("DoubleMoon", 2 * points, classes, np.array([[0, 2], [2, -1]]), 5)
