"""watched.jsonl: a line for each file that `cssc apply --watch` has judged, in that order."""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

WATCHED_FILE = "watched.jsonl"


class Watched:
    """It is only appended to, and is what a restart goes on from."""

    def __init__(self, results: Path) -> None:
        self._path = results / WATCHED_FILE
        self.signatures: dict[str, str] = {}
        self.keys: dict[str, str] = {}
        """Both by path, of the last version that was judged."""
        if self._path.exists():
            with self._path.open("rb") as file:
                for line in file:
                    with suppress(
                        ValueError, TypeError, KeyError
                    ):  # A torn line was never printed.
                        self._note(json.loads(line))

    def add(self, entry: dict[str, Any]) -> None:
        """It is saved and then printed. If nobody reads the output any more, it is not kept."""
        line = json.dumps(entry, allow_nan=False) + "\n"
        with _uninterrupted(), self._path.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 1, 0))
            is_torn = file.read(1) not in (b"", b"\n")
            try:
                file.write(b"\n" * is_torn + line.encode())
                sys.stdout.write(line)
                sys.stdout.flush()
            except OSError:
                file.truncate(size)
                raise
            os.fsync(file.fileno())
        self._note(entry)

    def _note(self, entry: dict[str, Any]) -> None:
        path = entry["path"]
        self.signatures[path], self.keys[path] = entry["signature"], entry["key"]


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A request to stop takes effect afterwards."""
    received: list[int] = []
    stops = signal.SIGINT, signal.SIGTERM
    earlier = [signal.signal(stop, lambda number, _: received.append(number)) for stop in stops]
    try:
        yield
    finally:
        for stop, handler in zip(stops, earlier, strict=True):
            signal.signal(stop, handler)
    for number in received:
        signal.raise_signal(number)
