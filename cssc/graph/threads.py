"""How many threads our own loops may use."""

from functools import cache

import joblib
from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)  # Looking for them takes milliseconds.


def usable_threads() -> int:
    """As many as the numerical libraries have, from the environment or from threadpoolctl."""
    limits = [library["num_threads"] for library in _libraries().info()]
    return max(limits, default=joblib.cpu_count())
