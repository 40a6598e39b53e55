import os

import numpy as np
import pandas as pd
import pytest

from cssc.catalog import digests as module
from cssc.catalog.feature_table import read_table
from cssc.catalog.listing import list_folder, list_items, select
from cssc.support.errors import UserError


def make(folder, *paths):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(b"x")


def labels(folder, folder_labels="auto", label_pattern="", classes=(), max_per_class=0):
    items = select(list_items(folder, folder_labels, label_pattern), classes, max_per_class)
    return {item.id: item.label for item in items if item.usable}


def test_clutter_and_our_own_output_are_ignored(tmp_path):
    clutter = ".DS_Store cat/._x.jpg Thumbs.db .ipynb_checkpoints/a.png"
    clutter += " __MACOSX/cat/a.jpg README README.md"
    make(tmp_path, "cat/a.jpg", "out/.cssc/config.yaml", "out/samples.png", *clutter.split())
    assert [item.id for item in list_items(tmp_path)] == ["cat/a.jpg"]


def test_the_order_is_that_of_the_paths(tmp_path):
    make(tmp_path, *(paths := ["a b/x.jpg", "a.jpg", "a/x.jpg", "a0.jpg", "a/x/y.jpg", "B.jpg"]))
    assert list_folder(tmp_path).ids == sorted(paths)


def test_a_top_folder_is_a_class_as_typed(tmp_path):
    expected = {
        "007/IMG.JPG": "007",
        "NA/x/y/IMG.JPG": "NA",
        "Unlabeled/a.jpeg": "",
        "-a {1}, 'é' 猫.mp4": "",
    }
    make(tmp_path, *expected)
    assert labels(tmp_path) == expected
    assert set(labels(tmp_path, folder_labels=False).values()) == {""}


def test_links_are_followed_and_loops_end(tmp_path):
    make(tmp_path, "set/cat/a.jpg", "outside/b.jpg")
    (tmp_path / "set/dog").symlink_to(tmp_path / "outside")
    (tmp_path / "set/c.jpg").symlink_to(tmp_path / "outside/b.jpg")
    (tmp_path / "set/cat/loop").symlink_to("..")
    (tmp_path / "set/cat/far").symlink_to("../..")
    assert labels(tmp_path / "set") == {"cat/a.jpg": "cat", "dog/b.jpg": "dog", "c.jpg": ""}


def test_nothing_else_is_dropped_silently(tmp_path):
    make(tmp_path, "a.jpg", "layers.psd", os.fsdecode(b"caf\xe9.jpg"))
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "gone.jpg").symlink_to("nowhere")
    (tmp_path / "self.jpg").symlink_to("self.jpg")
    os.mkfifo(tmp_path / "pipe.jpg")
    problems = {item.id: item.problem for item in list_items(tmp_path) if not item.usable}
    assert len(problems) == 6
    assert (problems["empty.jpg"], problems["gone.jpg"]) == ("empty file", "broken link")


def test_pattern_classes_and_limit(tmp_path):
    make(tmp_path, "fi1.avi", "fi2.avi", "no1__x.avi", "ok1.avi", "zz.avi")
    found = labels(tmp_path, label_pattern="^(fi|no|ok)", classes=("fi", "no"), max_per_class=1)
    assert found == {"fi1.avi": "fi", "no1__x.avi": "no", "zz.avi": ""}


def test_no_media(tmp_path):
    with pytest.raises(UserError, match="no photos or clips"):
        labels(tmp_path)


def test_feature_tables(tmp_path):
    np.save(tmp_path / "vectors.npy", np.eye(2))
    assert labels(tmp_path) == {"0": "", "1": ""}
    pd.DataFrame(np.eye(2), index=["007", "b"]).assign(label=["NA", None]).to_csv(
        tmp_path / "features.csv", sep=";"
    )
    assert labels(tmp_path) == {"007": "NA", "b": ""}
    assert read_table(tmp_path / "features.csv").values.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id;x;y\na;1 5;2\n", "line 2: '1 5' under 'x'"),
        ("id,x\na,1\nb,nan\n", "item b"),
        ("id,x\na,1\na,2\n", "line 3.*name of its own"),
        ("1,2\n3,4\n", "needs a header"),
    ],
)
def test_bad_feature_tables(text, message, tmp_path):
    (tmp_path / "features.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        labels(tmp_path)


def test_reading_goes_on_where_it_was_cut_off(photos, tmp_path, monkeypatch):
    items, read, read_one = list_folder(photos), [], module.content_key
    expected = module.with_digests(items, photos, tmp_path / "whole.csv")

    def cut_off_at_the_tenth(path, kind):
        read.append(path)
        if len(read) == 10:
            raise KeyboardInterrupt
        return read_one(path, kind)

    monkeypatch.setattr(module, "_SECONDS_BETWEEN_SAVES", -1)
    monkeypatch.setattr(module, "_BYTES_A_TASK", 0)
    monkeypatch.setattr(module, "content_key", cut_off_at_the_tenth)
    with pytest.raises(KeyboardInterrupt):
        module.with_digests(items, photos, tmp_path / "known.csv")
    n_before = len(read)
    assert module.with_digests(items, photos, tmp_path / "known.csv") == expected
    assert read[n_before:] == [photos / file for file in items.ids[9:]]
