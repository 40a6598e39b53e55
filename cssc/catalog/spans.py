"""Spans of time in a recording: as people type them, and as the end of a path."""

import math
import re
from typing import NamedTuple

MARK = "#t="
_FRAGMENT = re.compile(MARK + r"[\d:., ]+$")
_TIME = re.compile(r"(?:(?:(\d+):(?=[0-5]?\d:))?(\d+):(?=[0-5]\d(?!\d)))?(\d+(?:[.,]\d+)?) ?s?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


class Span(NamedTuple):
    """In seconds. The end is infinite for "to the end"."""

    start: float
    end: float

    @classmethod
    def typed(cls, start: str, end: str) -> "Span":
        """Either may be empty. A ValueError says what is wrong."""
        span = cls(seconds_in(start) if start else 0.0, seconds_in(end) if end else math.inf)
        if span.end <= span.start:
            raise ValueError(f"the span must end after it starts, not run from {start} to {end}")
        return span

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def texts(self) -> list[str]:
        """The inverse of `typed`."""
        return [decimal(time) if time < math.inf else "" for time in self]

    def on(self, file: str) -> str:
        """The path of this span of the file, with a W3C media fragment."""
        return file + MARK + ",".join(filter(None, self.texts))


def split_span(path: str) -> tuple[str, Span | None]:
    """The file and the span. A media file's own name cannot end in one."""
    if (file := file_of(path)) == path:
        return path, None
    start, _, end = path.removeprefix(file + MARK).partition(",")
    return file, Span.typed(start.strip(), end.strip())


def file_of(path: str) -> str:
    return _FRAGMENT.sub("", path)


def decimal(seconds: float) -> str:
    return f"{seconds:.3f}".rstrip("0").removesuffix(".")


def clock(seconds: float) -> str:
    """hh:mm:ss.ttt"""
    whole, thousandths = divmod(round(1000 * seconds), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{thousandths:03}"


def seconds_in(typed: str) -> float:
    if not (match := _TIME.fullmatch(typed)) or _THOUSANDS.fullmatch(typed):
        raise ValueError(f"{typed!r} is not a time: give seconds, such as 75.5, or h:mm:ss")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return round(3600 * hours + 60 * minutes + seconds, 3)
