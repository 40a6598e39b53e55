"""A camera study goes out with what the user and the files say, and with nothing else."""

import json
from datetime import UTC, datetime

import pytest
from helpers import read_rows

import cssc
from cssc.catalog.table import CLIP, PHOTO, Item
from cssc.drivers.export import export_results
from cssc.outputs.exports.camtrap_dp import export_camtrap_dp
from cssc.outputs.exports.verdicts import Verdict, Verdicts

SIX = datetime(2024, 5, 13, 6, tzinfo=UTC).timestamp()
CAMERAS = "camera;latitude;longitude;time_zone;start;end;location\nridge;-34,9;-56,2;UTC-3;{};;\n"
PROJECT = {
    "title": "Ridge",
    "contributor": "The station",
    "sampling_design": "Simple random",
    "capture_method": "activityDetection",
    "individual_animals": "no",
    "email": "",
    "license": "CC0-1.0",
}


def frame(name, seconds, label, confidence=1.0, kind=PHOTO, **facts):
    time = None if seconds is None else SIX + seconds
    item = Item(name, kind, content=name, **{"camera": "ridge", "time": time, "clock": 1} | facts)
    given = frozenset([label] * (confidence == 1))
    return Verdict(item, label, confidence >= 0.7, confidence, given=given)


FRAMES = [
    frame("1.jpg", 0, "elk"),
    frame("2.jpg", 2, "elk", 0.9),
    frame("3..jpg", 9000, "elk", 0.5),
    frame("4.jpg", 20_000, "empty", 0.8),
    frame("5.mp4", 50_400, "hiker", 0.95, CLIP, length=10, is_utc=True),
    frame("6.jpg", None, "elk"),
]


@pytest.fixture
def export(tmp_path):
    def export(frames=FRAMES):
        export_camtrap_dp(Verdicts(tmp_path, frames, "empty"), {"hiker"}, 30, tmp_path)

    with pytest.raises(cssc.UserError, match=r"Fill in .*cameras\.csv, species\.csv, project\.csv"):
        export()
    assert not (tmp_path / "datapackage.json").exists()
    (tmp_path / "cameras.csv").write_text(CAMERAS.format("2024-05-01"), "utf-8-sig")
    species = (tmp_path / "species.csv").read_text()
    (tmp_path / "species.csv").write_text(species.replace("elk,,", "elk,Cervus canadensis,"))
    answers = "".join(f"{question},{answer},\n" for question, answer in PROJECT.items())
    (tmp_path / "project.csv").write_text(f"question,answer,help\n{answers}")
    return export


def test_each_observation_says_who_made_it_and_a_doubt_is_no_record(export, tmp_path, caplog):
    export()
    shown = "eventStart", "observationType", "scientificName", "classificationMethod"
    rows = read_rows(tmp_path / "observations.csv")
    by_level = {
        level: [tuple(map(row.get, shown)) for row in rows if row["observationLevel"] == level]
        for level in ("media", "event")
    }
    assert by_level["media"] == [
        ("2024-05-13T06:00:00-03:00", "animal", "Cervus canadensis", "human"),
        ("2024-05-13T06:00:02-03:00", "animal", "Cervus canadensis", "machine"),
        ("2024-05-13T08:30:00-03:00", "unknown", "", "machine"),
        ("2024-05-13T11:33:20-03:00", "blank", "", "machine"),
        ("2024-05-13T17:00:00-03:00", "human", "", "machine"),
    ]
    assert by_level["event"] == [by_level["media"][row] for row in (0, 2, 3, 4)]
    assert {row["count"] + row["bboxX"] for row in rows} == {""}
    (deployment,) = read_rows(tmp_path / "deployments.csv")
    assert [deployment[name] for name in ("latitude", "deploymentStart", "deploymentEnd")] == [
        *("-34.9", "2024-05-01T00:00:00-03:00", "2024-05-13T17:00:10-03:00")
    ]
    assert "understates" in caplog.text
    assert "1 files have no time or camera and are left out, such as 6.jpg" in caplog.text
    about = json.loads((tmp_path / "datapackage.json").read_text())
    assert about["taxonomic"] == [{"scientificName": "Cervus canadensis"}]
    assert about["project"]["samplingDesign"] == "simpleRandom"


