"""Gong et al.'s Fig. 1: the signed graph and the result, with γ = 1 and with the balanced γ."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy import sparse

from cssc.research.papers.toy import Toy, double_moon, ring_and_triangle
from cssc.research.style import BLUE, RED
from cssc.support.arrays import Indices, Sparse

_COLOURS = np.array([BLUE, RED, "#b5b5b5"])


def draw_toys(figure: Figure, seed: int) -> list[tuple[str, str, int, float]]:
    """Returns each panel's data set, γ, number of cannot-links and accuracy."""
    rows = []
    grid = figure.subplots(2, 5, height_ratios=(5, 3))
    for toy, panels in zip((ring_and_triangle(seed), double_moon(seed)), grid, strict=True):
        _points(panels[0], toy, toy.labels, f"{toy.title}\none label a class")
        for balanced, graph_panel, result_panel in (
            (False, panels[1], panels[3]),
            (True, panels[2], panels[4]),
        ):
            model, name = toy.solve(balanced), "balanced γ" if balanced else "γ = 1"
            n_cannot = _edges(graph_panel, toy, model.signed_graph_)
            graph_panel.set_title(f"Signed graph, {name}\n{n_cannot} cannot-links")
            accuracy = np.mean((model.transduction_ == toy.classes)[toy.labels < 0])
            _points(
                result_panel,
                toy,
                model.transduction_,
                f"Predictions, {name}\naccuracy {accuracy:.3f}",
            )
            rows.append((toy.title, "balanced" if balanced else "1", n_cannot, round(accuracy, 6)))
    for axes in grid.flat:
        axes.set_aspect("equal")
        axes.set_axis_off()
    figure.legend(*grid[0, 2].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return rows


def _points(axes: Axes, toy: Toy, classes: Indices, title: str) -> None:
    given = toy.labels >= 0
    x, y = toy.points.T
    axes.scatter(x, y, s=5, c=_COLOURS[classes], linewidths=0)
    axes.scatter(
        x[given], y[given], s=110, c=_COLOURS[toy.labels[given]], marker="*", edgecolors="black"
    )
    axes.set_title(title)


def _edges(axes: Axes, toy: Toy, graph: Sparse) -> int:
    edges = sparse.triu(graph, k=1).tocoo()
    segments = toy.points[np.column_stack([edges.row, edges.col])]
    for sign, colour, label in ((-1, "#009E73", "cannot-link"), (1, "#CC3311", "must-link")):
        axes.add_collection(
            LineCollection(
                list(segments[edges.data * sign > 0]), colors=colour, lw=0.15, rasterized=True
            )
        )
        axes.plot([], [], color=colour, label=label)
    axes.autoscale()
    return int(np.sum(edges.data < 0))
