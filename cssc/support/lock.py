"""One writer at a time. The system frees the lock of a process that is killed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from cssc.support.errors import GoneError, UserError
from cssc.support.progress import log


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    lock = lock_folder(folder)
    try:
        yield
    finally:
        lock.release()


def lock_folder(folder: Path) -> BaseFileLock:
    """Waits for any other run, whose files would mix with this one's."""
    lock = _lock_at(folder / "run.lock")
    if not _acquire(lock, blocking=False):
        log.warning("another run is using %s; waiting for it to end", folder.resolve().parent)
        _acquire(lock, blocking=True)
    return lock


@contextmanager
def only_holder(path: Path, refusal: str) -> Iterator[None]:
    lock = _lock_at(path)
    if not _acquire(lock, blocking=False):
        raise UserError(refusal)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def editing(file: Path) -> Iterator[None]:
    """While a file in a user's folder is added to. It leaves nothing there."""
    lock = _lock_at(file.with_name(f".{file.name}.lock"))
    _acquire(lock, blocking=True)
    try:
        yield
    finally:
        with suppress(OSError):  # Before the release, so that whoever waits starts on a new file.
            Path(lock.lock_file).unlink()
        lock.release()


def _lock_at(path: Path) -> BaseFileLock:
    if not path.parent.is_dir():  # FileLock would make it.
        raise GoneError(path.parent)
    # A soft lock outlives a killed job, and only its own node can tell that it is stale.
    return FileLock(path, fallback_to_soft=False)


def _acquire(lock: BaseFileLock, blocking: bool) -> bool:
    """Whether the work may go on."""
    try:
        lock.acquire(blocking=blocking, poll_interval=0.01)
    except Timeout:
        return False
    except (NotImplementedError, OSError) as error:  # Some cluster file systems have no locks.
        if isinstance(error, PermissionError):
            raise
        folder = Path(lock.lock_file).parent
        log.warning("%s cannot be locked, so start only one run at a time there", folder)
    return True
