import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
import tifffile
from helpers import logged, predictions, read_rows, review_session, write_photo, write_photos
from PIL import Image

import cssc
from cssc.catalog.table import Catalog
from cssc.drivers import folder as driver
from cssc.features.space import DECODER_REVISION
from cssc.review import saying
from cssc.support.packs import PackFolder

OWN = """import os, signal
def colour(rgb):
    fault = os.environ.get("FAULT") if len(rgb) == 20 else None
    if fault == "MemoryError":
        raise MemoryError
    if fault:
        os.kill(os.getpid(), getattr(signal, fault))
    return rgb.mean(axis=(0, 1))
def ragged(rgb):
    return rgb[:, 0, 0]
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def with_descriptor(tmp_path, photos, monkeypatch):
    """A module of descriptors, and a photo of another size."""
    (tmp_path / "mine.py").write_text(OWN)
    Image.new("RGB", (20, 20), "red").save(photos / "odd.png")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("mine", None)


def classify(folder, out, features="lbp", **options):
    return cssc.classify(folder, out=out, features=features, **options).predictions.set_index(
        "path"
    )


def review(folder, out):
    with driver.opened(folder, out, features="lbp") as dataset:
        driver.make_features(dataset, 1)
        session = review_session(dataset)
    session.close()
    return session


def test_the_table_is_that_of_the_file_and_a_repeat_does_nothing(photos, out, caplog):
    place = Path.cwd()
    found = cssc.classify(str(photos), out=str(out), features="lbp", curves=True).predictions
    pd.testing.assert_frame_equal(found, pd.read_csv(out / "predictions.csv"))
    assert all(Path(path).name.startswith(label) for path, label in found.to_numpy()[:, :2])
    assert "no curves, since they need 8 labelled items (4 a class) and there are 6" in caplog.text
    caplog.clear()
    pd.testing.assert_frame_equal(classify(photos, out).reset_index(), found)
    assert "classified" not in caplog.text
    assert Path.cwd() == place
    with pytest.raises(cssc.UserError, match=r"sort: .* not 'moves'"):
        classify(photos, out, sort="moves")


def test_sorting_the_sorted_copies_is_refused(photos, out):
    classify(photos, out, sort="copies")
    shutil.rmtree(photos)
    with pytest.raises(cssc.UserError, match="would rearrange"):
        classify(out / "sorted", out, sort="links")
    assert [path.is_symlink() for path in out.glob("sorted/**/*.png")] == [False] * 22


def test_the_tree_is_up_to_date_after_another_folder_and_a_move(photos, out, tmp_path, caplog):
    other = write_photos(tmp_path / "other/photos", 3, 1)
    for folder in (photos, other, photos):
        assert len(classify(folder, out, sort="links")) == len(list(out.glob("sorted/**/*.png")))
    moved = photos.rename(tmp_path / "other/moved")
    classify(moved, out, sort="links")
    assert {link.resolve() for link in out.glob("sorted/**/*.png")} == set(moved.rglob("*.png"))
    classify(other, out)
    assert "sorted is from an earlier run" in caplog.text


def test_the_users_versions_of_results_are_kept(photos, out, caplog):
    out.mkdir()
    (out / "report.html").write_text("mine")
    classify(photos, out)
    for name in ("predictions.csv", "predictions.xlsx"):
        (out / name).write_text("mine")
    classify(photos, out)
    kept = list((out / "kept").iterdir())
    assert [path.read_text() for path in kept] == ["mine"] * 3
    assert all(str(path) in caplog.text for path in kept)
    assert len(predictions(out)) == 22


@pytest.mark.parametrize("same_place", [False, True])
def test_answers_belong_to_their_data_set(photos, out, tmp_path, same_place, caplog):
    """A second memory card is mounted in the same place as the first."""
    other = write_photos(tmp_path / "other/photos")
    write_photo(other / "down5.png", "down", 77)

    def answer(folder, label):
        folder.chmod(0o555)
        session = review(folder, out)
        folder.chmod(0o755)
        assert not session.book.journal.undoable
        with session.changed:
            saying.label(session, ["down5.png"], label)

    answer(photos, "first")
    moved = photos.rename(tmp_path / "moved")
    other = other.rename(photos) if same_place else other
    assert classify(other, out).loc["down5.png", "source"] == "predicted"
    assert "about other files" in caplog.text
    answer(other, "second")
    assert classify(other, out).loc["down5.png", "label"] == "second"
    assert classify(moved, out).loc["down5.png", "label"] == "first"
    review(moved, out).book.undo()
    assert (len(logged(out)), len(logged(out / "answers/2"))) == (0, 1)


def write_strangers(folder, count):
    for number in range(count):
        noise = np.random.default_rng(number).integers(0, 256, (48, 48, 3), np.uint8)
        Image.fromarray(noise).save(folder / f"noise{number}.png")
    return [f"noise{number}.png" for number in range(count)]


def test_strangers_get_no_class_unless_closed_and_other_if_there_is_one(photos, out):
    noise = write_strangers(photos, 16)
    found = classify(photos, out, sort="links")
    assert set(map(tuple, found.loc[noise].to_numpy())) == {("", 0, "unreached")}
    assert found.drop(noise)["label"].ne("").all()
    assert len(list((out / "sorted/_doubtful/_unreached").iterdir())) == 16
    assert set(classify(photos, out, closed=True).loc[noise, "source"]) == {"predicted"}

    (photos / "labels.csv").write_text("path,label\nnoise0.png,Other\nnoise1.png,OTHER\n")
    (photos / "pairs.csv").write_text("a,b,relation\nnoise0.png,noise1.png,different\n")
    result = cssc.classify(photos, out, features="lbp")
    found = result.predictions.set_index("path").loc[noise]
    assert set(found["label"].str.lower()) == {"other"}
    assert found["source"].tolist() == ["given"] * 2 + ["predicted"] * 14
    assert found["confidence"].min() > 0.5
    assert (len(result.classes), result.contradictions, result.suspect_pairs) == (3, [], [])


def test_one_class_finds_its_like_and_other_alone_is_no_class(photos, out):
    shutil.rmtree(photos / "down")
    found = classify(photos, out)["label"]
    assert (found == "across").tolist() == found.index.str.startswith("across").tolist()
    with pytest.raises(cssc.UserError, match="only one class, 'across'"):
        classify(photos, out, closed=True)
    (photos / "across").rename(photos / "other")
    classify(photos, out)
    assert len(read_rows(out / "groups.csv")) == 16


def test_a_new_decoder_extracts_again_only_what_it_reads_differently(photos, out, caplog):
    tifffile.imwrite(photos / "deep.tif", np.arange(2700, dtype=np.uint16).reshape(30, 30, 3))
    first = classify(photos, out)
    store = out / ".cssc/features/store"
    (store / f"previews-{DECODER_REVISION}").rename(store / "previews-6")
    (out / "report.html").unlink()
    caplog.clear()
    pd.testing.assert_frame_equal(classify(photos, out), first)
    assert "photos: 1 items to extract" in caplog.text
    (vectors,) = map(PackFolder, store.glob("lbp-*"))
    keys = set(Catalog.load(out / ".cssc/features/sets/photos/catalog.json").keys)
    assert len(list(vectors.read(keys))) == 23
    assert not list((store / "previews-6").glob("*.pack"))


def test_a_live_photos_still_and_clip_stay_together(photos, out):
    for place in ("unlabelled/2023", "unlabelled/2024", "down"):
        write_photo(photos / place / "IMG_1.png", "down", len(place))
        write_clip(photos / place / "IMG_1.mov", write_photo(out / "a.png", "across", 70))
    found = classify(photos, out, sort="links")
    assert found.filter(like="IMG_1", axis=0)["label"].tolist() == ["down"] * 6
    stills, clips = ({p.stem for p in out.glob(f"sorted/down/IMG_1*.{e}")} for e in ("png", "mov"))
    assert (len(stills), clips) == (3, stills)


def write_clip(path, photo):
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=25, width=48, height=48)
        container.mux(
            [*stream.encode(av.VideoFrame.from_image(Image.open(photo))), *stream.encode()]
        )


def test_a_subfolder_that_was_away_is_tried_again(photos, out, monkeypatch):
    extract = driver.extract_all

    def while_away(*arguments):
        (photos / "later").rename(photos.parent / "away")
        extract(*arguments)
        (photos.parent / "away").rename(photos / "later")

    write_photo(photos / "later/a.png", "down", 50)
    with monkeypatch.context() as patch:
        patch.setattr(driver, "extract_all", while_away)
        assert "later/a.png" not in classify(photos, out, cores=1).index
    assert "later/a.png" in classify(photos, out).index


@pytest.mark.parametrize(
    ("fault", "cause"), [("SIGSEGV", "SIGSEGV"), ("SIGKILL", "memory"), ("MemoryError", "memory")]
)
def test_a_file_that_kills_the_decoder_is_skipped_and_tried_again(
    with_descriptor, photos, out, fault, cause, monkeypatch, caplog
):
    monkeypatch.setenv("FAULT", fault)
    assert len(classify(photos, out, "mine.colour")) == 22
    ((path, reason),) = [row.values() for row in read_rows(out / "skipped.csv")]
    assert (path, cause in reason) == ("odd.png", True)
    assert f"odd.png: {reason}" in caplog.text
    monkeypatch.delenv("FAULT")
    assert "odd.png" in classify(photos, out, "mine.colour").index


def test_an_own_descriptor_is_checked_and_reruns_when_its_file_changes(
    with_descriptor, photos, out, caplog
):
    with pytest.raises(cssc.UserError, match="as many values for every picture"):
        classify(photos, out, "mine.ragged")
    classify(photos, out, "mine:colour")
    caplog.clear()
    (photos.parent / "mine.py").write_text(OWN.replace("axis=(0, 1)", "axis=(0, 1))[:2].copy("))
    classify(photos, out, "mine:colour")
    assert np.load(out / ".cssc/features/sets/photos/features.npy").shape == (23, 2)


@pytest.mark.parametrize("share", [0, 0.5])
def test_every_file_of_our_own_may_be_empty_or_cut(photos, out, share):
    expected = classify(photos, out, "sift", sort="links")
    (out / ".cssc/published.json").write_text('{"files": {}}')
    for path in out.rglob("*"):
        if ".cssc" in path.parts and path.is_file():
            os.truncate(path, int(share * path.stat().st_size))
    pd.testing.assert_frame_equal(classify(photos, out, "sift", sort="links"), expected)
    assert len(list(out.glob("sorted/**/*.png"))) == 22


@pytest.mark.parametrize("ending", [".pack", ".xlsx"])
def test_a_full_disk_is_one_line_and_the_next_run_finishes(photos, out, ending, monkeypatch):
    write = Path.write_bytes

    def until_full(path, content):
        if path.suffix == ending:
            write(path, content[:9])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    with monkeypatch.context() as disk:
        disk.setattr(Path, "write_bytes", until_full)
        with pytest.raises(cssc.UserError, match=rf"out/.*\{ending}: No space left.*has room"):
            classify(photos, out)
    assert not list(out.rglob(".partial*"))
    assert len(classify(photos, out)) == 22


def test_two_runs_at_once_take_turns(photos, out):
    command = [sys.executable, "-m", "cssc", "classify", photos, "--out", out, "--features"]
    runs = [subprocess.Popen([*command, name], stderr=subprocess.PIPE) for name in ("lbp", "sift")]
    lines = b"".join(run.communicate(timeout=200)[1] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert b"waiting for it to end" in lines
    assert len(predictions(out)) == 22
    assert not (out / "kept").exists()


@pytest.mark.slow
def test_dinov2_through_the_whole_pipeline(photos, out, tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = transformers.Dinov2Config(hidden_size=24, num_hidden_layers=2, num_attention_heads=2)
    transformers.Dinov2Model(config).save_pretrained(tmp_path / "model")
    found = classify(photos, out, "", model=tmp_path / "model")
    assert all(Path(path).name.startswith(label) for path, label in found["label"].items())
    matrix = np.load(out / ".cssc/features/sets/photos/features.npy")
    assert matrix.shape == (22, 24)
    np.testing.assert_allclose(np.linalg.norm(matrix, axis=1), 1, atol=1e-5)
