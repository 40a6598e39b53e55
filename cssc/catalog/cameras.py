"""Which camera took each file, which of its times can be compared, and what its bursts are."""

import bisect
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from cssc.catalog.names import camera_folder, without_ending
from cssc.catalog.stamps import Stamp, stamps_of
from cssc.catalog.table import Catalog, Item

if TYPE_CHECKING:
    from cssc.media.capture import Capture

BURST_SECONDS = 60
UNKNOWN_CAMERA = ""
"""Of an example that could be of several."""
_ZONE_STEP, _WIDEST_ZONE = 900, 14 * 3600
_NEAR_NUMBERS = 3
_LONGEST_MOVED_RUN = 20
_MOST_IN_A_SECOND = 12
_LAST_NUMBER = re.compile(r"(.*?)(\d{1,18})(\D*)")


@dataclass
class _Shot:
    file: str
    folder: str
    """Without the folder of its class."""
    is_example: bool
    time: float | None
    is_utc: bool
    device: tuple[str, str]
    """The model and the serial number."""
    named_camera: str
    """What its name says."""
    is_lost: bool = False

    @classmethod
    def of(cls, item: Item, capture: "Capture", stamp: Stamp | None) -> "_Shot":
        """The time in its name counts if it states none itself, or only UTC."""
        timed = stamp if stamp and (capture.is_utc or not capture.time) else capture
        folder = "/".join(part for part in item.file.split("/")[:-1] if part != item.label)
        named = stamp.camera if stamp and stamp.camera != item.label else ""
        device = capture.model, capture.serial
        return cls(item.file, folder, bool(item.label), timed.time, timed.is_utc, device, named)

    @property
    def order(self) -> tuple[str, str, int]:
        return self.folder, *_numbered(self.file)


def with_cameras(listed: Catalog, captures: Mapping[str, "Capture"]) -> Catalog:
    """A camera is known by its folder, and within that by what its files say of it."""
    files = listed.usable().files()
    stamps = stamps_of(files.ids)
    shots = [_Shot.of(item, captures[item.content], stamps.get(item.file)) for item in files]
    _lend_stills(shots)
    _bring_examples_home(shots)
    by_camera = defaultdict(list)
    for shot, name in zip(shots, _camera_names(shots), strict=True):
        by_camera[name].append(shot)
    facts: dict[str, tuple[str, float | None, int, bool]] = {}
    stretches = ((name, part) for name, taken in by_camera.items() for part in _by_clock(taken))
    for clock, (name, part) in enumerate(stretches, 1):
        facts |= {s.file: (name, s.time, clock, s.is_utc and bool(s.time)) for s in part}
    known = [facts.get(file, ("", None, 0, False)) for file in listed.columns["file"]]
    columns = map(list, zip(*known, strict=True))
    names = "camera", "time", "clock", "is_utc"
    return listed.with_columns(**dict(zip(names, columns, strict=True)))


def resets(catalog: Catalog) -> list[str]:
    """The first file after each point at which a camera's clock is taken to have been set back."""
    firsts: dict[int, Item] = {}
    for item in sorted((i for i in catalog if i.time and i.camera), key=lambda i: i.time or 0):
        firsts.setdefault(item.clock, item)
    in_turn = pairwise(firsts[clock] for clock in sorted(firsts))
    return [b.file for a, b in in_turn if (a.camera, a.is_utc) == (b.camera, b.is_utc)]


def bursts(catalog: Catalog, seconds: float = BURST_SECONDS) -> list[tuple[int, int]]:
    """The rows of each frame and the next, if that came within so many seconds."""
    times = catalog.columns["time"]
    return [
        (a, b)
        for a, b in _successive(catalog, True)
        if times[b] - times[a] - catalog.columns["length"][a] <= seconds
    ]


def next_by_name(catalog: Catalog) -> list[tuple[int, int]]:
    """Of the frames that have no time. They are often of one burst, and often not."""
    pairs = ((a, b) for a, b in _successive(catalog, False))
    return [(a, b) for a, b in pairs if _are_near(catalog.ids[a], catalog.ids[b])]


def _successive(catalog: Catalog, have_times: bool) -> Iterator[tuple[int, int]]:
    frames = sorted(
        (item.clock, item.time or 0, _numbered(item.file), row)
        for row, item in enumerate(catalog if any(catalog.columns["clock"]) else ())
        if item.clock and not item.span and (item.time is not None) == have_times
    )
    return ((a[-1], b[-1]) for a, b in pairwise(frames) if a[0] == b[0])


def _lend_stills(shots: Sequence[_Shot]) -> None:
    """A clip seldom names its camera or its time zone. The still of the same name does."""
    local = (shot for shot in shots if shot.time and not shot.is_utc)
    timed = {without_ending(s.file): s for s in sorted(local, key=lambda s: any(s.device))}
    devices: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for shot in shots:
        devices[shot.folder] |= {shot.device} - {("", "")}
    for shot in shots:
        if still := timed.get(without_ending(shot.file)):
            shot.time, shot.is_utc, shot.device = still.time, False, still.device
        if not any(shot.device) and len(devices[shot.folder]) == 1:
            (shot.device,) = devices[shot.folder]


