"""No item of a training set gives away one on another side."""

import csv
import random
import shutil
from collections import Counter, defaultdict

import pytest
from helpers import read_rows, write_photo
from PIL import Image
from sklearn.datasets import load_files

import cssc
from cssc.catalog.table import PHOTO, Item
from cssc.drivers.export import export_results
from cssc.outputs.exports import selection
from cssc.outputs.exports.kinship import Kinship
from cssc.outputs.exports.selection import Selection
from cssc.outputs.exports.sides import Draw, parse_shares, sides_of_folders
from cssc.outputs.exports.verdicts import Verdict, Verdicts

SHARES = parse_shares("80,10,10")


def verdict(path, label="cat", given=True, key=None, **facts):
    item = Item(path, PHOTO, content=key or path, **facts)
    return Verdict(item, label, True, given=frozenset([label] * given))


def select(files, results=None, copies=(), is_scene=True):
    """The side of each path that is exported, and the reason of each other."""
    verdicts, draw = Verdicts(None, files, copies=copies), results and Draw.load(results, SHARES)
    chosen = Selection(verdicts, Kinship.of(verdicts, is_scene), draw)
    if draw:
        draw.save()
    sides = {files[row].item.file: chosen.sides[row] for row in chosen.kept()}
    return sides, {files[row].item.file: why[0] for row, why in chosen.left_out.items()}


def shots(rng, count):
    """Bursts of up to three, of which some have RAW files or copies. Also each file's burst."""
    files, bursts = [], {}
    for burst in range(count):
        label = rng.choice(["cat", "cat", "dog"])
        for frame in range(rng.randint(1, 3)):
            name, given = f"{burst}-{frame}", rng.random() < 0.6
            time = {"time": 1000 * (burst + 1) + frame, "clock": 1}
            new = [verdict(f"{name}.jpg", label, given, **time)]
            new += [verdict(f"{name}.dng", label, given)] * (rng.random() < 0.2)
            new += [verdict(f"copy {name}.jpg", label, False, f"{name}.jpg")] * (rng.random() < 0.2)
            files += new
            bursts |= {made.item.file: burst for made in new}
    return files, bursts


@pytest.mark.parametrize("seed", range(5))
def test_drawn_sides_keep_bursts_whole_and_last_while_the_folder_grows(tmp_path, seed):
    files, bursts = shots(rng := random.Random(seed), 300)
    first = select([file for file in files if rng.random() < 0.6], tmp_path)[0]
    sides = select(files, tmp_path)[0]
    given = {file.item.file for file in files if file.given}
    by_burst = defaultdict(set)
    for path, side in sides.items():
        by_burst[bursts[path]].add(side)
        assert side == "train" or path in given
        assert path not in given or first.get(path, side) == side
    assert max(map(len, by_burst.values())) == 1
    assert not any(path.removeprefix("copy ") in sides for path in sides if "copy" in path)
    for label in ("cat", "dog"):
        stills = (f.item.file for f in files if f.label == label and f.item.file.endswith("jpg"))
        counts = Counter(sides[path] for path in stills if path in sides)
        assert all(0.08 < counts[side] / counts.total() < 0.13 for side in ("val", "test"))


def test_the_same_files_get_the_same_sides_in_any_order(tmp_path):
    files = [verdict(f"{number}.jpg") for number in range(50)]
    for name in "ab":
        (tmp_path / name).mkdir()
    assert select(files, tmp_path / "a") == select(files[::-1], tmp_path / "b")


def test_a_new_frame_that_joins_two_sides_moves_nothing(tmp_path):
    files = [verdict(f"{n}.jpg", time=100 * n + 1, clock=1) for n in range(20)]
    before = select(files, tmp_path)[0]
    between = [verdict(f"{n}b.jpg", time=100 * n + 51, clock=1) for n in range(20)]
    sides, left_out = select(files + between, tmp_path)
    assert set(sides.values()) == {"test"}
    assert all(before.get(path, "test") == "test" for path in sides)
    assert set(left_out.values()) == {selection.RELATED}


