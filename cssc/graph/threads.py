"""How many threads our own loops may use."""

from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

import joblib
import scipy.linalg
from threadpoolctl import ThreadpoolController

SMALL = 10_000
_libraries = cache(ThreadpoolController)  # Looking for them takes milliseconds.


def usable_threads() -> int:
    """As many as the numerical libraries have, from the environment or from threadpoolctl."""
    limits = [library["num_threads"] for library in _libraries().info()]
    return max(limits, default=joblib.cpu_count())


def threads_for(n_rows: int) -> AbstractContextManager[object]:
    """One for small data: on a busy machine, threads wait for each other longer than they work.

    SciPy always gets one. It has a pool of its own, which would fight NumPy's for the cores.
    """
    if n_rows <= SMALL:
        return _libraries().limit(limits=1)
    files = [library["filepath"] for library in _libraries().info()]
    of_scipy = [
        file for file in files if file.startswith(str(Path(scipy.__file__).resolve().parent))
    ]
    return _libraries().select(filepath=of_scipy).limit(limits=1)
