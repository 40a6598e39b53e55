"""One picture, one verdict: in a batch, in a program, and as files arrive."""

import io
import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from helpers import cssc as command
from helpers import predictions, write_photo, write_photos, write_recording
from PIL import Image

import cssc
from cssc.drivers import watch
from cssc.drivers.watch import Watcher

KINDS = "across", "down"
COLUMNS = ["label", "confidence", "sure", "score", "x", "y", "width", "height"]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    root = tmp_path_factory.mktemp("taught")
    cssc.classify(write_photos(root / "first"), root / "out", features="sift,lbp")
    return root / "out/sorter.npz"


@pytest.fixture
def batch(tmp_path):
    paths = [
        write_photo(tmp_path / f"batch/{k}{n}.png", k, 100 + n) for k in KINDS for n in range(3)
    ]
    blocks = np.random.default_rng(0).integers(256, size=(4, 4, 3), dtype=np.uint8)
    Image.fromarray(blocks).resize((48, 48)).save(stranger := tmp_path / "batch/stranger.png")
    return [*paths, stranger]


def verdicts(sorter, places, out, **options):
    found = cssc.classify(places, out, sorter=sorter, **options)
    rows = zip(found.rows(), found.unusualness, strict=True)
    return {path.rpartition("/")[2]: (*said, score) for (path, *said, _), score in rows}


@pytest.mark.parametrize("options", [{}, {"closed": True}, {"tags": True}])
def test_any_batch_and_a_program_give_the_same_verdicts(taught, batch, tmp_path, options):
    whole = verdicts(taught, batch[0].parent, tmp_path / "out", **options)
    assert all(whole[path.name][0] == path.stem[:-1] for path in batch[:-1])
    assert options or whole["stranger.png"][0] == ""
    for part in (batch[0], batch[:2:-1]):
        assert verdicts(taught, part, tmp_path / "out", **options).items() <= whole.items()
    found = cssc.Sorter.load(taught, **options).predict(batch)
    assert list(found) == COLUMNS + ["tags"] * ("tags" in options)
    assert list(zip(found.label, found.confidence, found.score, strict=True)) == [*whole.values()]


def test_the_sorter_that_a_batch_passes_on_is_the_same(taught, batch, tmp_path):
    cssc.classify(batch[0].parent, tmp_path / "out", sorter=taught)
    first, second = (cssc.Sorter.load(path) for path in (taught, tmp_path / "out/sorter.npz"))
    assert first.predict(batch).equals(second.predict(batch))


def test_a_batch_with_answers_says_that_it_is_sorted_together(taught, batch, tmp_path):
    places = taught, batch[0].parent, "--out", tmp_path / "out"
    assert "answers of its own" not in command("apply", *places)
    (batch[0].parent / "labels.csv").write_text("path,label\nstranger.png,blocks\n")
    assert "answers of its own" in command("apply", *places)
    assert predictions(tmp_path / "out")["stranger.png"]["label"] == "blocks"


def test_chosen_files_ignore_what_lies_around_them_and_can_be_corrected(taught, batch, tmp_path):
    (batch[0].parent / "labels.csv").write_text("path,label\nacross0.png,down\n")
    other = write_photo(tmp_path / "across/down9.png", "down", 9)
    command("apply", taught, batch[0], other.parent, "--out", out := tmp_path / "out")
    found = {path: (row["label"], row["source"]) for path, row in predictions(out).items()}
    assert found == {
        "across/down9.png": ("down", "predicted"),
        "batch/across0.png": ("across", "predicted"),
    }
    table = out / "predictions.csv"
    table.write_text(table.read_text("utf-8").replace("down9.png,down", "down9.png,odd"), "utf-8")
    command("apply", taught, batch[0], other.parent, "--out", out)
    command("export", out, "--folders", tmp_path / "set")
    assert [path.name for path in (tmp_path / "set/odd").iterdir()] == ["down9.png"]
    assert not (tmp_path / "cssc-answers.jsonl").exists()
    assert "does not exist" in command("apply", taught, batch[0], "b.png", "--out", out, ok=False)


