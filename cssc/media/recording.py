"""Stretches of a long video, decoded once if they are asked for in order."""

import math
from collections.abc import Generator, Iterator
from pathlib import Path

from cssc.media.frames import Frame
from cssc.media.video import decode_frames

_WORTH_A_SEEK = 10
"""Seconds. Key frames may be that far apart, and a seek decodes from the last one."""
_ROUNDING = 0.0006


class Recording:
    def __init__(self, path: Path) -> None:
        self._path, self._position = path, math.inf
        self._frames: Generator[Frame, None, None] | None = None
        self._shown: Frame | None = None
        self._coming: Frame | None = None

    def close(self) -> None:
        if self._frames:
            self._frames.close()

    def frames(self, start: float, end: float) -> Iterator[Frame]:
        """Those that begin in the stretch or, if none does, the one that a player still shows."""
        skipped, self._position = start - self._position, math.inf  # Until all has gone well.
        if not self._frames or not 0 <= skipped <= _WORTH_A_SEEK:
            self.close()
            self._frames = decode_frames(self._path, start)
            self._shown, self._coming = None, next(self._frames, None)
        while self._coming and self._coming.time < end - _ROUNDING:
            self._shown, self._coming = self._coming, next(self._frames, None)
            if self._shown.time >= start - _ROUNDING:
                yield self._shown
        if self._shown and self._shown.time < start - _ROUNDING:
            yield self._shown
        self._position = end
