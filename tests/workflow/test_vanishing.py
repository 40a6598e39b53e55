"""A data set that is moved or unmounted while cssc works on it."""

import os

import pytest
from helpers import stated
from review.clients import answer_group, finish, ids, post, reviewing, settled

import cssc
from cssc.drivers import folder as driver
from cssc.drivers.export import export_results
from cssc.outputs.exports import xmp


def classify(folder, out):
    return cssc.classify(folder, out, features="lbp", cores=1)


def take_away(folder, is_mount):
    folder.rename(folder.with_name("away"))
    if is_mount:
        folder.mkdir()


def is_left_alone(folder, is_mount):
    return not os.listdir(folder) if is_mount else not folder.exists()


@pytest.mark.parametrize(
    ("is_mount", "out"), [(False, "out"), (True, "out"), (False, "photos/out")]
)
def test_no_answer_is_called_saved(photos, tmp_path, is_mount, out):
    with reviewing(photos, tmp_path / out, features="lbp") as client:
        item = ids(client)["down5.png"]
        answer_group(client)
        settled(client)
        take_away(photos, is_mount)
        for action in ("label", "undo"):
            assert "moved or unmounted" in post(client, action, [item], "x").json["error"]
        assert "moved or unmounted" in finish(client)["problem"]
        assert is_left_alone(photos, is_mount)
        photos.with_name("away").replace(photos)
        assert post(client, "label", [item], "x").status_code == 200
        assert not finish(client)["problem"]
    assert stated(photos)["down5.png"] == "x"


@pytest.mark.parametrize("is_mount", [False, True])
@pytest.mark.parametrize("step", ["plan", "extract_all", "finish"])
def test_the_last_results_stay(photos, tmp_path, monkeypatch, is_mount, step):
    (photos / "labels.csv").write_text("path,label\ndown5.png,x\n")
    classify(photos, out := tmp_path / "out")
    before, work = (out / "predictions.csv").read_bytes(), getattr(driver, step)
    (photos / "new.png").write_bytes((photos / "down5.png").read_bytes() + b"\0")
    monkeypatch.setattr(driver, step, lambda *given: (take_away(photos, is_mount), work(*given)))
    with pytest.raises(cssc.UserError, match="moved or unmounted"):
        classify(photos, out)
    assert (out / "predictions.csv").read_bytes() == before
    assert is_left_alone(photos, is_mount)


def test_a_run_stops_when_many_files_go(photos, tmp_path, monkeypatch):
    def extract(*given, work=driver.extract_all):
        for photo in photos.glob("down*.png"):
            photo.unlink()
        work(*given)

    monkeypatch.setattr(driver, "extract_all", extract)
    with pytest.raises(cssc.UserError, match=r"8 items .* vanished"):
        classify(photos, tmp_path / "out")


@pytest.mark.parametrize("is_mount", [False, True])
def test_no_sidecar_is_written_without_its_photo(photos, tmp_path, monkeypatch, is_mount):
    classify(photos, tmp_path / "out")
    monkeypatch.setattr(xmp, "track", lambda work, _: (take_away(photos, is_mount), work)[1])
    with pytest.raises(cssc.UserError, match="moved or unmounted"):
        export_results(tmp_path / "out", None, xmp=True)
    assert is_left_alone(photos, is_mount)
