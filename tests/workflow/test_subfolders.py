"""Which subfolders are classes."""

import os
import shutil

import pytest
from helpers import predictions, write_photo, write_photos
from review.clients import finish, ids, post, reviewing

import cssc
from cssc.catalog.listing import MAX_DEPTH, list_folder
from cssc.drivers.config import load_config
from cssc.drivers.folder import opened
from cssc.drivers.project import Project

ALBUMS = [f"{album}/{number}.jpg" for album in ("north", "south") for number in range(4)]
LOOSE = [f"{number}.jpg" for number in range(10, 20)]


def labels_of(tmp_path, paths, rows, **choices):
    for path in paths:
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / path).write_text(path)
    lines = (f"{path},{label}\n" for path, label in rows.items())
    (tmp_path / "in/labels.csv").write_text("path,label\n" + "".join(lines))
    with opened(tmp_path / "in", tmp_path / "out", **choices) as dataset:
        return dataset.evidence.class_counts


def test_albums_are_no_classes_beside_a_table_that_says_otherwise(tmp_path):
    rows = {"north/0.jpg": "fox", "north/1.jpg": "deer", "south/0.jpg": "fox"}
    assert labels_of(tmp_path, ALBUMS, rows) == {"deer": 1, "fox": 2}
    forced = labels_of(tmp_path, ALBUMS, rows, folder_labels=True)
    assert forced == {"deer": 1, "fox": 2, "north": 2, "south": 3}


@pytest.mark.parametrize(
    ("rows", "counts"),
    [
        ({"north/0.jpg": "south", "south/0.jpg": "other"}, {"north": 3, "other": 1, "south": 4}),
        ({"north/0.jpg": "east"}, {"east": 1, "north": 3, "south": 4}),
        ({"10.jpg": "east", "11.jpg": "west"}, {"east": 1, "north": 4, "south": 4, "west": 1}),
        (dict.fromkeys(ALBUMS[:4], "up"), {"south": 4, "up": 4}),
    ],
)
def test_a_table_may_correct_extend_or_rename_class_folders(tmp_path, rows, counts):
    assert labels_of(tmp_path, ALBUMS + LOOSE, rows) == counts


@pytest.mark.parametrize(
    ("rows", "choices"),
    [
        ({"north/0.jpg": "fox", "south/0.jpg": "deer"}, {}),
        ({"north/0.jpg": "fox", "north/1.jpg": "deer"}, {}),
        ({}, {"names": "fox,deer"}),
    ],
)
def test_where_it_could_be_either_both_options_are_named(tmp_path, rows, choices):
    with pytest.raises(cssc.UserError, match=r"--folder-labels.*--no-folder-labels"):
        labels_of(tmp_path, ALBUMS, rows, **choices)
    assert "north" not in labels_of(tmp_path, ALBUMS, rows, folder_labels=False, **choices)


def test_years_in_a_wrapper_give_no_class(tmp_path, caplog):
    folder = tmp_path / "in"
    for number in range(12):
        kind = ("across", "down")[number % 2]
        write_photo(folder / f"images/{2022 + number % 3}/{kind}{number}.png", kind, number)
    assert not cssc.classify(folder, tmp_path / "out", features="lbp").classes
    assert "--folder-labels" in caplog.text
    (folder / "labels.csv").write_text("path,label\nacross0.png,across\ndown1.png,down\n")
    found = cssc.classify(folder, tmp_path / "out", features="phog,lbp", closed=True).labels()
    assert all(path.rpartition("/")[2].startswith(label) for path, label in found.items())


def test_corrections_on_the_page_do_not_turn_classes_into_albums(photos, tmp_path):
    new = {"across/across0.png": "x", "across/across1.png": "y", "down/down0.png": "x"}
    with reviewing(photos, tmp_path / "out", features="lbp") as client:
        for path, label in new.items():
            post(client, "label", [ids(client)[path]], label)
        assert not finish(client)["problem"]
    row = predictions(tmp_path / "out")["down/down1.png"]
    assert (row["label"], row["source"]) == ("down", "given")


def test_a_class_name_is_one_line(tmp_path):
    assert labels_of(tmp_path, ["a\n\nb/0.jpg", "c/1.jpg"], {}) == {"a b": 1, "c": 1}


def test_folders_nested_past_the_limit_are_refused(tmp_path):
    deepest = tmp_path.joinpath("in", *"d" * MAX_DEPTH)
    write_photo(deepest / "a.png", "down", 0)
    assert len(list_folder(tmp_path / "in")) == 1
    os.mkdir(deepest / "d")
    with pytest.raises(cssc.UserError, match=f"limit of {MAX_DEPTH}"):
        cssc.classify(tmp_path / "in", tmp_path / "out")


def test_a_new_folder_in_a_checkout_gets_the_commands_descriptors(tmp_path):
    shutil.copy(cssc.drivers.TEMPLATE / "config.yaml", tmp_path)
    folder = write_photos(tmp_path / "data/mine", 1, 1)
    with opened(folder, tmp_path / "out") as by_command:
        for config in ("config.yaml", "absent.yaml"):
            project = Project(load_config(tmp_path / config), tmp_path)
            assert (
                project["mine"].options.descriptors
                == by_command.options.descriptors
                == ["recommended"]
            )
            assert project["demo_photos"].options.descriptors == ["auto"]
            assert project["hockeyfight"].options.descriptors == ["stip", "mosift"]