def test_untimed_frames_of_one_class_are_a_burst_unless_they_are_the_whole_folder(tmp_path):
    files = [verdict(f"{n}.jpg", "ab"[n // 5 % 2], clock=1) for n in range(200)]
    sides = select(files, tmp_path)[0]
    assert all(sides[f"{n}.jpg"] == sides[f"{n - n % 5}.jpg"] for n in range(200))
    parts = [verdict(f"good/{n}.png", "good", clock=1) for n in range(100)]
    assert Counter(select(parts, tmp_path)[0].values()) == {"train": 80, "val": 10, "test": 10}


def test_the_folders_splits_stay_and_what_would_leak_or_mislead_is_left_out():
    files = [
        verdict("training/cat/a.jpg", key="same"),
        verdict("valid/cat/a.jpg", key="same"),
        verdict("training/cat/small.jpg"),
        verdict("training/cat/large.jpg"),
        verdict("training/cat/b.jpg", key="disputed"),
        verdict("training/dog/b.jpg", "dog", key="disputed"),
        verdict("training/dog/odd.jpg", "dog")._replace(is_suspect=True),
        verdict("training/dog/odd.dng", "dog"),
        verdict("valid/guess.jpg", given=False),
        verdict("valid/cat/frame.jpg", time=10, clock=1),
        verdict("next frame.jpg", given=False, time=11, clock=1),
        verdict("loose.jpg", given=False),
    ]
    sides, left_out = select(files, copies=[["training/cat/large.jpg", "training/cat/small.jpg"]])
    assert sides == {
        "valid/cat/a.jpg": "val",
        "training/cat/large.jpg": "train",
        "valid/cat/frame.jpg": "val",
        "loose.jpg": "train",
    }
    assert [*map(left_out.get, (file.item.file for file in files))] == [
        *(selection.CROSSING_COPY, None, selection.COPY, None, *[selection.DISPUTED] * 2),
        *(*[selection.SUSPECT] * 2, selection.UNCHECKED, None, selection.RELATED, None),
    ]


def test_only_the_sides_that_the_folder_lacks_are_drawn(tmp_path):
    files = [verdict(f"{side}/cat/{n}.jpg") for side in ("train", "test") for n in range(20)]
    sides = select(files, tmp_path)[0]
    moves = Counter((path.partition("/")[0], side) for path, side in sides.items())
    assert moves == {("test", "test"): 20, ("train", "train"): 18, ("train", "val"): 2}


@pytest.mark.parametrize(
    ("folders", "sides"),
    [
        ("data/seg_train/a data/seg_test/a data/seg_pred", "train,test,"),
        ("a/train a/Validation", "train,val"),
        ("train test1 test2", "train,test1,test2"),
        ("train/a train/b", ","),
        ("bullet_train test", ","),
    ],
)
def test_which_folders_are_splits(folders, sides):
    paths = [f"{folder}/1.jpg" for folder in folders.split()]
    assert sides_of_folders(paths, {"a", "b", "bullet_train"}) == sides.split(",")


@pytest.mark.parametrize("typed", ["", "80", "80,10,5", "0,50,50", "110,-10", "a,b", "nan,1"])
def test_wrong_shares_are_refused(typed):
    with pytest.raises(cssc.UserError, match="such as 80,10,10"):
        parse_shares(typed)


def test_with_tags_val_has_only_the_tags_that_were_given():
    tagged = verdict("val/a.jpg")._replace(tags=(("sofa", True),))
    files = [tagged, tagged._replace(item=Item("train/b.jpg", PHOTO, content="b"))]
    verdicts = Verdicts(None, files)
    chosen = Selection(verdicts, Kinship.of(verdicts, False), None)
    assert [chosen.names(0), chosen.names(1)] == [["cat"], ["cat", "sofa"]]


@pytest.fixture
def exported(tmp_path, caplog):
    """First without sides, and then into the same folder with them."""
    for kind, name in (("across", "-a"), ("down", "down")):
        for number in range(14):
            home = tmp_path / "in" / (name if number < 10 else "")
            write_photo(home / f"{kind}{number}.png", kind, number)
    shutil.copy(tmp_path / "in/down/down0.png", tmp_path / "in/again.png")
    cssc.classify(tmp_path / "in", out := tmp_path / "out", features="lbp")
    export_results(out, tmp_path / "set", False)
    (tmp_path / "set/metadata.csv").write_text("my notes")
    export_results(out, tmp_path / "set", False, split="60,20,20")
    assert (tmp_path / "set/metadata.csv").read_text() == "my notes"
    (tmp_path / "set/metadata.csv").unlink()
    assert "too few items to score" in caplog.text
    return tmp_path / "set"


def test_scikit_learn_reads_each_side_as_its_metadata_says(exported):
    assert {path.name for path in exported.glob("*/")} == {"train", "val", "test"}
    assert read_rows(exported / "left_out.csv")[0]["second_path"] == "down/down0.png"
    for side in ("train", "val", "test"):
        found = load_files(exported / side, load_content=False)
        with (exported / side / "metadata.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        labels = {str(exported / side / row["file_name"]): row["label"].lstrip("'") for row in rows}
        assert labels == {
            str(file): found.target_names[number]
            for file, number in zip(found.filenames, found.target, strict=True)
        }
        assert side == "train" or [row["source"] for row in rows] == ["given"] * 6
        assert all(
            (exported.with_name("in") / row["original"].lstrip("'")).exists() for row in rows
        )


@pytest.mark.slow
def test_so_does_hugging_faces_imagefolder(exported, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    datasets = pytest.importorskip("datasets")
    found = datasets.load_dataset("imagefolder", data_dir=exported, cache_dir=tmp_path / "cache")
    assert set(found) == {"train", "validation", "test"}
    assert len(found["train"]) == len(read_rows(exported / "train/metadata.csv"))
    for row in found["test"]:
        with Image.open(tmp_path / "in" / row["original"].lstrip("'")) as original:
            assert row["image"].tobytes() == original.tobytes()


def test_an_update_without_the_option_keeps_the_drawn_sides(exported, tmp_path):
    before = set(exported.rglob("*"))
    for root in (exported, tmp_path / "plain"):
        export_results(tmp_path / "out", root, False)
    assert set(exported.rglob("*")) == before
    assert "val" not in {path.name for path in (tmp_path / "plain").iterdir()}
