"""A process for work that one bad file could crash, or run out of memory."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from queue import LifoQueue
from typing import Any, Self, TypeVar

import loky

from cssc.support.errors import UserError
from cssc.support.memory import reuse_freed_memory
from cssc.support.threads import in_order

T = TypeVar("T")
R = TypeVar("R")

# Workers run side by side, a core each: threads of their own would only wait for each other.
_ENVIRONMENT = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
} | {"OPENCV_FOR_THREADS_NUM": "1", "PYTHONFAULTHANDLER": ""}
_IDLE_SECONDS = 10
"""So that a worker does not outlive a run that was killed."""


class Worker:
    """It starts on first use, and again after it has died."""

    def __init__(self, is_killed_on_error: bool = True) -> None:
        """One that has workers of its own must live to end them."""
        self._is_killed_on_error = is_killed_on_error
        self._process: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._process:
            self._process.shutdown(kill_workers=kind is not None and self._is_killed_on_error)

    def call(self, function: Callable[..., R], *arguments: Any) -> R:
        self._process = self._process or loky.ProcessPoolExecutor(
            1, timeout=_IDLE_SECONDS, initializer=reuse_freed_memory, env=_ENVIRONMENT
        )
        try:
            return self._process.submit(function, *arguments).result()
        except loky.BrokenProcessPool as error:
            self._process = None
            signal = re.search(r"SIG[A-Z]+(?=\()", str(error))
            raise ChildProcessError(signal[0] if signal else "no signal") from error

    def each(
        self, function: Callable[[list[T]], list[R]], batch: Sequence[T]
    ) -> Iterator[tuple[T, R | None, str]]:
        """Each entry with its result, or with None and the cause of its failure.

        A batch that fails is tried again an entry at a time, which finds the one to blame.
        """
        try:
            results = self.call(function, list(batch))
        except UserError:
            raise
        except Exception as error:
            self.start(function, [])
            if len(batch) == 1:
                yield batch[0], None, _cause(error)
            else:
                for entry in batch:
                    yield from self.each(function, [entry])
        else:
            yield from ((entry, result, "") for entry, result in zip(batch, results, strict=True))

    def start(self, function: Callable[..., R], *arguments: Any) -> R:
        """For a call that concerns no file, so that its failure is not blamed on every one."""
        try:
            return self.call(function, *arguments)
        except (ChildProcessError, MemoryError) as error:
            raise UserError(
                f"extraction cannot start: {_cause(error)}. Free some memory, or use fewer cores."
            ) from error


class Workers:
    """Up to so many side by side, each with a thread that waits for it."""

    def __init__(self, count: int) -> None:
        self._all, self._idle = [Worker() for _ in range(count)], LifoQueue[Worker]()
        self._threads = ThreadPoolExecutor(count)
        for worker in self._all:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._all:
            worker.__exit__(kind)

    def each(
        self, function: Callable[[list[T]], list[R]], batches: Iterable[Sequence[T]], ahead: int = 0
    ) -> Iterator[tuple[T, R | None, str]]:
        """As `Worker.each`, in order. It starts at once, and keeps so many more batches `ahead`."""

        def run(batch: Sequence[T]) -> list[tuple[T, R | None, str]]:
            worker = self._idle.get()
            try:
                return list(worker.each(function, batch))
            finally:
                self._idle.put(worker)

        ahead += 2 * len(self._all) - 1
        return chain.from_iterable(in_order(self._threads, run, batches, ahead))


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "it needs more memory than there is"
    if isinstance(error, ChildProcessError):
        return f"the decoder crashed or ran out of memory ({error})"
    return f"{type(error).__name__}: {' '.join(str(error).split())}"
