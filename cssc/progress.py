"""Progress as plain lines, which stay readable in a log and when jobs run side by side."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("cssc")
_SECONDS_BETWEEN_LINES = 15


def track(items: Sequence[T], what: str) -> Iterator[T]:
    start = last = time.monotonic()
    for done, item in enumerate(items):
        if (now := time.monotonic()) - last > _SECONDS_BETWEEN_LINES:
            last, left = now, (now - start) * (len(items) - done) / max(done, 1)
            log.info("%s: %d of %d, about %.0f s left", what, done, len(items), left)
        yield item
