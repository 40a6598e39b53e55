"""A Camera Trap Data Package (Bubnicki et al. 2023), which camtrapR and GBIF read."""

import bisect
import json
import mimetypes
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from cssc import __version__
from cssc.catalog.cameras import resets
from cssc.catalog.names import is_clutter, is_other, is_vehicle
from cssc.catalog.table import CLIP, Catalog, Item
from cssc.outputs.exports import study as tables
from cssc.outputs.exports.study import BLANK, HUMAN, UNKNOWN, VEHICLE, CameraStudy, Species
from cssc.outputs.exports.verdicts import Verdict, Verdicts
from cssc.outputs.visits import Visits
from cssc.support.delivery import deliver
from cssc.support.endings import ending_of
from cssc.support.errors import UserError
from cssc.support.files import csv_text, digest, mark_as_own
from cssc.support.progress import log
from cssc.verdicts.predictions import Predictions, Said

_STANDARD = "https://raw.githubusercontent.com/tdwg/camtrap-dp/1.0.2"
_COLUMNS = {
    "deployments": """deploymentID locationID locationName latitude longitude coordinateUncertainty
        deploymentStart deploymentEnd setupBy cameraID cameraModel cameraDelay cameraHeight
        cameraDepth cameraTilt cameraHeading detectionDistance timestampIssues baitUse featureType
        habitat deploymentGroups deploymentTags deploymentComments""",
    "media": """mediaID deploymentID captureMethod timestamp filePath filePublic fileName
        fileMediatype exifData favorite mediaComments""",
    "observations": """observationID deploymentID mediaID eventID eventStart eventEnd
        observationLevel observationType cameraSetupType scientificName count lifeStage sex behavior
        individualID individualPositionRadius individualPositionAngle individualSpeed bboxX bboxY
        bboxWidth bboxHeight classificationMethod classifiedBy classificationTimestamp
        classificationProbability observationTags observationComments""",
}
_BY_FILES = "It starts or ends with its files, so the camera may have run for longer."
Line = dict[str, Any]


def export_camtrap_dp(verdicts: Verdicts, people: Set[str], visit_gap: float, root: Path) -> None:
    timed = [verdict for verdict in verdicts.files if verdict.item.time and verdict.item.camera]
    if not timed:
        raise UserError(
            "a Camera Trap Data Package needs capture times, and no file has one. Use the camera's "
            "original files, or put the time into their names, as in cam1_20240513_060000.jpg"
        )
    is_free = not root.exists() or (
        root.is_dir() and all(is_clutter(p.name) for p in root.iterdir())
    )
    if not (
        is_free or (root / tables.PROJECT_FILE).exists() or (root / "datapackage.json").exists()
    ):
        raise UserError(f"{root} holds other files: name a new folder, or an earlier package")
    mark_as_own(root)
    classes = sorted({name for verdict in timed for name, _ in verdict.names})
    types = {name: _type_by_name(name, verdicts.background, people) for name in classes}
    study = CameraStudy.read(root, sorted({verdict.item.camera for verdict in timed}), types)
    package = _Package(timed, study, _visits(timed, verdicts, study, visit_gap))
    lines = {
        "deployments": list(package.deployments()),
        "media": list(package.media()),
        "observations": [*package.of_files(), *package.of_visits()],
    }
    for name, table in lines.items():
        columns = _COLUMNS[name].split()
        rows = ([line.get(column, "") for column in columns] for line in table)
        deliver(root / f"{name}.csv", csv_text(columns, rows))
    deliver(
        root / "datapackage.json", json.dumps(package.about(lines), indent=1, ensure_ascii=False)
    )
    n_unknown = sum(not verdict.sure for verdict in timed)
    log.info(
        "%s has %d cameras, %d files and %d visits; %d files are doubtful or of no class, and so "
        "are `unknown`",
        *(root, len(study.cameras), len(timed), len(package.visits.rows), n_unknown),
    )
    if any(line["deploymentComments"] for line in lines["deployments"]):
        log.warning(
            "where %s has no start or end, the first or last file stands in, which understates the "
            "days that a camera ran",
            root / tables.CAMERAS_FILE,
        )
    if untimed := [v.item.file for v in verdicts.files if not (v.item.time and v.item.camera)]:
        log.warning(
            "%d files have no time or camera and are left out, such as %s", len(untimed), untimed[0]
        )