def test_a_new_camera_gets_a_row_below_the_users(export, tmp_path):
    before = (tmp_path / "cameras.csv").read_bytes().rstrip()
    with pytest.raises(cssc.UserError, match=r"new rows of cameras\.csv in .* such as 'creek'"):
        export(frames := [*FRAMES, frame("7.jpg", 0, "elk", camera="creek")])
    assert (tmp_path / "cameras.csv").read_bytes() == before + b"\r\ncreek;;;;;;\r\n"
    with pytest.raises(cssc.UserError, match="line 3: give the latitude"):
        export(frames)


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        ("cameras.csv", "UTC-3", "EST", "time_zone of the camera's clock"),
        ("cameras.csv", "-34,9", "134", "latitude in decimal degrees"),
        ("cameras.csv", "2024-05-01", "05/01/2024", "write a date as"),
        ("cameras.csv", "2024-05-01", "May 2024", "write a date as"),
        ("cameras.csv", "2024-05-01", "2024-06-01", "not within its start and end"),
        ("species.csv", "Cervus canadensis", "", "give 'elk' a scientific_name"),
        ("project.csv", "Simple random", "", "must be one of simpleRandom"),
    ],
)
def test_what_is_unknown_is_asked_for(export, tmp_path, table, old, new, message):
    (tmp_path / table).write_bytes(
        (tmp_path / table).read_bytes().replace(old.encode(), new.encode())
    )
    with pytest.raises(cssc.UserError, match=message):
        export()


@pytest.mark.parametrize("start", ["30/04/2024", "4/30/2024 0:00", "30.04.2024", "30 Apr 2024"])
def test_cameras_as_a_spreadsheet_saves_them(export, tmp_path, start):
    (tmp_path / "cameras.csv").write_text(CAMERAS.format(start).replace("time_zone", "Time Zone"))
    export()
    (deployment,) = read_rows(tmp_path / "deployments.csv")
    assert deployment["deploymentStart"] == "2024-04-30T00:00:00-03:00"


def test_photos_without_times_and_a_folder_of_other_files_are_refused(photos, tmp_path):
    cssc.classify(photos, tmp_path / "out", features="lbp")
    with pytest.raises(cssc.UserError, match="needs capture times"):
        export_results(tmp_path / "out", None, False, camtrap_dp=tmp_path / "package")
    with pytest.raises(cssc.UserError, match="holds other files"):
        export_camtrap_dp(Verdicts(photos, FRAMES), set(), 30, photos)
    assert not (photos / ".cssc").exists()


TIME = {"type": "datetime", "format": "%Y-%m-%dT%H:%M:%S%z", "constraints": {"required": True}}
RULES = {
    **dict.fromkeys(
        ["deploymentStart", "deploymentEnd", "timestamp", "eventStart", "eventEnd"], TIME
    ),
    "latitude": {"type": "number", "constraints": {"required": True}},
    "longitude": {"type": "number", "constraints": {"required": True}},
    "filePublic": {"type": "boolean", "constraints": {"required": True}},
    "filePath": {"constraints": {"pattern": r"[^./~](?!.*\.\.).*"}},
    "fileMediatype": {"constraints": {"pattern": "(image|video)/.+"}},
    "classificationProbability": {"type": "number", "constraints": {"minimum": 0, "maximum": 1}},
}
"""Those of version 1.0.2 that bear on what we write. Its own schemas are only online."""


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_frictionless_finds_its_types_and_keys_in_order(export, tmp_path):
    frictionless = pytest.importorskip("frictionless")
    export()
    about, keys = json.loads((tmp_path / "datapackage.json").read_text()), {}
    del about["profile"]
    for resource in about["resources"]:
        names = [*read_rows(tmp_path / resource["path"])[0]]
        resource["schema"] = {
            "fields": [{"name": name, "type": "string"} | RULES.get(name, {}) for name in names],
            "primaryKey": names[0],
            "foreignKeys": [
                {"fields": key, "reference": {"resource": table, "fields": key}}
                for key, table in keys.items()
            ],
        }
        keys[names[0]] = resource["name"]
    report = frictionless.Package(about, basepath=str(tmp_path)).validate()
    assert report.flatten(["message"]) == []
    assert [task.stats["rows"] for task in report.tasks] == [1, 5, 9]
