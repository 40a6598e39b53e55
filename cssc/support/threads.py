"""Work in threads, with its results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 6
"""More would only wait for the interpreter, or for the disk."""


def batched(entries: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(entries)
    while batch := [*islice(rest, size)]:
        yield batch


def in_order(
    threads: Executor, function: Callable[[T], R], entries: Iterable[T], ahead: int
) -> Iterator[R]:
    """As `Executor.map`, but only so many are under way, which Ctrl-C has to wait for."""
    futures = (threads.submit(function, entry) for entry in entries)
    begun = deque(islice(futures, ahead))

    def results() -> Iterator[R]:
        while begun:
            result = begun.popleft().result()
            begun.extend(islice(futures, 1))
            yield result

    return results()


def in_threads(
    function: Callable[[T], R], entries: Iterable[T], cores: int, batch_size: int = 64
) -> Iterator[R]:
    """For a function that spends its time in a library. One call may be too short for a task."""
    count, batches = min(cores, _MOST_THREADS), batched(entries, batch_size)
    with ThreadPoolExecutor(count) as threads:
        results = in_order(threads, lambda batch: [*map(function, batch)], batches, 2 * count)
        yield from chain.from_iterable(results)
