"""The hidden names under which files are written, and clearing up after a run that was killed."""

import os
import re
import shutil
import socket
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_MACHINE = f"{zlib.crc32(socket.gethostname().encode()):08x}"
_NAME = re.compile(r"\.partial-(?:([0-9a-f]{8})-(\d{1,10})-)?[0-9a-f]{32}(\.[^.]*)?")
_LONGEST_WRITE = 24 * 3600


def partial_beside(path: Path) -> Path:
    """A new name that says which process is writing."""
    _sweep_once(path.parent)
    return path.with_name(f".partial-{_MACHINE}-{os.getpid()}-{uuid.uuid4().hex}{path.suffix}")


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    (folder := partial_beside(parent / "folder")).mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(folder: Path) -> None:
    """Remove the partial files that nobody is writing any more."""
    with suppress(OSError):
        for found in filter(None, map(_NAME.fullmatch, os.listdir(folder))):
            path = folder / found[0]
            with suppress(OSError):  # Another run may be sweeping too.
                if not _is_abandoned(path, found[1], found[2]):
                    continue
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink()


_sweep_once = cache(sweep)


def _is_abandoned(path: Path, machine: str | None, process: str | None) -> bool:
    import psutil  # Most runs find nothing to ask about.

    if not process or time.time() - path.lstat().st_ctime > _LONGEST_WRITE:
        return True
    return machine == _MACHINE and not psutil.pid_exists(int(process))
