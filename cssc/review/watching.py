"""Noticing the files that are added, changed or removed while the page is open."""

import threading
import time
from collections.abc import Iterator

from cssc.catalog.feature_table import find_table
from cssc.catalog.table import ROW
from cssc.run.dataset import Dataset
from cssc.support.errors import UserError
from cssc.support.files import signature

_SHORTEST_PAUSE = 1.0
_PAUSE_A_SECOND_OF_LISTING = 20


def later_listings(dataset: Dataset, stop: threading.Event) -> Iterator[Dataset]:
    """Each once it has stayed the same for a pause, so that a copy in progress is not read."""
    shown = last = dataset.catalog.fingerprint()
    pause = _SHORTEST_PAUSE
    while not stop.wait(pause):
        start, before = time.monotonic(), last
        try:
            if _has_same_table(dataset):
                continue
            last = (fresh := dataset.listed_anew()).catalog.fingerprint()
        except (UserError, OSError):  # The reading of the answers, or Finish, names the cause.
            continue
        finally:
            pause = max(_PAUSE_A_SECOND_OF_LISTING * (time.monotonic() - start), _SHORTEST_PAUSE)
        if shown != last == before:
            shown, dataset = last, fresh
            yield dataset


def _has_same_table(dataset: Dataset) -> bool:
    """To list a table is to read it all."""
    first = dataset.catalog[0]
    table = find_table(dataset.source, has_media=False) if first.kind == ROW else None
    return bool(table and signature(table.stat()) == first.signature)
