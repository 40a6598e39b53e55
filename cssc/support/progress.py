"""Progress as plain lines, which stay readable in a log and when jobs run side by side."""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("cssc")
_SECONDS_BETWEEN_LINES = 15


def show_messages() -> None:
    """For programs. A caller of the library decides for itself where the log `cssc` goes."""
    if not log.handlers:
        handler = logging.StreamHandler(sys.stderr)
        handler.setFormatter(logging.Formatter("cssc: %(message)s"))
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        log.propagate = False


def track(items: Sequence[T], what: str) -> Iterator[T]:
    start = last = time.monotonic()
    for done, item in enumerate(items):
        if (now := time.monotonic()) - last > _SECONDS_BETWEEN_LINES:
            left = (now - start) * (len(items) - done) / max(done, 1)
            # The first stretch may be mostly starting up.
            estimate = f", about {left:.0f} s left" if last > start else ""
            log.info("%s: %d of %d%s", what, done, len(items), estimate)
            last = now
        yield item
