"""Other programs' headings for the file, its folder, the class and the times, as ours."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cssc.sheets import has_columns

_PATTERNS = {
    "path": (
        r"media[ _]?file([ _]?(name|path))?|file_list",
        r"(image|img|photo|video|clip|file|media)[ _]?(id|name|path|file(name)?)?|url",
        r"recording|movie|source",
        r"id|name|observation( id)?",
    ),
    "folder": (r"relative[ _]?path|(sub)?(folder|dir(ectory)?)([ _]?(name|path))?",),
    "label": (
        r"behaviou?r|species|common[ _]?name",
        r"labels|(label|class|category)[ _]?name|target|choice|tags?",
        r"annotation|act(ion|ivity)?|event|scientific[ _]?name|metadata",
    ),
}
"""The surest first."""
_EDGES = {
    "start": {"start", "begin", "beginning", "from", "onset"},
    "end": {"end", "stop", "to", "finish", "offset"},
    "duration": {"duration"},
}
_UNITS = {"ss": 1, "ms": 0.001, "msec": 0.001, "milliseconds": 0.001, "min": 60, "minutes": 60}
"""ELAN's `ss.msec` is seconds."""
_SECONDS = "s sec secs second seconds sf hh mm t in time timestamp relative temporal segment"
_FRAMES = {"frame", "frames"}
_KNOWN_WORDS = {*_SECONDS.split(), *_UNITS, *_FRAMES, "number"}
_TIME_LIKE = {*_EDGES["start"], *_EDGES["end"], *_FRAMES, "time", "timestamp", "temporal"}


class TimeColumn(NamedTuple):
    number: int
    unit: float | None
    """In seconds. None if it counts frames."""


def translated(header: list[str]) -> list[str]:
    """Where only one column can be meant. Times keep their headings unless they are in seconds."""
    header = list(header)
    for name, patterns in _PATTERNS.items():
        for pattern in patterns:
            found = [c for c, heading in enumerate(header) if re.fullmatch(pattern, heading)]
            if len(found) == 1 and not has_columns(header, [name]):
                header[found[0]] = name
    times = time_columns(header)
    for name in ("start", "end"):
        if name in times and times[name].unit == 1:
            header[times[name].number] = name
    return header


def guessed(header: list[str]) -> list[str]:
    """Also with a class under any heading. A title above the header may pass for that."""
    header = translated(header)
    times = time_columns(header)
    taken = ("path", "file", "filename", "file name", "file_name", "file path", "folder", "tier")
    rest = [c for c, own in enumerate(header) if own and own not in taken and not _is_time(own)]
    is_about_items = has_columns(header, ["path"]) or {"start", "end"} <= times.keys()
    if is_about_items and len(rest) == 1 and not has_columns(header, ["label"]):
        header[rest[0]] = "label"  # Beside the files and the times, it can only be a class.
    return header


def time_columns(header: Sequence[str]) -> dict[str, TimeColumn]:
    """By `start`, `end`, `duration` or, for a moment, `time`. Of several, one in seconds."""
    found: dict[str, TimeColumn] = {}
    has_onset = any("onset" in _words(own) for own in header)
    for number, heading in sorted(enumerate(header), key=lambda own: own[1] not in _EDGES):
        words = _words(heading)
        edge = next((name for name, own in _EDGES.items() if own & words), "time")
        rest = words - _EDGES.get(edge, set())
        if not (words and rest <= _KNOWN_WORDS) or (edge == "time" and "time" not in words):
            continue
        if "offset" in words and not has_onset:  # BORIS's "Time offset" is no end.
            continue
        unit = next((own for word, own in _UNITS.items() if word in words), 1)
        column = TimeColumn(number, None if words & _FRAMES else unit)
        if edge not in found or (found[edge].unit != 1 and column.unit == 1):
            found[edge] = column
    return found


def looks_like_a_time(heading: str) -> bool:
    return not _TIME_LIKE.isdisjoint(_words(heading))


def _is_time(heading: str) -> bool:
    return looks_like_a_time(heading) or "duration" in _words(heading)


def _words(heading: str) -> set[str]:
    joined = re.sub(r"(start|begin|end|stop)(time|frame)", r"\1 \2", heading)
    return set(re.findall(r"[a-z]+", joined))
