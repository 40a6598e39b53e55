"""The seconds around a window. A fall is known by the walking before it and the lying after."""

import numpy as np

from cssc.catalog.table import Catalog
from cssc.catalog.windows import neighbours
from cssc.support.arrays import Array

_SECONDS = 3


def before_and_after(values: Array, windows: Catalog) -> Array:
    """The mean values on either side of each. A recording's ends stand for what is beyond."""
    rows, goes_on = np.arange(len(values)), np.zeros(len(values), bool)
    goes_on[[later for _, later in neighbours(windows)]] = True
    starts = np.flatnonzero(~goes_on)
    stretch = np.searchsorted(starts, rows, "right") - 1
    first, last = starts[stretch], np.append(starts[1:], len(rows))[stretch] - 1
    steps = range(1, max(round(_SECONDS / (windows.window or _SECONDS)), 1) + 1)
    sides = (sum(values[(rows + way * n).clip(first, last)] for n in steps) for way in (-1, 1))
    return np.hstack([np.asarray(side) / len(steps) for side in sides])
