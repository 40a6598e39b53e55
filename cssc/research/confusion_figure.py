"""A confusion matrix as a picture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cssc.measures.tallies import Confusion
from cssc.research.style import drawing

_MOST_SHOWN, _LONGEST_NAME, _INCHES_A_CELL = 40, 28, 0.36


def draw_confusion(
    files: Sequence[Path], confusion: Confusion, classes: Sequence[str], title: str
) -> None:
    """A cell's shade is its share of the row. Of very many classes, the most confused are shown."""
    rows, columns = confusion.names(classes)
    counts = np.array([row[1:] for row in confusion.rows(rows, columns)], int)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    mistakes = counts * np.not_equal.outer(np.array(rows, object), np.array(columns, object))
    worth = dict(zip(rows, mistakes.sum(axis=1).tolist(), strict=True))
    for name, count in zip(columns, mistakes.sum(axis=0).tolist(), strict=True):
        worth[name] = worth.get(name, 0) + count
    shown = set(sorted(worth, key=lambda name: -worth[name])[:_MOST_SHOWN])
    down, across = (
        [n for n, name in enumerate(names) if name in shown] for names in (rows, columns)
    )
    cut = f"\nThe {len(shown)} most confused of {len(worth)} classes" * (len(shown) < len(worth))
    size = max(2.6 + _INCHES_A_CELL * len(across), 5), max(2.2 + _INCHES_A_CELL * len(down), 4)
    with drawing(files, size) as canvas:
        axes, part = canvas.subplots(), np.ix_(down, across)
        axes.imshow(shares[part], cmap="Blues", vmin=0, vmax=1)
        for (y, x), count in np.ndenumerate(counts[part]):
            colour = "white" if shares[down[y], across[x]] > 0.55 else "black"
            axes.text(x, y, str(count or ""), ha="center", va="center", color=colour, size=8)
        names = [_short(columns[number]) for number in across]
        axes.set_xticks(range(len(across)), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(down)), [_short(rows[number]) for number in down])
        axes.set(xlabel="Predicted", ylabel="True")
        axes.grid(False)
        canvas.suptitle(title + cut, size=10)


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