def test_a_recordings_windows_do_not_depend_on_other_recordings(tmp_path):
    write_recording(tmp_path / "first/a.mp4", "ssssggggssssgggg")
    (tmp_path / "first/labels.csv").write_text("path,start,end,label\na.mp4,0,4,s\na.mp4,4,8,g\n")
    cssc.classify(tmp_path / "first", tmp_path / "taught", features="flow", window=1)
    for seed, (name, kinds) in enumerate({"b": "gggsss", "c": "gggggggg"}.items(), 1):
        write_recording(tmp_path / f"new/{name}.mp4", kinds, seed)
    sorter, out = tmp_path / "taught/sorter.npz", tmp_path / "out"
    alone = verdicts(sorter, tmp_path / "new/b.mp4", out)
    assert "".join(label for label, *_ in alone.values()) == "gggsss"
    assert alone.items() <= verdicts(sorter, tmp_path / "new", out).items()


def test_paths_images_and_arrays_agree_from_many_threads_and_nothing_is_written(
    taught, batch, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    before = sorted([*tmp_path.rglob("*"), *taught.parent.rglob("*")])
    sorter = cssc.Sorter.load(taught)
    expected, images = sorter.predict(map(str, batch)), [Image.open(p).copy() for p in batch]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(sorter.predict, [images, list(map(np.asarray, images))] * 4)
        assert all(map(expected.equals, found))
    assert sorter.predict(np.asarray(images[0])).equals(expected[:1])
    assert (sorter.classes, list(sorter.predict([]))) == (list(KINDS), COLUMNS)
    assert expected.sure.tolist() == list((expected.label != "") & (expected.confidence >= 0.7))
    assert sorted([*tmp_path.rglob("*"), *taught.parent.rglob("*")]) == before


def test_a_taught_photo_keeps_its_label_in_a_program_too(taught):
    found = cssc.Sorter.load(taught).predict(min((taught.parents[1] / "first/down").iterdir()))
    assert (found.label[0], found.confidence[0]) == ("down", 1)


def test_a_heat_map_has_the_shape_of_the_upright_picture(taught, tmp_path):
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (900, 600)).save(path := tmp_path / "turned.jpg", exif=exif)
    sorter = cssc.Sorter.load(taught)
    with Image.open(path) as image:
        assert sorter.heat_map(path).shape == sorter.heat_map(image).shape == (900, 600)
    assert sorter.heat_map(np.zeros((5, 7), np.uint8)).shape == (5, 7)


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (np.zeros((9, 9, 3)), "must be uint8"),
        (np.zeros((3, 9, 9), np.uint8), "must be uint8"),
        (np.zeros((0, 9, 3), np.uint8), "must be uint8"),
        (None, "not NoneType"),
        ("absent.jpg", "absent.jpg: No such file"),
        ("a.mp4", "is a clip"),
        (__file__, "not an image"),
    ],
    ids=range(7),
)
def test_what_is_no_picture_is_refused(taught, picture, message):
    with pytest.raises(cssc.UserError, match=message):
        cssc.Sorter.load(taught).predict([picture])


def test_a_damaged_fit_is_refused_and_a_missing_one_is_made(taught, batch, tmp_path):
    arrays, path = dict(np.load(taught)), tmp_path / "s.npz"
    np.savez(path, **{name: arrays[name] for name in arrays if name != "frozen.fit.densities"})
    with pytest.raises(cssc.UserError, match="damaged"):
        cssc.Sorter.load(path)
    np.savez(path, **{name: arrays[name] for name in arrays if not name.startswith("frozen.")})
    refitted, stored = (cssc.Sorter.load(file).predict(batch) for file in (path, taught))
    assert refitted.label.equals(stored.label)


def test_loading_fits_nothing(taught, batch, monkeypatch):
    monkeypatch.delattr(cssc.BeliefCSSC, "_conclude")
    monkeypatch.delattr(cssc.BeliefCSSC, "_prepare")
    assert cssc.Sorter.load(taught).predict(batch[0]).label[0] == "across"


