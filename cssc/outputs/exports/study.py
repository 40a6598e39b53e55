"""What only the user knows of a camera study: three small tables that they fill in."""

import csv
import io
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from dateutil.parser import parse as parse_date

from cssc.catalog.lookup import as_it_looks
from cssc.support.errors import UserError
from cssc.support.files import rewrite
from cssc.support.formulas import escaped
from cssc.support.sheets import Record, Sheet, read_sheet, read_text

T = TypeVar("T")

CAMERAS_FILE, SPECIES_FILE, PROJECT_FILE = "cameras.csv", "species.csv", "project.csv"
_COLUMNS = {
    CAMERAS_FILE: ("camera", "latitude", "longitude", "time_zone", "start", "end", "location"),
    SPECIES_FILE: ("class", "scientific_name", "type"),
    PROJECT_FILE: ("question", "answer", "help"),
}
ANIMAL, HUMAN, VEHICLE, BLANK, UNKNOWN = _TYPES = "animal", "human", "vehicle", "blank", "unknown"
_CHOICES = {
    "sampling_design": (
        *("simpleRandom", "systematicRandom", "clusteredRandom"),
        *("experimental", "targeted", "opportunistic"),
    ),
    "capture_method": ("activityDetection", "timeLapse"),
    "individual_animals": ("yes", "no"),
}
_QUESTIONS = {
    "title": "The name of the study",
    "contributor": "The person or organisation to contact",
    **{question: f"One of {' / '.join(answers)}" for question, answers in _CHOICES.items()},
    "email": "Optional. That of the contributor",
    "license": "Optional but GBIF needs it. One such as CC-BY-4.0 for the tables and the media",
}
_OPTIONAL = "email", "license"
_OFFSET = re.compile(r"(?:UTC|GMT)? *(?:([+−-]?) *(\d\d?)(?::([0-5]\d))?)?", re.IGNORECASE)


class Camera(NamedTuple):
    latitude: float
    longitude: float
    zone: tzinfo
    """That of its clock."""
    start: datetime | None
    end: datetime | None
    location: str


class Species(NamedTuple):
    type: str
    scientific_name: str = ""


@dataclass(frozen=True)
class CameraStudy:
    cameras: dict[str, Camera]
    species: dict[str, Species]
    """By class."""
    project: dict[str, str]

    @classmethod
    def read(
        cls, folder: Path, cameras: Collection[str], types: Mapping[str, str]
    ) -> "CameraStudy":
        """It first adds the rows that are missing. `types` is empty for a class that is unclear."""
        wanted: dict[str, dict[str, dict[str, str]]] = {
            CAMERAS_FILE: {name: {} for name in cameras},
            SPECIES_FILE: {name: {"type": kind} for name, kind in types.items()},
            PROJECT_FILE: {question: {"help": text} for question, text in _QUESTIONS.items()},
        }
        added = {name: _add_rows(folder / name, rows) for name, rows in wanted.items()}
        if extended := [name for name, rows in added.items() if rows]:
            raise UserError(
                f"the package needs what only you know. Fill in the new rows of "
                f"{', '.join(extended)} in {folder}, such as {added[extended[0]][0]!r}, and "
                "export again"
            )
        return cls(
            _parsed(folder / CAMERAS_FILE, cameras, _camera),
            _parsed(folder / SPECIES_FILE, types, _species),
            _parsed(folder / PROJECT_FILE, _QUESTIONS, _answer),
        )


def _add_rows(path: Path, rows: Mapping[str, Mapping[str, str]]) -> list[str]:
    """After the user's, and in their columns. Returns the names of those that were missing."""
    columns = _COLUMNS[path.name]
    sheet = read_sheet(path, columns)
    present = {as_it_looks(name) for _, (name,) in sheet.cells(columns[0])}
    if not (missing := [name for name in rows if as_it_looks(name) not in present]):
        return []
    earlier = read_text(path).rstrip("\r\n") if path.exists() else ""
    writer = csv.writer(text := io.StringIO(newline=""), delimiter=sheet.delimiter)
    for name in missing:
        cells = {sheet.column(k): cell for k, cell in ({columns[0]: name} | {**rows[name]}).items()}
        writer.writerow(escaped(cells.get(place, "")) for place in range(len(sheet.header)))
    start = earlier if earlier.strip("\ufeff ") else ",".join(columns)
    rewrite(path, f"{start}\r\n{text.getvalue()}".encode())
    return missing


