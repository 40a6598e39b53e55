"""Times outside the usual EXIF tags, and what a run says of them."""

import json
import struct
from datetime import UTC, datetime
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from cssc.catalog.cameras import with_cameras
from cssc.catalog.listing import list_items
from cssc.catalog.stamps import stamps_of
from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.features.cache import FeatureCache
from cssc.features.captures import captures_of
from cssc.media.capture import Capture, clip_capture, photo_capture
from cssc.options import Options
from cssc.outputs.visits import Visits
from cssc.run.camera_notes import explain_cameras
from cssc.support.packs import PackFolder
from cssc.verdicts.predictions import Predictions

SIX = datetime(2024, 5, 13, 6, tzinfo=UTC).timestamp()


def test_a_reconyx_photo_is_read_again_despite_an_older_cache(shared, tmp_path):
    item = Item("Reconyx_HC500_Hyperfire.jpg", PHOTO, content="0" * 32)
    PackFolder(tmp_path / "captures-1").add({item.content: json.dumps([None, "", ""]).encode()})
    found = captures_of([item], shared / "fixtures/inputs/reconyx", FeatureCache(tmp_path))
    time = datetime(2020, 3, 16, 10, tzinfo=UTC).timestamp()
    assert found[item.content] == Capture(time, "", "H500EE06130468")


@pytest.mark.parametrize(
    "parts",
    [
        {0: b"\x01\xf1\3\0", 22: struct.pack(">6H", 0, 0, 6, 5, 13, 2024), 42: b"S\x001\0"},
        {0: b"RECONYXUF", 59: struct.pack("<5BH", 0, 0, 6, 13, 5, 2024), 75: b"S1"},
        {0: b"RECONYXH2", 62: struct.pack("<6H", 0, 0, 6, 13, 5, 2024), 126: b"S\x001\0"},
    ],
)
def test_each_layout_of_reconyxs_note(parts, tmp_path):
    note = bytearray(160)
    for start, part in parts.items():
        note[start : start + len(part)] = part
    for length, capture in ((160, Capture(SIX, "", "S1")), (30, Capture())):
        (exif := Image.Exif()).get_ifd(IFD.Exif)[Base.MakerNote] = bytes(note[:length])
        Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif)
        assert photo_capture(tmp_path / "a.jpg") == capture


@pytest.mark.parametrize(
    ("tags", "capture"),
    [
        ({}, Capture(SIX - 7200, is_utc=True)),
        ({"com.apple.quicktime.creationdate": "2024-05-13T06:00:00+0200"}, Capture(SIX)),
    ],
)
def test_a_clip_says_whether_its_time_is_utc(tags, capture, tmp_path):
    with av.open(tmp_path / "a.mov", "w", options={"movflags": "use_metadata_tags"}) as clip:
        clip.metadata.update({"creation_time": "2024-05-13T04:00:00Z", **tags})
        stream = clip.add_stream("mpeg4", 10, width=16, height=16)
        frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), "u1"))
        clip.mux([*stream.encode(frame), *stream.encode()])
    assert clip_capture(tmp_path / "a.mov") == capture


@pytest.mark.parametrize(
    ("name", "camera", "is_utc"),
    [
        ("4711_20240513_060000_0001.jpg", "4711", False),
        ("StationA__2024-05-13__06-00-00(1).JPG", "StationA", False),
        ("x/IMG_20240513_060000.jpg", "", False),
        ("Gate_01_20240513060000123.mp4", "Gate_01", False),
        ("2024-05-13T06.00.00Z.jpg", "", True),
        ("PXL_20240513_060000123.mp4", "", True),
    ],
)
def test_a_name_gives_the_time_and_the_camera(name, camera, is_utc):
    assert stamps_of([name]) == {name: (SIX, camera, is_utc)}


def test_counters_are_neither_times_nor_cameras():
    for count in (9, 200):
        assert not stamps_of(f"20240513_{n:06}.jpg" for n in range(count))
    assert not stamps_of(["IMG_0001.jpg", "13052024_060000.jpg", "20241399_060000.jpg"])
    names = (f"{camera}_{n:04}_20240513_0{n}0000.jpg" for camera in "AB" for n in range(5))
    assert {stamp.camera for stamp in stamps_of(names).values()} == {"A", "B"}


def test_names_alone_give_the_visits(shared):
    files = list_items(shared / "fixtures/inputs/time-in-name")
    catalog = with_cameras(files, {"": Capture()})
    found = Predictions(catalog.ids, [*"abc"], sorted([0, 1, 2] * 12), [1.0] * 36, [True] * 36)
    assert Visits.of(found, catalog, 30).by_camera() == {name: {"4711": (4, 0)} for name in "abc"}


@pytest.mark.parametrize(
    ("captures", "said"),
    [
        ({"1.jpg": Capture(SIX), "2.jpg": Capture(SIX + 1)}, ""),
        ({"1.jpg": Capture()}, "no visits are counted"),
        ({"13.05.2024 06-00.jpg": Capture()}, "'13.05.2024 06-00.jpg' may hold a time"),
        ({"1.jpg": Capture(SIX), "2.jpg": Capture()}, "(1, such as '2.jpg') count as a visit each"),
        ({"1.jpg": Capture(SIX), "2.jpg": Capture(SIX - 9)}, "the time goes back at '2.jpg'"),
        ({"1.mp4": Capture(SIX, is_utc=True)}, "only in UTC"),
    ],
)
def test_the_run_says_what_it_lacks_or_assumes(captures, said, caplog):
    def explain(files):
        catalog = Catalog.of(Item(file, PHOTO, content=file) for file in files)
        dataset = SimpleNamespace(name="", options=Options())
        explain_cameras(dataset, with_cameras(catalog, files), ["elk", "empty"])

    explain(captures)
    assert [said in line for line in caplog.messages] == [True] * bool(said)
    caplog.clear()
    remedied = {
        f"cam1_{datetime.fromtimestamp(capture.time or SIX, UTC):%Y%m%d_%H%M%S}{file[-4:]}": capture
        for file, capture in captures.items()
    }
    explain(remedied)
    assert not caplog.messages


def test_an_inspection_hears_of_visits_only_if_it_asks(caplog):
    files = Catalog.of([Item("1.jpg", PHOTO, content="1")])
    catalog = with_cameras(files, {"1": Capture()})
    for options in (Options(), Options(visit_gap=5)):
        assert not caplog.messages
        explain_cameras(SimpleNamespace(name="", options=options), catalog, ["crack", "good"])
    assert "no visits are counted" in caplog.text
