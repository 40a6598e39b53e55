"""Other programs' headings for the file, the class and the times, as ours."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cssc.support.sheets import has_columns

_PATTERNS = {
    "path": (
        r"media[ _]?file([ _]?(name|path))?|file_list",
        r"(image|img|photo|video|clip|file|media)[ _]?(id|name|path|file(name)?)?|url",
        r"recording|movie|source",
        r"id|name|observation( id)?",
    ),
    "label": (
        r"behaviou?r|species|common[ _]?name",
        r"labels|(label|class|category)[ _]?name|target|choice|tags?",
        r"annotation|act(ion|ivity)?|event|scientific[ _]?name|metadata",
    ),
}
"""The surest first."""
_FOLDER = re.compile(
    r"relative[ _]?path|.*(folder|directory).*|(.*[ _]|sub)?dir([ _]?(name|path))?"
)
_EDGES = {
    "start": {"start", "begin", "beginning", "from", "onset"},
    "end": {"end", "stop", "to", "finish", "offset"},
    "duration": {"duration"},
}
_UNITS = {"ss": 1, "ms": 0.001, "msec": 0.001, "milliseconds": 0.001, "min": 60, "minutes": 60}
"""ELAN's `ss.msec` is seconds."""
_SECONDS = "s sec secs second seconds sf hh mm t in time timestamp relative temporal segment"
_FRAMES = {"frame", "frames"}
_TIMECODES = {"pal", "ntsc", "fps", "ff"}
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
    taken = ("path", "file", "filename", "file name", "file_name", "file path", "tier")
    rest = [
        c
        for c, heading in enumerate(header)
        if heading and heading not in taken and not is_place(heading)
    ]
    if "end" in times and "start" not in times:  # By itself, `stop` may be a tag.
        rest.append(times["end"].number)
    is_about_items = has_columns(header, ["path"]) or {"start", "end"} <= times.keys()
    if is_about_items and len(rest) == 1 and not has_columns(header, ["label"]):
        header[rest[0]] = "label"  # Beside the files and the times, it can only be a class.
    return header


def time_columns(header: Sequence[str]) -> dict[str, TimeColumn]:
    """By `start`, `end`, `duration` or, for a moment, `time`. Of several, one in seconds."""
    found: dict[str, TimeColumn] = {}
    has_onset = any("onset" in _words(heading) for heading in header)
    for number, heading in sorted(
        enumerate(header), key=lambda numbered: numbered[1] not in _EDGES
    ):
        words = _words(heading)
        edge = next((name for name, edge_words in _EDGES.items() if edge_words & words), "time")
        rest = words - _EDGES.get(edge, set())
        if not (words and rest <= _KNOWN_WORDS) or (edge == "time" and "time" not in words):
            continue
        if "offset" in words and not has_onset:  # BORIS's "Time offset" is no end.
            continue
        if "mm" in words and "ss" not in words:  # 1:30 would pass for a minute and a half.
            continue
        unit = next((unit for word, unit in _UNITS.items() if word in words), 1)
        column = TimeColumn(number, None if words & _FRAMES else unit)
        if edge not in found or (found[edge].unit != 1 and column.unit == 1):
            found[edge] = column
    return found


def gives_spans(times: Mapping[str, TimeColumn]) -> bool:
    return "start" in times and ("end" in times or "duration" in times)


def looks_like_a_time(heading: str) -> bool:
    return not _TIME_LIKE.isdisjoint(_words(heading))


def looks_like_a_folder(heading: str) -> bool:
    return bool(_FOLDER.fullmatch(heading))


def folder_columns(header: Sequence[str]) -> list[int]:
    """Timelapse's RelativePath goes first, and its RootFolder is the data set's own name."""
    found = [
        c for c, name in enumerate(header) if looks_like_a_folder(name) and name != "rootfolder"
    ]
    return sorted(found, key=lambda column: not header[column].startswith("relative"))


def is_place(heading: str) -> bool:
    """Whether its column may say where or when, and so is no class."""
    is_time = looks_like_a_time(heading) or "duration" in _words(heading)
    return is_time or looks_like_a_folder(heading)


def repeats_an_edge(heading: str) -> bool:
    """A start, an end or a duration, which a table may give in several units."""
    rest = _words(heading) - _KNOWN_WORDS - _TIMECODES
    return len(rest) == 1 and any(rest <= words - {"offset"} for words in _EDGES.values())


def is_offset(heading: str) -> bool:
    return "offset" in _words(heading)


def _words(heading: str) -> set[str]:
    joined = re.sub(r"(start|begin|end|stop)(time|frame)", r"\1 \2", heading)
    return set(re.findall(r"[a-z]+", joined))
