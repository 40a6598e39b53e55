"""Recordings cut into windows, each an item, and which of them a span is about."""

import bisect
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from cssc.datasets.items import CLIP, SKIPPED, Item
from cssc.datasets.lengths import Lengths
from cssc.datasets.spans import Span, clock, decimal
from cssc.progress import track

MIN_WINDOW, MAX_WINDOWS = 0.2, 500_000
_ROUNDED_UP = 1
"""Players show whole seconds, so a span may end this much too late."""


def is_window_setting(seconds: float) -> bool:
    """0 leaves clips whole."""
    return seconds == 0 or MIN_WINDOW <= seconds < math.inf


def cut(items: Sequence[Item], seconds: float, lengths: Lengths) -> list[Item]:
    """A rest of less than half a window joins the last one. A clip of one window stays whole."""
    return [
        part
        for item in track(items, "measuring the recordings")
        for part in (_windows(item, seconds, *lengths.of(item)) if item.kind == CLIP else [item])
    ]


def neighbours(items: Sequence[Item]) -> list[tuple[int, int]]:
    """The positions of each window and the one that starts where it ends."""
    ends = {(item.file, span.end): row for row, item in enumerate(items) if (span := item.span)}
    starts = ((item.file, span.start, row) for row, item in enumerate(items) if (span := item.span))
    return [(ends[file, start], row) for file, start, row in starts if (file, start) in ends]


class Windows:
    def __init__(self, items: Sequence[Item], lengths: Lengths | None) -> None:
        """Without lengths, the items were not cut."""
        self.items, self._lengths = items, lengths

    @property
    def are_cut(self) -> bool:
        return self._lengths is not None

    @cached_property
    def rows(self) -> dict[str, int]:
        return {item.path: row for row, item in enumerate(self.items)}

    def covered(self, file: Item, span: Span | None) -> range:
        """The windows that are more than half in the span or else, the one at its middle."""
        rows = self._rows_of(file, span)
        if not span or len(rows) < 2:
            return rows
        first = bisect.bisect_right(rows, span.start, key=self._middle)
        inside = rows[first : bisect.bisect_left(rows, span.end, key=self._middle)]
        return inside or self.at_middle(file, span)

    def at_middle(self, file: Item, span: Span | None) -> range:
        """One item, or none if the whole of a recording is meant."""
        rows = self._rows_of(file, span)
        if len(rows) < 2:
            return rows
        if not span:
            return range(0)
        middle = (span.start + min(span.end, self._span(rows[-1]).end)) / 2
        place = bisect.bisect_right(rows, middle, key=lambda row: self._span(row).start)
        return rows[place - 1 : place]

    def _rows_of(self, file: Item, span: Span | None) -> range:
        if span and file.kind == CLIP:
            if not self._lengths:
                return range(0)
            length = self._lengths.of(file)[0]
            if length and (span.start >= length or length + _ROUNDED_UP < span.end < math.inf):
                raise ValueError(
                    f"the span is past the end of {file.path!r}, "
                    f"which is {decimal(length)} s long ({clock(length)[:-4]})"
                )
        if self.are_cut and file.path in self._recordings:
            return self._recordings[file.path]
        return range(self.rows[file.path], self.rows[file.path] + 1)

    @cached_property
    def _recordings(self) -> dict[str, range]:
        windows = (row for row, item in enumerate(self.items) if item.span)
        runs = (list(rows) for _, rows in groupby(windows, lambda row: self.items[row].file))
        return {self.items[rows[0]].file: range(rows[0], rows[-1] + 1) for rows in runs}

    def _span(self, row: int) -> Span:
        return self.items[row].span or Span(0, 0)

    def _middle(self, row: int) -> float:
        return sum(self._span(row)) / 2


def _windows(clip: Item, seconds: float, length: float, stated: float) -> Iterator[Item]:
    count = int(length / seconds + 0.5)
    if count < 2:
        yield clip
    elif count > MAX_WINDOWS:
        problem = f"its {length:.0f} s are more than the limit of {MAX_WINDOWS:,} windows"
        yield Item(clip.path, SKIPPED, problem=problem)
    else:
        for start, end in pairwise([*(number * seconds for number in range(count)), length]):
            yield clip._replace(path=Span(start, end).on(clip.path))
        if stated > length:
            problem = f"cut-off video: {length:.1f} s of {stated:.1f} s"
            yield Item(Span(length, stated).on(clip.path), SKIPPED, problem=problem)