def _bring_examples_home(shots: Sequence[_Shot]) -> None:
    """Those that were moved into a class's folder would make visits at a camera of their own."""
    homes: dict[tuple[tuple[str, str], str], dict[str, list[_Shot]]] = defaultdict(dict)
    for shot in sorted((shot for shot in shots if not shot.is_example), key=_time_of):
        homes[shot.device, shot.named_camera].setdefault(shot.folder, []).append(shot)
    camera_of = cache(camera_folder)
    for shot in (shot for shot in shots if shot.is_example):
        here = camera_of(shot.folder)
        misfits = {
            folder: _misfit(shot, frames)
            for folder, frames in homes[shot.device, shot.named_camera].items()
            if not here or f"{camera_of(folder)}/".startswith(f"{here}/")
        }
        least = min(misfits.values(), default=math.inf)
        best = [folder for folder, misfit in misfits.items() if misfit == least]
        cameras = set(map(camera_of, best))
        if len(cameras) == 1 and (least < math.inf or here not in cameras):
            shot.folder = best[0]
        else:
            shot.is_lost = len(cameras) > 1 and here not in cameras


def _misfit(shot: _Shot, frames: Sequence[_Shot]) -> float:
    """How far its number is from those just before and after it in time, if it lies between."""
    if not shot.time:
        return math.inf
    series, number = _numbered(shot.file)
    before = bisect.bisect_left(frames, shot.time, key=_time_of) - 1
    after = bisect.bisect_right(frames, shot.time, key=_time_of)
    steps = []
    for way, place in ((-1, before), (1, after)):
        if 0 <= place < len(frames) and (time := frames[place].time):
            other_series, other_number = _numbered(frames[place].file)
            steps += [way * (other_number - number)] * (other_series == series)
            if abs(time - shot.time) <= BURST_SECONDS and _are_near(frames[place].file, shot.file):
                return abs(other_number - number) or math.inf
    # Before a camera's first frame or after its last, nearly any number would fit.
    fits = steps and min(steps) > 0 and (len(steps) > 1 or steps[0] <= _LONGEST_MOVED_RUN)
    return min(steps) if fits else math.inf


def _camera_names(shots: Sequence[_Shot]) -> list[str]:
    """The folder alone, where it has one camera."""
    cameras = [(camera_folder(s.folder), s.named_camera, *s.device) for s in shots]
    found = {camera for camera, shot in zip(cameras, shots, strict=True) if not shot.is_lost}
    sharing = Counter(folder for folder, *_ in found)
    names = {
        camera: camera[0]
        if camera[0] and sharing[camera[0]] == 1
        else " ".join(filter(None, camera))
        for camera in found
    }
    return [
        UNKNOWN_CAMERA if shot.is_lost else names[camera] or "."
        for camera, shot in zip(cameras, shots, strict=True)
    ]


def _by_clock(shots: Sequence[_Shot]) -> Iterator[list[_Shot]]:
    """One camera's, parted wherever its clock was set back. A clock that stands has no time."""
    counts = Counter(shot.time for shot in shots)
    for shot in shots:
        shot.time = shot.time if counts[shot.time] <= _MOST_IN_A_SECOND else None
    in_order = sorted(shots, key=lambda shot: shot.order)
    _learn_zone([shot for shot in in_order if shot.time])
    for is_utc in (False, True):
        part: list[_Shot] = []
        for shot in (shot for shot in in_order if shot.time and shot.is_utc == is_utc):
            is_next = part and part[-1].order[1] == shot.order[1]
            if is_next and _time_of(shot) < _time_of(part[-1]) - 1:
                yield part
                part = []
            part.append(shot)
        yield part
    untimed = (shot for shot in in_order if not shot.time)
    yield from (list(part) for _, part in groupby(untimed, lambda shot: shot.folder))


def _learn_zone(in_order: Sequence[_Shot]) -> None:
    """From the clips that follow a still at once, as a trail camera takes them, if most agree."""
    leads = [
        _time_of(still) - _time_of(clip)
        for still, clip in pairwise(in_order)
        if clip.is_utc and not still.is_utc and _are_near(still.file, clip.file)
    ]
    zones = Counter(
        zone
        for lead in leads
        if abs(zone := _ZONE_STEP * round(lead / _ZONE_STEP)) <= _WIDEST_ZONE
        and abs(lead - zone) <= BURST_SECONDS
    )
    for zone, count in zones.items():
        if 2 * count > len(leads) and (count > 1 or not zone):
            for shot in (shot for shot in in_order if shot.is_utc):
                shot.time, shot.is_utc = _time_of(shot) + zone, False


def _time_of(shot: _Shot) -> float:
    return shot.time or 0


def _numbered(file: str) -> tuple[str, int]:
    """A name without its last number, and that number."""
    stem = without_ending(file.rpartition("/")[2])
    match = _LAST_NUMBER.fullmatch(stem)
    return (f"{match[1]}/{match[3]}", int(match[2])) if match else (stem, 0)


def _are_near(first: str, second: str) -> bool:
    (a, a_number), (b, b_number) = _numbered(first), _numbered(second)
    return a == b and abs(a_number - b_number) <= _NEAR_NUMBERS
