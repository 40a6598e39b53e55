"""Recordings cut into windows, each an item, and which of them a span is about."""

import bisect
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from cssc.catalog.spans import Span, clock, decimal
from cssc.catalog.table import CLIP, SKIPPED, Catalog, Item
from cssc.support.arrays import Array
from cssc.support.progress import track

MIN_WINDOW, MAX_WINDOWS = 0.2, 500_000
OWN_WINDOW, LONGEST_WHOLE = 2, 4
"""Seconds. Unasked, a clip is cut if its three stills could miss a visitor."""
_ROUNDED_UP = 1
"""Players show whole seconds, so a span may end this much too late."""


def is_window_setting(seconds: float) -> bool:
    """0 leaves it to us."""
    return seconds == 0 or MIN_WINDOW <= seconds < math.inf


def cut(files: Catalog, seconds: float, lengths: Callable[[Item], tuple[float, float]]) -> Catalog:
    """A rest of less than half a window joins the last one. A clip of one window stays whole.

    With no seconds, only the long clips are cut.
    """
    if CLIP not in files.kinds:
        return replace(files, window=seconds)
    parts = (
        _windows(item, seconds, *lengths(item)) if item.kind == CLIP else [item]
        for item in track(files, "measuring the recordings")
    )
    items = Catalog.of(part for of_file in parts for part in of_file)
    return replace(items, window=seconds or OWN_WINDOW, is_by_file=not seconds)


def neighbours(catalog: Catalog) -> list[tuple[int, int]]:
    """The rows of each window and the one that starts where it ends."""
    files, starts, ends = (catalog.columns[name] for name in ("file", "start", "end"))
    rows = range(1, len(catalog)) if catalog.has_windows else ()
    return [
        (r - 1, r)
        for r in rows
        if starts[r] and (files[r], starts[r]) == (files[r - 1], ends[r - 1])
    ]


def shares_of_files(catalog: Catalog) -> Array | None:
    """The part of its file that each item is. None if all are whole files."""
    if not catalog.has_windows:
        return None
    counts = Counter(files := catalog.columns["file"])
    return 1 / np.array([counts[file] for file in files])


class Windows:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def covered(self, file: Item, span: Span | None) -> range:
        """The windows that are more than half in the span or else, the one at its middle."""
        rows = self._rows_of(file, span)
        if not span or len(rows) < 2:
            return rows
        first = bisect.bisect_right(rows, span.start, key=self._middle)
        inside = rows[first : bisect.bisect_left(rows, span.end, key=self._middle)]
        return inside or self.at_middle(file, span)

    def at_middle(self, file: Item, span: Span | None) -> range:
        """One item. None if the whole of a recording is meant, and its windows were asked for."""
        rows = self._rows_of(file, span)
        if len(rows) < 2:
            return rows
        if not span:
            return rows[:1] if self._catalog.is_by_file else range(0)
        middle = (span.start + min(span.end, self._span(rows[-1]).end)) / 2
        place = bisect.bisect_right(rows, middle, key=lambda row: self._span(row).start)
        return rows[place - 1 : place]

    def _rows_of(self, file: Item, span: Span | None) -> range:
        if span and file.kind == CLIP:
            length = file.length
            if length and (span.start >= length or length + _ROUNDED_UP < span.end < math.inf):
                raise ValueError(
                    f"the span is past the end of {file.file!r}, "
                    f"which is {decimal(length)} s long ({clock(length)[:-4]})"
                )
        if self._catalog.has_windows and file.file in self._recordings:
            return self._recordings[file.file]
        return range(row := self._catalog.rows[file.file], row + 1)

    @cached_property
    def _recordings(self) -> dict[str, range]:
        files, ends = self._catalog.columns["file"], self._catalog.columns["end"]
        windows = groupby((row for row, end in enumerate(ends) if end), files.__getitem__)
        runs = ((file, list(rows)) for file, rows in windows)
        return {file: range(rows[0], rows[-1] + 1) for file, rows in runs}

    def _span(self, row: int) -> Span:
        return self._catalog[row].span or Span(0, 0)

    def _middle(self, row: int) -> float:
        return sum(self._span(row)) / 2


def _windows(clip: Item, seconds: float, length: float, stated: float) -> Iterator[Item]:
    is_short, seconds = not seconds and length <= LONGEST_WHOLE, seconds or OWN_WINDOW
    clip, count = clip._replace(length=length), int(length / seconds + 0.5)
    if count < 2 or is_short:
        yield clip
    elif count > MAX_WINDOWS:
        problem = f"its {length:.0f} s are more than the limit of {MAX_WINDOWS:,} windows"
        yield Item(clip.file, SKIPPED, problem=problem)
    else:
        for start, end in pairwise([*(number * seconds for number in range(count)), length]):
            yield clip._replace(start=round(start, 3), end=round(end, 3))
        if stated > length:
            problem = f"cut-off video: {length:.1f} s of {stated:.1f} s"
            yield Item(Span(length, stated).on(clip.file), SKIPPED, problem=problem)