def _type_by_name(name: str, background: str, people: Set[str]) -> str:
    known = {
        BLANK: name == background,
        HUMAN: name in people,
        VEHICLE: is_vehicle(name),
        UNKNOWN: is_other(name),
    }
    return next(filter(known.__getitem__, known), "")


def _visits(files: Sequence[Verdict], verdicts: Verdicts, study: CameraStudy, gap: float) -> Visits:
    """As in sequences.csv, with the corrections. The user has said which class is the empty one."""
    numbers = {name: number for number, name in enumerate(study.species)}
    blank = [name for name, species in study.species.items() if species.type == BLANK]
    background = verdicts.background if verdicts.background in blank else "".join(blank[:1])
    said = [
        [Said(numbers[name], v.confidence_of(name), name in v.given) for name, _ in v.names]
        for v in files
    ]
    found = Predictions([v.item.file for v in files], [*numbers], [], [], [False] * len(files))
    found = replace(found, doubt_below=verdicts.doubt_below, background=background)
    visits = Visits.of(found.with_tags(said), Catalog.of(v.item for v in files), gap)
    return visits or Visits([], gap, background)


@dataclass(frozen=True)
class _Package:
    files: Sequence[Verdict]
    study: CameraStudy
    visits: Visits

    def deployments(self) -> Iterator[Line]:
        by_camera = defaultdict(list)
        for verdict in self.files:
            by_camera[verdict.item.camera].append(verdict.item)
        for name, camera in self.study.cameras.items():
            starts, ends = zip(*map(self._times, by_camera[name]), strict=True)
            start, end = camera.start or min(starts), camera.end or max(ends)
            if start > min(starts) or end < max(starts):
                raise UserError(
                    f"{tables.CAMERAS_FILE}: the files of {name!r} are from {_text(min(starts))} "
                    f"to {_text(max(starts))}, which is not within its start and end. Correct "
                    "those, or the files' times if the clock was wrong"
                )
            yield {
                "deploymentID": name,
                "locationID": camera.location,
                "locationName": camera.location,
                "latitude": camera.latitude,
                "longitude": camera.longitude,
                "deploymentStart": _text(start),
                "deploymentEnd": _text(end),
                "timestampIssues": "true" if resets(Catalog.of(by_camera[name])) else "",
                "deploymentComments": "" if camera.start and camera.end else _BY_FILES,
            }

    def media(self) -> Iterator[Line]:
        for item in (verdict.item for verdict in self.files):
            kind = "video" if item.kind == CLIP else "image"
            known = mimetypes.types_map.get(f".{ending_of(item.file)}", "")
            yield {
                "mediaID": digest(item.file),
                "deploymentID": item.camera,
                "captureMethod": self.study.project["capture_method"],
                "timestamp": _text(self._times(item)[0]),
                "filePath": _as_path(item.file),
                "filePublic": "false",
                "fileName": item.file.rpartition("/")[2],
                "fileMediatype": known
                if known.startswith(kind)
                else f"{kind}/x-{ending_of(item.file)}",
            }

    def of_files(self) -> Iterator[Line]:
        for verdict in self.files:
            item = verdict.item
            for name, is_sure in verdict.names or [("", False)]:
                yield {
                    "observationID": digest(item.file, name),
                    "mediaID": digest(item.file),
                    "observationLevel": "media",
                    **_when(item.camera, self._times(item)),
                    **self._what(name, is_sure, name in verdict.given, verdict.confidence_of(name)),
                }

    def of_visits(self) -> Iterator[Line]:
        """One is a person's if they labelled any of its frames so."""
        for visit in self.visits.rows:
            start, end = (time.timestamp() for time in (visit.start, visit.end) if time)
            given = self._given_times[visit.camera, visit.label]
            is_given = bisect.bisect_left(given, start) < bisect.bisect_right(given, end)
            times = (self._moment(visit.camera, time, visit.is_utc) for time in (start, end))
            yield {
                "observationID": digest("visit", visit.first_path, visit.label),
                "eventID": digest("event", visit.first_path, visit.label),
                "observationLevel": "event",
                **_when(visit.camera, times),
                **self._what(visit.label, visit.sure, is_given, visit.confidence),
            }

    def about(self, lines: Mapping[str, Sequence[Line]]) -> Line:
        project, deployments = self.study.project, lines["deployments"]
        contact = {"title": project["contributor"], "role": "contact", "email": project["email"]}
        names = {line["scientificName"] for line in lines["observations"]} - {""}
        points = [[line["longitude"], line["latitude"]] for line in deployments]
        licenses = [{"name": project["license"], "scope": scope} for scope in ("data", "media")]
        return {
            "profile": f"{_STANDARD}/camtrap-dp-profile.json",
            "title": project["title"],
            "created": _text(datetime.now(UTC)),
            "contributors": [{key: value for key, value in contact.items() if value}],
            "sources": [{"title": "cssc", "version": __version__}],
            **({"licenses": licenses} if project["license"] else {}),
            "project": {
                "title": project["title"],
                "samplingDesign": project["sampling_design"],
                "captureMethod": [project["capture_method"]],
                "individualAnimals": project["individual_animals"] == "yes",
                "observationLevel": ["media", "event"],
            },
            "spatial": {"type": "MultiPoint", "bbox": _bounds(points), "coordinates": points},
            "temporal": {
                "start": min(line["deploymentStart"] for line in deployments)[:10],
                "end": max(line["deploymentEnd"] for line in deployments)[:10],
            },
            "taxonomic": [{"scientificName": name} for name in sorted(names)],
            "resources": [_resource(name) for name in lines],
        }

    def _what(self, name: str, is_sure: bool, is_given: bool, confidence: float) -> Line:
        """A doubtful class is only a comment, so that nobody counts it as a record."""
        species = self.study.species[name] if name and is_sure else Species(UNKNOWN)
        return {
            "observationType": species.type,
            "scientificName": species.scientific_name,
            "classificationMethod": "human" if is_given else "machine",
            "classifiedBy": "" if is_given else f"cssc {__version__}",
            "classificationProbability": confidence if is_sure and not is_given else "",
            "observationComments": name and (f"class: {name}" if is_sure else f"perhaps {name}"),
        }

    @cached_property
    def _given_times(self) -> dict[tuple[str, str], list[float]]:
        times = defaultdict(list)
        for verdict in sorted(self.files, key=lambda verdict: verdict.item.time or 0):
            for name in verdict.given:
                times[verdict.item.camera, name].append(verdict.item.time or 0)
        return times

    def _times(self, item: Item) -> tuple[datetime, datetime]:
        start = self._moment(item.camera, item.time or 0, item.is_utc)
        return start, start + timedelta(seconds=item.length)

    def _moment(self, camera: str, seconds: float, is_utc: bool) -> datetime:
        zone, shown = self.study.cameras[camera].zone, datetime.fromtimestamp(seconds, UTC)
        return shown.astimezone(zone) if is_utc else shown.replace(tzinfo=zone)


def _when(camera: str, times: Iterable[datetime]) -> Line:
    start, end = map(_text, times)
    return {"deploymentID": camera, "eventStart": start, "eventEnd": end}


def _text(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def _as_path(file: str) -> str:
    """The standard forbids two dots in a row and a tilde in front, so those are percent-encoded."""
    return re.sub(r"^~|\.(?=\.)", lambda found: f"%{ord(found[0]):X}", file)


def _bounds(points: Sequence[Sequence[float]]) -> list[float]:
    axes = list(zip(*points, strict=True))
    return [*map(min, axes), *map(max, axes)]


def _resource(name: str) -> Line:
    return {
        "name": name,
        "path": f"{name}.csv",
        "profile": "tabular-data-resource",
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "schema": f"{_STANDARD}/{name}-table-schema.json",
    }
