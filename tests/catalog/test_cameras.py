from datetime import UTC, datetime

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from cssc.catalog.cameras import UNKNOWN_CAMERA, bursts, next_by_name, resets, with_cameras
from cssc.catalog.companions import twins_among
from cssc.catalog.names import background_by_name
from cssc.catalog.table import CLIP, PHOTO, Catalog, Item
from cssc.media.capture import Capture, photo_capture
from cssc.outputs.visits import Visits, sequences_csv
from cssc.verdicts.predictions import Predictions

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC).timestamp()
CLASSES = ["deer", "empty", "fox"]


def shots(said):
    """From each path to its seconds after noon or None, and perhaps a serial. A clip's are UTC."""
    items, captures = [], {}
    for path, facts in said.items():
        seconds, serial = facts if isinstance(facts, tuple) else (facts, "")
        label = next((part for part in path.split("/") if part in CLASSES), "")
        is_utc = path.endswith(".mp4")
        items.append(Item(path, PHOTO, "1", label, content=path))
        captures[path] = Capture(None if seconds is None else NOON + seconds, "", serial, is_utc)
    return with_cameras(Catalog.of(items), captures)


def visits(catalog, letters, gap=30):
    """A capital is sure."""
    numbers = ["def".index(letter.lower()) for letter in letters]
    confidence = [0.9 if letter.isupper() else 0.5 for letter in letters]
    found = Predictions(
        catalog.ids, CLASSES, numbers, confidence, [False] * len(letters), background="empty"
    )
    return Visits.of(found, catalog, gap)


def brief(found):
    return [(visit.camera, visit.label, visit.n_items) for visit in found.rows]


def test_a_visit_lasts_until_the_gap_and_keeps_its_one_frame():
    times = [0, 1, 2, 600, 661, 2500, 2501, 9000]
    catalog = shots({f"a/IMG_{n}.jpg": time for n, time in enumerate(times, 8)})
    found = visits(catalog, "EDEdFDeE")
    assert brief(found) == [("a", "deer", 2), ("a", "fox", 1), ("a", "deer", 1), ("a", "empty", 1)]
    first = found.rows[0]
    assert (f"{first.start:%X} {first.end:%X}", *first[4:7]) == (
        "12:00:01 12:10:00",
        0.9,
        2,
        "a/IMG_9.jpg",
    )
    assert brief(visits(catalog, "EDEdFDeE", 60))[0] == ("a", "deer", 3)
    assert visits(catalog, "EDEdFDeE", 1).by_camera()["deer"] == {"a": (2, 1)}
    assert found.by_hour()["deer"][12] == (2, 0)
    assert bursts(catalog) == [(0, 1), (1, 2), (5, 6)]


@pytest.mark.parametrize(
    "said",
    [
        {"1.jpg": 5, "2.jpg": 6, "3.jpg": 0, "4.jpg": 1},  # The clock was reset.
        {"a/1.jpg": 0, "a/2.jpg": 1, "b/3.jpg": 2, "b/4.jpg": 3},
        {"1.jpg": (0, "A"), "2.jpg": (2, "A"), "3.jpg": (1, "B"), "4.jpg": (3, "B")},
    ],
)
def test_strangers_are_not_joined(said):
    assert sorted(bursts(catalog := shots(said))) == [(0, 1), (2, 3)]
    assert [visit.n_items for visit in visits(catalog, "DDDD").rows] == [2, 2]


def test_a_cards_folders_and_a_moved_example_are_of_one_visit():
    said = {"a/DCIM/100MEDIA/I9998.jpg": 0, "a/DCIM/101MEDIA/I0001.jpg": 2, "deer/I9999.jpg": 1}
    assert brief(visits(shots(said), "DDD")) == [("a", "deer", 3)]


@pytest.mark.parametrize("names", [("2024_cam1", "2024_cam2"), ("101_EAST", "102_WEST")])
def test_cameras_whose_names_start_with_numbers_stay_apart(names):
    said = {f"{name}/{folder}/1.jpg": 0 for name in names for folder in ("2024-05", "100RECNX")}
    assert set(shots(said).columns["camera"]) == set(names)


TWO_CAMERAS = {"a/I1.jpg": 0, "a/I4.jpg": 9000, "b/I1.jpg": 10, "b/I2.jpg": 20, "b/I3.jpg": 9900}