def _parsed(path: Path, names: Collection[str], parse: Callable[[Sheet, Any], T]) -> dict[str, T]:
    """The rows of other names are left alone, since those may come back."""
    sheet, spellings = read_sheet(path, _COLUMNS[path.name]), {as_it_looks(n): n for n in names}
    found, mistakes = dict[str, T](), list[tuple[Record, Exception]]()
    for record, cells in sheet.cells(*_COLUMNS[path.name]):
        if name := spellings.get(as_it_looks(cells[0])):
            try:
                if found.setdefault(name, value := parse(sheet, cells)) != value:
                    raise ValueError(f"{name!r} has another row that says something else")
            except ValueError as error:
                mistakes.append((record, error))
    sheet.refuse(mistakes)
    return found


def _camera(sheet: Sheet, cells: Sequence[str]) -> Camera:
    name, latitude, longitude, zone, start, end, location = cells
    degrees = (
        _degrees(sheet.with_decimal_point(typed), what, limit)
        for typed, what, limit in ((latitude, "latitude", 90), (longitude, "longitude", 180))
    )
    north, east = degrees
    clock = _zone(zone)
    ends = _moment(start, time.min, clock), _moment(end, time(23, 59, 59), clock)
    return Camera(north, east, clock, *ends, location or name)


def _degrees(typed: str, what: str, limit: float) -> float:
    with suppress(ValueError):
        if abs(degrees := float(typed.replace("−", "-"))) <= limit:
            return degrees
    raise ValueError(f"give the {what} in decimal degrees, such as -34.9{_not(typed)}")


def _zone(typed: str) -> tzinfo:
    if typed and (match := _OFFSET.fullmatch(typed)) and int(match[2] or 0) <= 14:
        offset = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] in ("-", "−") else offset)
    with suppress(LookupError, ValueError, OSError):
        if "/" in typed:  # EST and the like mean different things in different places.
            return ZoneInfo(typed)
    raise ValueError(
        "give the time_zone of the camera's clock, such as UTC-3, or such as Europe/Paris if the "
        f"clock follows summer time{_not(typed)}"
    )


def _moment(typed: str, of_a_day: time, zone: tzinfo) -> datetime | None:
    if not typed:
        return None
    moment = _date(typed)
    if ":" not in typed and moment.time() == time.min:
        moment = datetime.combine(moment, of_a_day)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _date(typed: str) -> datetime:
    """A spreadsheet saves a date in its own way, which will do if it has only one reading."""
    with suppress(ValueError):
        return datetime.fromisoformat(typed)
    with suppress(ValueError, OverflowError):
        # A part that is missing comes from the default, and so differs too.
        moment = parse_date(typed, dayfirst=True, default=datetime(2000, 1, 1))
        if moment == parse_date(typed, default=datetime(2004, 3, 3)):
            return moment
    raise ValueError(f"write a date as 2024-05-13, 13 May 2024 or 2024-05-13 06:00{_not(typed)}")


def _species(_: Sheet, cells: Sequence[str]) -> Species:
    name, scientific_name, kind = cells
    if not (scientific_name or kind):
        raise ValueError(f"give {name!r} a scientific_name, or a type: {', '.join(_TYPES)}")
    kind = _one_of(_TYPES, kind or ANIMAL, "type")
    if scientific_name and kind not in (ANIMAL, HUMAN):
        raise ValueError(f"{name!r} is of the type {kind}, which has no scientific_name")
    return Species(kind, as_it_looks(scientific_name))


def _answer(_: Sheet, cells: Sequence[str]) -> str:
    question, answer, _help = cells
    if question in _CHOICES:
        return _one_of(_CHOICES[question], answer, question)
    if not answer and question not in _OPTIONAL:
        raise ValueError(f"give the {question} in the column answer")
    return answer


def _one_of(choices: Sequence[str], typed: str, what: str) -> str:
    for choice in choices:
        if choice.casefold() == typed.replace(" ", "").casefold():
            return choice
    raise ValueError(f"the {what} must be one of {', '.join(choices)}{_not(typed)}")


def _not(typed: str) -> str:
    return f", not {typed!r}" * bool(typed)
