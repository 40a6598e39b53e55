"""The time and the camera that a file's name gives, as 4711_20240513_060000_0001.jpg does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from cssc.catalog.names import without_ending

_STAMP = re.compile(
    r"""(?P<camera>.*?) (?<!\d) ((?:19|20)\d\d) [_.-]? ([01]\d) [_.-]? ([0-3]\d) (?:[ _T-]*|\ at\ )
    (\d\d) [_.:h-]? (\d\d) [_.:m-]? (\d\d) (?:\.?\d{3})? (?!\d) (?P<utc>Z|[ _-]?UTC)?""",
    re.VERBOSE,
)
_ANY_TIME = re.compile(r"(\d{1,4}[_.-]){2}\d{2,4}\D{1,4}\d\d\D?\d\d|\d{6,8}[ _T-]\d{4}|\d{10}")
_KIND_OF_FILE = re.compile(
    r"(?<![a-z])((mv)?img|image|vid(eo)?|mov|dscf?|pict?|photo|pxl|clip|snap(shot)?)(?![a-z])",
    re.IGNORECASE,
)
_LAST_NUMBER = re.compile(r"[ _.-]*\d+\D*$")
_FEW_CAMERAS = 3
_LONGEST_EVENT = 60


class Stamp(NamedTuple):
    time: float
    """In seconds from 1970."""
    camera: str
    is_utc: bool


def stamps_of(files: Iterable[str]) -> dict[str, Stamp]:
    """By file, for those that have one. The names are judged a folder at a time."""
    folders: dict[str, dict[str, re.Match[str]]] = defaultdict(dict)
    for file in files:
        folder, _, name = file.rpartition("/")
        if match := _STAMP.match(without_ending(name)):
            folders[folder][file] = match
    stamps = {file: stamp for found in folders.values() for file, stamp in _read(found).items()}
    return _without_counters(stamps)


def looks_timed(file: str) -> bool:
    """In any order of day, month and year."""
    return bool(_ANY_TIME.search(file.rpartition("/")[2]))


def _read(matches: Mapping[str, re.Match[str]]) -> dict[str, Stamp]:
    """A counter after a date, as in 20240513_000061, stays in the first minute or is no time."""
    if all(match[5] == match[6] == "00" for match in matches.values()) and any(
        match[7] != "00" for match in matches.values()
    ):
        return {}
    try:
        return {file: _stamp(match) for file, match in matches.items()}
    except ValueError:
        return {}


def _stamp(match: re.Match[str]) -> Stamp:
    year, month, day, hour, minute, second = map(int, match.groups()[1:7])
    time = datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    camera = _KIND_OF_FILE.sub("", match["camera"]).strip(" _.-")
    return Stamp(time, camera, bool(match["utc"]) or match["camera"] == "PXL_")


def _without_counters(stamps: dict[str, Stamp]) -> dict[str, Stamp]:
    """What stands before the time is no camera if it changes with nearly every event."""
    times = defaultdict(list)
    for stamp in stamps.values():
        times[stamp.camera].append(stamp.time)
    n_brief = sum(max(seen) - min(seen) <= _LONGEST_EVENT for seen in times.values())
    if len(times) <= _FEW_CAMERAS or 2 * n_brief <= len(times):
        return stamps
    return {
        file: stamp._replace(camera=_LAST_NUMBER.sub("", stamp.camera))
        for file, stamp in stamps.items()
    }
