"""One run at a time in a folder. The system frees the lock of a run that is killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from cssc.progress import log


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    lock = lock_folder(folder)
    try:
        yield
    finally:
        lock.release()


def lock_folder(folder: Path) -> BaseFileLock:
    """Waits for any other run, whose files would mix with this one's."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "run.lock")
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.warning("another run is using %s; waiting for it to end", folder.resolve().parent)
            lock.acquire()
    except (NotImplementedError, OSError) as error:  # Some cluster file systems have no locks.
        if isinstance(error, PermissionError):
            raise
        log.warning("%s cannot be locked, so start only one run at a time there", folder)
    return lock
