"""The look that all figures share."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from cssc.research.experiments.methods import title_of
from cssc.research.fonts import use_system_fonts
from cssc.support.delivery import deliver

BLUE, RED = "#0072B2", "#D55E00"
_SETTINGS: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # A class may be called "$5".
}


# Colour, marker and dashes all differ, so the curves survive greyscale and colour blindness.
_LOOKS = {
    "belief": (BLUE, "o", "-"),
    "cssc": (RED, "s", "-"),
    "hf": ("#999933", "v", "--"),
    "lgc": ("#44AA99", "^", "--"),
    "lnp": ("#AA4499", "<", "--"),
    "laprls": ("#332288", "D", "-."),
    "lapsvm": ("#56B4E9", "d", "-."),
    "s4vm_rbf": ("#117733", "P", ":"),
    "s4vm_linear": ("#882255", "X", ":"),
    "mixed_rls": ("#117733", "D", "--"),
    "mixed_svm": ("#882255", "^", "-."),
    "poisson": ("#E69F00", ">", "--"),
    "e2cp": ("#CC79A7", "p", "-."),
    "logistic": ("#555555", "x", ":"),
    "thumbnail": ("#000000", "+", ":"),
}
_SPARE = (
    ("#000000", "*", "-"),
    ("#8C510A", "h", "-"),
    ("#7570B3", "8", "-"),
    ("#66A61E", "H", "-"),
)


def line_styles(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Arguments for `plot`, by method. Ours are drawn heavier, and on top."""
    spare, styles = cycle(_SPARE), {}
    for name in methods:
        colour, marker, dashes = _LOOKS.get(name) or next(spare)
        weight = (
            {"lw": 2.0, "ms": 5, "zorder": 4}
            if name in ("belief", "cssc")
            else {"lw": 1.0, "ms": 3.5}
        )
        styles[name] = {
            "color": colour,
            "marker": marker,
            "ls": dashes,
            "label": title_of(name),
            **weight,
        }
    return styles


@contextmanager
def drawing(files: Sequence[Path], size: Sequence[float]) -> Iterator[Figure]:
    """A figure in our look, which is then saved as each of the files: a PNG and a PDF."""
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=(size[0], size[1]))
        yield figure
        if use_system_fonts(figure):  # Not all of them can be embedded as TrueType.
            matplotlib.rcParams["pdf.fonttype"] = 3
        for path in files:
            content, kind = io.BytesIO(), path.suffix[1:]
            metadata = {"CreationDate": None} if kind == "pdf" else {}
            figure.savefig(content, format=kind, dpi=200, metadata=metadata)
            deliver(path, content.getvalue())