@pytest.mark.parametrize(
    ("frames", "examples", "camera"),
    [
        (TWO_CAMERAS, {"deer/I2.jpg": 5000, "deer/I3.jpg": 5001}, "a"),
        (TWO_CAMERAS, {"b/deer/I5.jpg": 9901}, "b"),
        (TWO_CAMERAS, {"deer/renamed.jpg": 5000, "deer/I2.jpg": None}, UNKNOWN_CAMERA),
        (TWO_CAMERAS, {"deer/I500.jpg": 20000}, UNKNOWN_CAMERA),
        (TWO_CAMERAS, {"deer/b/renamed.jpg": 5000}, "b"),
        ({"a/I1.jpg": 0}, {"deer/renamed.jpg": 5000}, "a"),
        ({"a/I1.jpg": (0, "A"), "b/I1.jpg": (0, "B")}, {"deer/x.jpg": (5000, "B")}, "b"),
    ],
)
def test_a_moved_burst_invents_no_camera(frames, examples, camera):
    catalog = shots(frames | examples)
    assert {item.camera for item in catalog if item.label} == {camera}
    assert not resets(catalog)


def test_a_reset_is_named_by_its_first_file():
    assert resets(shots({"1.jpg": 5, "2.jpg": 6, "3.jpg": 0, "4.jpg": 1, "5.mp4": 9})) == ["3.jpg"]


def test_a_new_visit_starts_at_exactly_the_gap():
    found = visits(shots({"1.jpg": 0, "2.jpg": 1799, "3.jpg": 3599}), "DDD")
    assert [visit.n_items for visit in found.rows] == [2, 1]


@pytest.mark.parametrize(
    ("letters", "rows"),
    [
        ("DfD", ["deer,0.9,3,0.jpg,yes"]),
        ("fdd", ["deer,0.5,3,0.jpg,no"]),
        ("EfE", ["fox,0.5,1,1.jpg,no"]),
        ("DfF", ["deer,0.9,1,0.jpg,yes", "fox,0.9,2,1.jpg,yes"]),
    ],
)
def test_doubt_alone_makes_no_second_species_and_no_sure_visit(letters, rows):
    found = visits(shots({f"{n}.jpg": n for n in range(3)}), letters)
    header, *lines = sequences_csv(found.rows).splitlines()
    assert header == "camera,start,end,label,confidence,n_items,first_path,sure"
    assert [line.split(",", 3)[3] for line in lines] == rows


def test_a_time_in_utc_is_not_charted_as_local():
    found = visits(shots({"1.mp4": 0, "2.mp4": 600}), "DD")
    assert (sum(found.by_hour()["deer"][12]), found.by_hour(True)["deer"][12]) == (0, (1, 0))
    assert "12:00:00Z,2024-05-01 12:10:00Z" in sequences_csv(found.rows)


def test_the_stills_before_the_clips_tell_the_zone():
    said = {"1.jpg": 0, "2.mp4": 3 - 7200, "3.jpg": 9000, "4.mp4": 9002 - 7200, "5.mp4": 18000}
    found = visits(shots(said), "DDDDD").rows
    assert [(f"{v.start:%X}", v.n_items, v.is_utc) for v in found] == [
        ("12:00:00", 2, False),
        ("14:30:00", 2, False),
        ("19:00:00", 1, False),
    ]


def test_missing_times_and_a_standing_clock_join_nothing():
    catalog = shots({"1.jpg": 0, "2.jpg": None, "3.jpg": None, "9.jpg": None})
    assert [visit.n_items for visit in visits(catalog, "DDDD").rows] == [1] * 4
    assert (bursts(catalog), next_by_name(catalog)) == ([], [(1, 2)])
    assert visits(shots({f"{n}.jpg": 0 for n in range(20)}), "D" * 20) is None


@pytest.mark.parametrize(
    ("stamp", "time"), [("2024:05:01 12:00:00", NOON), ("0000:00:00 00:00:00", None), ("", None)]
)
def test_exif_gives_the_time_and_the_camera(stamp, time, tmp_path):
    exif = Image.Exif()
    exif[Base.Make], exif[Base.Model] = "Maker\0", "One"
    exif.get_ifd(IFD.Exif).update({Base.DateTimeOriginal: stamp, Base.BodySerialNumber: "7"})
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif)
    assert photo_capture(tmp_path / "a.jpg") == Capture(time, "Maker One", "7")


@pytest.mark.parametrize(
    ("still", "clip", "seconds", "is_twin"),
    [
        ("a.heic", "a.MOV", 3, True),
        ("a.MP.jpg", "a.MP", 2, True),
        ("a.jpg", "a.mp4", 10, False),
        ("a.jpg", "a.avi", 3, False),
        ("x/a.jpg", "a.mov", 3, False),
    ],
)
def test_only_a_phones_moment_follows_its_still(still, clip, seconds, is_twin):
    items = [Item(still, PHOTO), Item(clip, CLIP, length=seconds)]
    assert twins_among(items) == [(0, 1)] * is_twin


@pytest.mark.parametrize(
    ("classes", "background"),
    [
        (["deer", "Empty"], "Empty"),
        (["fight", "noFight"], "noFight"),
        (["cat", "dog"], ""),
        (["no"], ""),
    ],
)
def test_the_background_by_its_name(classes, background):
    assert background_by_name(classes) == background
