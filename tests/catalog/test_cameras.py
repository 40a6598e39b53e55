from datetime import UTC, datetime

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from cssc.catalog.cameras import bursts, next_by_name, with_cameras
from cssc.catalog.companions import twins_among
from cssc.catalog.names import background_by_name
from cssc.catalog.table import CLIP, PHOTO, Catalog, Item
from cssc.media.capture import Capture, photo_capture
from cssc.outputs.predictions import Predictions
from cssc.outputs.visits import Visits

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC).timestamp()
CLASSES = ["deer", "empty", "fox"]


def shots(said):
    """From each path to its seconds after noon or None, and perhaps a serial number."""
    items, captures = [], {}
    for path, own in said.items():
        seconds, serial = own if isinstance(own, tuple) else (own, "")
        label = path.split("/")[0] if path.split("/")[0] in CLASSES else ""
        items.append(Item(path, PHOTO, "1", label, content=path))
        captures[path] = Capture(None if seconds is None else NOON + seconds, "", serial)
    return with_cameras(Catalog.of(items), captures)


def visits(catalog, letters, gap=30):
    """A capital is sure."""
    numbers = ["def".index(own.lower()) for own in letters]
    confidence = [0.9 if own.isupper() else 0.5 for own in letters]
    found = Predictions(
        catalog.ids, CLASSES, numbers, confidence, [False] * len(letters), background="empty"
    )
    return Visits.of(found, catalog, gap)


def brief(found):
    return [(own.camera, own.label, own.n_items) for own in found.rows]


def test_a_visit_lasts_until_the_gap_and_keeps_its_one_frame():
    times = [0, 1, 2, 600, 601, 2500, 2501, 9000]
    catalog = shots({f"a/IMG_{n}.jpg": own for n, own in enumerate(times, 8)})
    found = visits(catalog, "EDEdFDeE")
    assert brief(found) == [("a", "deer", 2), ("a", "fox", 1), ("a", "deer", 1), ("a", "empty", 1)]
    first = found.rows[0]
    assert (f"{first.start:%X} {first.end:%X}", *first[4:]) == (
        "12:00:01 12:10:00",
        0.9,
        2,
        "a/IMG_9.jpg",
    )
    assert brief(visits(catalog, "EDEdFDeE", 60))[0] == ("a", "deer", 3)
    assert visits(catalog, "EDEdFDeE", 1).by_camera()["deer"] == {"a": (2, 1)}
    assert found.by_hour()["deer"][12] == (2, 0)
    assert bursts(catalog) == [(0, 1), (1, 2), (3, 4), (5, 6)]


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
    assert [own.n_items for own in visits(catalog, "DDDD").rows] == [2, 2]


def test_a_cards_folders_and_a_moved_example_are_of_one_visit():
    said = {"a/DCIM/100MEDIA/I9998.jpg": 0, "a/DCIM/101MEDIA/I0001.jpg": 2, "deer/I9999.jpg": 1}
    assert brief(visits(shots(said), "DDD")) == [("a", "deer", 3)]


def test_missing_times_and_a_standing_clock_join_nothing():
    catalog = shots({"1.jpg": 0, "2.jpg": None, "3.jpg": None, "9.jpg": None})
    assert [own.n_items for own in visits(catalog, "DDDD").rows] == [1] * 4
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
    assert photo_capture(tmp_path / "a.jpg") == (time, "Maker One", "7")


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
