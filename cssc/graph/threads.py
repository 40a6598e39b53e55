"""How many threads our own loops may use."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController

SMALL = 10_000
_libraries = cache(ThreadpoolController)  # Looking for them takes milliseconds.


def usable_threads() -> int:
    """As many as the numerical libraries have, from the environment or from threadpoolctl."""
    limits = [library["num_threads"] for library in _libraries().info()]
    return max(limits, default=joblib.cpu_count())


def threads_for(n_rows: int) -> AbstractContextManager[object]:
    """One for small data: on a busy machine, threads wait for each other longer than they work."""
    return _libraries().limit(limits=1) if n_rows <= SMALL else nullcontext()
