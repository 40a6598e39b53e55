"""Memory management, set for the two kinds of process in a run."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """For a process that holds a tuple a file. Not for decoding, whose cycles hold whole frames."""
    gc.freeze()
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)  # Or the exit would go through every object once more.


def reuse_freed_memory() -> None:
    """For a process that makes and drops the same large arrays for item after item.

    glibc hands blocks back to the system, to be faulted in again, unless it has freed a larger one.
    """
    bytes(30 * 2**20)
