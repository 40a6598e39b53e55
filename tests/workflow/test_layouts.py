"""Classes inside stations, and masks beside photos."""

import shutil

import pytest
from helpers import write_photo
from PIL import Image

from cssc.catalog.listing import list_items
from cssc.catalog.stations import Nesting
from cssc.drivers.folder import opened
from cssc.run.folder_notes import explain_subfolders


def read(folder, tmp_path, **options):
    with opened(folder, tmp_path / "out", **options) as dataset:
        explain_subfolders(dataset)
        return len(dataset.catalog.usable_rows), dataset.evidence.class_counts


def test_the_species_inside_the_stations_are_the_classes(shared, tmp_path, caplog):
    folder = shutil.copytree(shared / "fixtures/inputs/station-species", tmp_path / "in")
    assert read(folder, tmp_path) == (48, {"elk": 8, "empty": 8, "skunk": 8})
    assert "'StationA/elk', are taken for the classes" in caplog.text
    assert read(folder, tmp_path, folder_labels=True)[1] == {"StationA": 24, "StationB": 24}
    assert read(folder, tmp_path, folder_labels=False)[1] == {}


def both(outer, inner):
    return [f"{first}/{second}/a" for first in outer.split() for second in inner.split()]


@pytest.mark.parametrize(
    ("paths", "classes"),
    [
        (both("ridge creek", "elk fox"), "elk fox"),
        ([*both("all/ridge all/creek", "elk fox"), "all/ridge/b", "all/hill/b"], "elk fox"),
        (both("ridge/cam1 creek/DCIM/100RECNX", "elk fox unlabelled"), "elk fox"),
        ([*both("2024_cam1", "elk fox"), "2024_cam1/b", "101_EAST/b", "hare/b"], "elk fox hare"),
        ([*both("cat dog", "indoor outdoor"), "b"], "cat dog"),
        (both("cat dog", "train test 2023 2024 images"), "cat dog"),
        (both("cat dog", "old"), "cat dog"),
        (both("cam1 cam2", "card1 card2 May June"), ""),
        (["site1/ridge/a", "site1/hill/a", "site2/creek/a"], ""),
        ([*both("2023 2024", "Easter Summer"), *both("2023", "a b c d e")], ""),
        (both("train test", "cat dog"), "cat dog"),
        ([*both("train/cam1 test/cam2", "elk fox"), "train/cam1/b", "test/b"], "elk fox"),
        (both("train/cat train/dog test/cat", "day night"), "cat dog"),
    ],
)
def test_the_same_inner_names_are_the_evidence(paths, classes):
    assert set(Nesting.of(paths).labels()) - {""} == set(classes.split())


def test_unused_inner_folders_are_named_with_a_remedy_that_works(tmp_path, caplog):
    for seed, path in enumerate(["ridge/elk/a", "ridge/fox/b", "ridge/c", "creek/d"]):
        write_photo(tmp_path / f"in/{path}.png", "down", seed)
    assert read(tmp_path / "in", tmp_path)[1] == {"creek": 1, "ridge": 3}
    assert "'ridge/elk' are not taken" in caplog.text
    for number, name in enumerate(("ridge", "creek"), 1):
        (tmp_path / "in" / name).rename(tmp_path / f"in/site{number}")
    assert read(tmp_path / "in", tmp_path)[1] == {"elk": 1, "fox": 1}


def test_stations_inside_splits_do_not_become_the_classes_unsaid(tmp_path, caplog):
    for seed, path in enumerate(both("train/ridge train/creek test/ridge", "elk fox")):
        write_photo(tmp_path / f"in/{path}.png", "down", seed)
    assert read(tmp_path / "in", tmp_path)[1] == {"creek": 2, "ridge": 4}
    assert "'creek/elk' are not taken" in caplog.text


@pytest.mark.parametrize("options", [{}, {"folder_labels": True}])
def test_masks_are_left_out_and_a_line_says_so(options, shared, tmp_path, caplog):
    folder = shutil.copytree(shared / "fixtures/inputs/mask-folder", tmp_path / "in")
    assert read(folder, tmp_path, **options) == (38, {"blowhole": 6, "crack": 6, "good": 26})
    assert "masks (12, such as 'ground_truth/blowhole/000_mask.png')" in caplog.text


@pytest.mark.parametrize(
    "name", ["masks/{}.png", "SegmentationClass/{}.png", "cat/{}_label.bmp", "cat/{}.png"]
)
def test_only_a_flat_picture_with_its_photos_name_is_a_mask(name, tmp_path):
    for number in range(3):
        write_photo(tmp_path / f"cat/{number}.jpg", "down", number)
        write_photo(tmp_path / name.format(number), "across", number)
    assert len(list_items(tmp_path).usable_rows) == 6
    for number in range(3):
        (mask := Image.new("L", (48, 48))).paste(255, (number, 9, 30, 30))
        mask.save(tmp_path / name.format(number))
    assert list_items(tmp_path).usable().ids == [f"cat/{number}.jpg" for number in range(3)]
    for number in range(3):
        (tmp_path / name.format(number)).rename(tmp_path / name.format(f"x{number}"))
    assert len(list_items(tmp_path).usable_rows) == 6


@pytest.mark.parametrize("place", ["labels.csv", "train/labels.csv"])
def test_a_bare_name_means_the_photo_and_not_its_mask(place, tmp_path):
    (tmp_path / "in/train/masks").mkdir(parents=True)
    for number in range(3):
        write_photo(tmp_path / f"in/train/images/{number}.jpg", "down", number)
        Image.new("L", (48, 48)).save(tmp_path / f"in/train/masks/{number}.png")
    (tmp_path / "in" / place).write_text("id,label\n0,a\n1,b\n")
    assert read(tmp_path / "in", tmp_path) == (3, {"a": 1, "b": 1})
