"""Memory management, set for the processes of a run."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_garbage_rarely() -> None:
    """For a process that holds a tuple a file. Not for a shard, where a cycle may hold pixels."""
    gc.freeze()
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)  # Or the exit would go through every object once more.


def reuse_freed_memory() -> None:
    """Our loops make and drop large arrays of the same sizes, again and again.

    glibc hands blocks back to the system, to be faulted in again, unless it has freed a larger one.
    """
    bytes(30 * 2**20)


@contextmanager
def without_collecting() -> Iterator[None]:
    """While many lasting objects are made, which the collector would go through again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