@pytest.fixture
def looks(taught, tmp_path, monkeypatch, capsys):
    """It starts a watcher anew, lets it look twice, and returns what that printed."""
    monkeypatch.setattr(watch, "_SETTLING", dict.fromkeys(watch._SETTLING, 1e-9))
    (tmp_path / "out/.cssc").mkdir(parents=True)
    (tmp_path / "in").mkdir()

    def look():
        watcher = Watcher(taught, tmp_path / "in", (), tmp_path / "out", 1, {})
        watcher.look(), watcher.look()
        lines = map(json.loads, capsys.readouterr().out.splitlines())
        return [(line["path"], line.get("label", line.get("error"))) for line in lines]

    return look


@pytest.mark.parametrize("ending", ["jpg", "png"])
def test_watching_waits_for_a_file_that_is_half_written(looks, batch, tmp_path, ending):
    with Image.open(batch[0]) as image:
        image.resize((400, 400)).save(stream := io.BytesIO(), ending.replace("jpg", "jpeg"))
    content, path = stream.getvalue(), tmp_path / f"in/a.{ending}"
    half = content[: len(content) // 2]
    for part in (b"", half, content[: len(content) * 97 // 100], half.ljust(len(content), b"\0")):
        path.write_bytes(part)
        assert looks() == []
    path.write_bytes(content)
    assert [path for path, _ in looks()] == [path.name]


def test_watching_judges_each_content_once_and_reports_what_stays_broken(
    looks, batch, tmp_path, monkeypatch
):
    shutil.copy(batch[0], path := tmp_path / "in/a.png")
    assert (looks(), looks()) == ([("a.png", "across")], [])
    path.touch()
    assert looks() == []
    with (tmp_path / "out/watched.jsonl").open("a") as file:
        file.write('{"path": "torn')
    shutil.copy(batch[3], path)
    (tmp_path / "in/b.png").write_text("no picture")
    assert looks() == [("a.png", "down")]
    monkeypatch.setattr(watch, "PATIENCE", 0)
    assert (looks(), looks()) == ([("b.png", "not an image, or its header is damaged")], [])


def test_a_bitmap_with_a_black_edge_waits_briefly_and_a_broken_file_is_decoded_once(
    looks, taught, batch, tmp_path, monkeypatch
):
    with Image.open(batch[0]) as image:
        image.convert("RGB").crop((0, -40, *image.size)).save(tmp_path / "in/a.bmp")
    assert looks() == []
    monkeypatch.setattr(watch, "_FILLING", 0)
    assert [path for path, _ in looks()] == ["a.bmp"]
    (tmp_path / "in/b.png").write_text("no picture")
    watcher, read = Watcher(taught, tmp_path / "in", (), tmp_path / "out", 1, {}), []
    monkeypatch.setattr(watch, "content_key", lambda path, _: read.append(path.name) or "key")
    for _ in range(4):
        watcher.look()
    assert read == ["b.png"]


def test_watching_takes_clips_too(looks, tmp_path):
    write_recording(tmp_path / "in/a.mp4", "s")
    assert [(path, label in ("", *KINDS)) for path, label in looks()] == [("a.mp4", True)]


@contextmanager
def watching(*arguments):
    line = [sys.executable, "-m", "cssc", "apply", *arguments, "--watch"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as running:
        try:
            assert "watching" in running.stderr.readline()
            yield running
        finally:
            running.kill()


def test_a_watch_that_is_killed_and_started_again_neither_repeats_nor_loses(
    taught, batch, tmp_path
):
    (folder := tmp_path / "in").mkdir()
    arguments = taught, folder, "--out", tmp_path / "out"
    with watching(*arguments) as running:
        shutil.copy(batch[0], folder)
        lines = [running.stdout.readline()]
        assert "another --watch" in command("apply", *arguments, "--watch", ok=False)
    shutil.copy(batch[1], folder)
    with watching(*arguments) as running:
        lines.append(running.stdout.readline())
        time.sleep(0.5)
        running.send_signal(signal.SIGINT)
        assert (running.communicate(timeout=60), running.returncode) == (("", ""), 0)
    assert (tmp_path / "out/watched.jsonl").read_text().splitlines(keepends=True) == lines
    expected = cssc.Sorter.load(taught).predict(batch[:2]).to_dict("records")
    assert [{name: json.loads(line)[name] for name in COLUMNS} for line in lines] == expected
