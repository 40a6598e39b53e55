"""Copies of a photo are listed, and the other frames of its camera are not."""

from functools import cache

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageOps
from skimage import data

from cssc.catalog.table import PHOTO, Item
from cssc.features import originals
from cssc.features.copies import is_edit, near_duplicates
from cssc.features.decoded import Decoded
from cssc.media.compression import Compression
from cssc.support.files import version_of
from cssc.support.packs import PackFolder
from cssc.support.workers import Worker


class Folder:
    """Photos with their previews, under their names as keys."""

    def __init__(self, path):
        self.path, self.items, self.previews = path, {}, PackFolder(path / "previews")
        self.record = path / "comparisons.npz"

    def save(self, name, picture, **options):
        picture.save(self.path / name, **{"quality": 85} | options)
        return self.add(name, self.path / name)

    def add(self, name, file):
        key = name.ljust(32)
        self.items[key] = Item(str(file), PHOTO, version_of(file), content=key)
        self.previews.add({key: Decoded.read(self.path, self.items[key], []).preview()})
        return key

    def groups(self):
        found = near_duplicates(self.items, self.path, self.previews, self.record)
        return sorted(sorted(map(str.strip, group)) for group in found)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Without a process of its own, which is slow to start."""
    monkeypatch.setattr(Worker, "call", lambda _, function, *given: function(*given))
    return Folder(tmp_path)


@cache
def night():
    return Image.fromarray(data.coffee()[50:350, 100:500] // 3)


def frame(mark=None):
    """With no clock and no noise, so that only the mark tells two frames apart."""
    picture = night().copy()
    draw = ImageDraw.Draw(picture)
    if mark == "eyes":
        for left in (30, 35):
            draw.rectangle((left, 250, left + 1, 251), (140, 140, 140))
    elif mark == "crack":
        draw.line((330, 20, 350, 32), (25, 12, 5))
    elif mark == "stain":  # As bright as its ground.
        grey = picture.convert("L").getpixel((360, 60))
        draw.ellipse((352, 52, 368, 68), (0, round(grey / 0.587), 0))
    elif mark == "elk":
        draw.ellipse((20, 200, 70, 235), (110, 110, 110))
    return picture


COPIES = {
    "half.jpg": lambda picture: (picture.resize((200, 150)), {}),
    "coarse.jpg": lambda picture: (picture, {"quality": 30}),
    "cropped.jpg": lambda picture: (picture.crop((13, 6, 391, 283)), {}),
    "zoomed.jpg": lambda picture: (picture.crop((13, 6, 391, 283)).resize((440, 330)), {}),
    "again.jpg": lambda picture: (picture, {"comment": "saved again"}),
    "other.webp": lambda picture: (picture, {}),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_is_listed_with_its_own_frame(folder, name):
    folder.save("empty.jpg", frame())
    folder.save("eyes.jpg", frame("eyes"))
    picture, options = COPIES[name](Image.open(folder.path / "eyes.jpg"))
    folder.save(name, picture, **options)
    assert folder.groups() == [sorted(["eyes.jpg", name])]


@pytest.mark.parametrize("mark", ["eyes", "crack", "stain"])
@pytest.mark.parametrize("quality", [85, 60])
def test_frames_that_differ_in_one_place_are_no_copies(folder, mark, quality):
    folder.save("marked.jpg", frame(mark))
    folder.save("empty.jpg", frame(), quality=quality)
    assert folder.groups() == []


def test_a_crop_that_matches_two_frames_does_not_join_them(folder):
    folder.save("crop.png", frame().crop((0, 0, 400, 280)))
    folder.save("empty.png", frame())
    (visited := frame()).paste((140, 140, 140), (200, 290, 204, 294))
    folder.save("visited.png", visited)
    assert folder.groups() in ([["crop.png", "empty.png"]], [["crop.png", "visited.png"]])


def test_small_steps_do_not_add_up(folder):
    """Each is a crop of the one before, with a spot that is a little brighter."""
    for step in range(3):
        pixels = np.array(frame())
        pixels[248:252, 32:36] += 2 * step
        folder.save(f"{step}.png", Image.fromarray(pixels[:, : 400 - 4 * step]))
    assert folder.groups() == [["0.png", "1.png"]]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_blocks_are_found_however_the_camera_was_held(tmp_path, orientation):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    night().save(file := tmp_path / "held.jpg", exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(file)))
    assert np.array_equal(Compression.of(file).as_stored(upright), Image.open(file))


@pytest.mark.parametrize("fate", ["deleted", "damaged", "changed"])
def test_a_file_that_cannot_be_read_as_it_was_is_no_copy(folder, fate):
    for name, quality in (("a.jpg", 90), ("b.jpg", 60), ("c.jpg", 40)):
        folder.save(name, frame(), quality=quality)
    content = (file := folder.path / "c.jpg").read_bytes()
    file.unlink()
    if fate != "deleted":
        file.write_bytes(content[:900] if fate == "damaged" else content + b"\0")
    assert folder.groups() == [["a.jpg", "b.jpg"]]


def test_comparisons_are_remembered_unless_another_rule_made_them(folder, monkeypatch):
    folder.save("a.jpg", frame())
    folder.save("b.jpg", frame(), quality=50)
    assert folder.groups() == [["a.jpg", "b.jpg"]]
    monkeypatch.setattr(originals, "misfit", lambda *_: np.inf)
    assert folder.groups() == [["a.jpg", "b.jpg"]]
    stored = dict(np.load(folder.record))
    del stored["rule"]
    np.savez(folder.record, **stored)
    assert folder.groups() == []


def test_a_cameras_frames_are_told_apart_without_decoding_them(folder, monkeypatch):
    rng, decoded = np.random.default_rng(0), []
    for number in range(3):
        noisy = cv2.add(np.asarray(frame()), rng.integers(0, 8, (300, 400, 3), np.uint8))
        folder.save(f"{number}.jpg", Image.fromarray(noisy))
    monkeypatch.setattr(originals, "read_image", lambda file, _: decoded.append(file))
    assert folder.groups() == decoded == []


def test_a_retouched_or_turned_photo_is_an_edit_but_a_frame_with_an_elk_is_not(folder):
    old = folder.save("old.jpg", frame())
    changes = {
        "brighter.jpg": ImageEnhance.Brightness(frame()).enhance(1.8),
        "turned.jpg": frame().rotate(90, expand=True),
        "cropped.jpg": frame().crop((13, 6, 391, 283)),
        "elk.jpg": frame("elk"),
    }
    edits = [n for n, new in changes.items() if is_edit(old, folder.save(n, new), folder.previews)]
    assert edits == ["brighter.jpg", "turned.jpg", "cropped.jpg"]


def test_among_a_real_cameras_frames_without_their_clock_only_the_copy_is_listed(folder, shared):
    for file in sorted((shared / "everyday/ranch").iterdir())[:40]:
        folder.save(file.name, Image.open(file).crop((0, 16, 256, 232)))
    folder.save("copy.jpg", Image.open(folder.path / file.name).resize((160, 135)))
    assert folder.groups() == [[file.name, "copy.jpg"]]


def test_a_crop_that_is_enlarged_and_saved_like_its_photo_is_no_other_frame(folder):
    folder.save("empty.jpg", frame())
    folder.save("eyes.jpg", frame("eyes"))
    crop = Image.open(folder.path / "eyes.jpg").crop((10, 7, 390, 293))
    folder.save("zoomed.jpg", crop.resize((400, 300)))
    assert folder.groups() == [["eyes.jpg", "zoomed.jpg"]]
