"""Which camera took each file, which of its times can be compared, and what its bursts are."""

import bisect
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from cssc.catalog.names import camera_folder, without_ending
from cssc.catalog.table import Catalog, Item

if TYPE_CHECKING:
    from cssc.media.capture import Capture

BURST_SECONDS = 60
_NEAR_NUMBERS = 3
_MOST_IN_A_SECOND = 12
_LAST_NUMBER = re.compile(r"(.*?)(\d{1,18})(\D*)")


@dataclass
class _Shot:
    file: str
    folder: str
    """Without the folder of its class."""
    is_example: bool
    time: float | None
    model: str
    serial: str

    @property
    def order(self) -> tuple[str, str, int]:
        return self.folder, *_numbered(self.file)


def with_cameras(listed: Catalog, captures: Mapping[str, "Capture"]) -> Catalog:
    """A camera is known by its folder, and within that by its model and serial number."""
    files = listed.usable().files()
    shots = [_Shot(i.file, _folder_of(i), bool(i.label), *captures[i.content]) for i in files]
    _lend_stills(shots)
    _bring_examples_home(shots)
    by_camera = defaultdict(list)
    for shot, name in zip(shots, _camera_names(shots), strict=True):
        by_camera[name].append(shot)
    facts: dict[str, tuple[str, float | None, int]] = {}
    stretches = ((name, part) for name, own in by_camera.items() for part in _by_clock(own))
    for clock, (name, part) in enumerate(stretches, 1):
        facts |= {shot.file: (name, shot.time, clock) for shot in part}
    known = [facts.get(file, ("", None, 0)) for file in listed.columns["file"]]
    camera, time, clock_column = map(list, zip(*known, strict=True))
    return listed.with_columns(camera=camera, time=time, clock=clock_column)


def bursts(catalog: Catalog) -> list[tuple[int, int]]:
    """The rows of each frame and the next, if that came within a minute."""
    times = catalog.columns["time"]
    return [
        (a, b)
        for a, b in _successive(catalog, True)
        if times[b] - times[a] - catalog.columns["length"][a] <= BURST_SECONDS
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
    """A clip seldom names its camera. The still of the same name does."""
    timed = {without_ending(own.file): own for own in shots if own.time and own.model}
    timed = {without_ending(own.file): own for own in shots if own.time} | timed
    makers: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for shot in shots:
        makers[shot.folder] |= {(shot.model, shot.serial)} - {("", "")}
    for shot in shots:
        if still := timed.get(without_ending(shot.file)):
            shot.time, shot.model, shot.serial = still.time, still.model, still.serial
        if not shot.model and not shot.serial and len(makers[shot.folder]) == 1:
            ((shot.model, shot.serial),) = makers[shot.folder]


def _bring_examples_home(shots: Sequence[_Shot]) -> None:
    """One that was moved into a class's folder would make a second visit, at no camera."""
    others = sorted((own for own in shots if own.time and not own.is_example), key=_time_of)
    for shot in (own for own in shots if own.time and own.is_example):
        first, end = (
            bisect.bisect(others, _time_of(shot) + way * BURST_SECONDS, key=_time_of)
            for way in (-1, 1)
        )
        mates = (own for own in others[first:end] if _are_near(own.file, shot.file))
        shot.folder = next((own.folder for own in mates if own.model == shot.model), shot.folder)


def _camera_names(shots: Sequence[_Shot]) -> list[str]:
    """The folder alone, where it has one camera."""
    cameras = [(camera_folder(own.folder), own.model, own.serial) for own in shots]
    sharing = Counter(folder for folder, *_ in set(cameras))
    return [
        (folder if folder and sharing[folder] == 1 else " ".join(filter(None, (folder, *rest))))
        or "."
        for folder, *rest in cameras
    ]


def _by_clock(shots: Sequence[_Shot]) -> Iterator[list[_Shot]]:
    """One camera's, parted wherever its clock was set back. A clock that stands has no time."""
    counts, part = Counter(own.time for own in shots), list[_Shot]()
    for shot in shots:
        shot.time = shot.time if counts[shot.time] <= _MOST_IN_A_SECOND else None
    in_order = sorted(shots, key=lambda own: own.order)
    for shot in (own for own in in_order if own.time):
        is_next = part and part[-1].order[1] == shot.order[1]
        if is_next and _time_of(shot) < _time_of(part[-1]) - 1:
            yield part
            part = []
        part.append(shot)
    yield part
    untimed = (own for own in in_order if not own.time)
    yield from (list(own) for _, own in groupby(untimed, lambda shot: shot.folder))


def _folder_of(item: Item) -> str:
    return "/".join(part for part in item.file.split("/")[:-1] if part != item.label)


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
