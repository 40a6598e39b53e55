"""Answers keep their meaning beside copies, retouches, other results folders and other reviews."""

import shutil

import pytest
from helpers import predictions, write_recording
from PIL import Image
from review.clients import finish, ids, post, reviewing, settled
from review.test_finding import answer, most_left, view, write_table

import cssc
from cssc.drivers.export import export_results


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def label(photos, out, names):
    with reviewing(photos, out, features="lbp") as client:
        for path, name in names.items():
            post(client, "label", [ids(client)[path]], name)


def classify(folder, out, **options):
    return cssc.classify(folder, out, features="lbp", cores=1, **options).labels()


def test_a_deleted_copy_does_not_relabel_the_one_that_stays(photos, out):
    copy = shutil.copy(photos / "down5.png", photos / "copy.png")
    label(photos, out, {"down5.png": "down", "copy.png": "junk"})
    copy.unlink()
    assert classify(photos, out)["down5.png"] == "down"


def test_a_retouched_photo_keeps_its_answer_in_new_results(photos, out, tmp_path, caplog):
    label(photos, out, {"down5.png": "x"})
    Image.open(photos / "down5.png").save(photos / "down5.png", compress_level=0)
    assert classify(photos, tmp_path / "new")["down5.png"] == "x"
    assert "kept for the changed file" in caplog.text
    with pytest.raises(cssc.UserError, match="also says what items are not"):
        classify(photos, out, labels=tmp_path / "new/answers.csv")


def test_a_live_photo_in_a_class_folder_is_corrected_whole(photos, out):
    write_recording(photos / "down/down0.mov", "r")
    label(photos, out, {"down/down0.png": "across"})
    assert classify(photos, out)["down/down0.mov"] == "across"


def test_an_export_has_the_answers_about_a_copy_of_the_folder(photos, out, tmp_path):
    classify(photos, out)
    label(shutil.copytree(photos, tmp_path / "copy"), out, {"down5.png": "x"})
    export_results(out, tmp_path / "set", xmp=False)
    assert (tmp_path / "set/x/down5.png").exists()


def test_a_correction_that_disagrees_is_settled_on_the_page(photos, out):
    classify(photos, out)
    with reviewing(photos, out) as client:
        post(client, "label", [ids(client)["down5.png"]], "x")
        table = out / "predictions.csv"
        table.write_text(table.read_text().replace("down5.png,down", "down5.png,y"))
        assert "make them agree" in settled(client)["problem"]
        post(client, "label", [ids(client)["down5.png"]], "y")
        assert not finish(client)["problem"]
    assert predictions(out)["down5.png"]["label"] == "y"


def test_two_reviews_share_a_proof_and_an_undo_never_tightens_it(tmp_path):
    folder, out = write_table(tmp_path / "set", {"empty": 400, "puma": 5}, {"puma0": "puma"})
    with reviewing(folder, out) as first, reviewing(folder, tmp_path / "b") as second:
        answer(first, "find"), answer(first, "find")
        post(first, "start-proof", value="puma")
        lost = answer(first, "prove")
        for _ in range(3):
            answer(second, "prove")
        post(first, "undo")
        assert most_left(second) == view(second, "proof", "puma")["unchecked"]
        answer(second, "prove")
        assert sorted(answer(second, "prove")) == sorted(lost)
        assert most_left(second) < 20


def test_another_result_is_not_called_measured_and_keeps_its_own_threshold(tmp_path):
    sizes = {"empty": 20, "deer": 20, "puma": 20}
    folder, out = write_table(
        tmp_path / "set", sizes, {f"{n}{i}": n for n in ("empty", "puma") for i in range(3)}
    )
    with reviewing(folder, out) as first, reviewing(folder, tmp_path / "b", closed=True) as closed:
        post(first, "measure", value=5)
        post(first, "check", [item["id"] for item in first.get("/api/measurement").json["page"]])
        with reviewing(folder, tmp_path / "c") as same:
            settled(closed)
            found = [client.get("/api/measurement").json["latest"] for client in (same, closed)]
        assert list(map(bool, found)) == [True, False]
        post(first, "threshold", value=0.1, proposed="puma")
        post(closed, "threshold", value=0.9, proposed="puma")
        assert [settled(client)["thresholds"]["puma"] for client in (first, closed)] == [0.1, 0.9]
