"""Answers follow their files, and a change of labels takes the pairs along."""

import shutil

import pytest
from helpers import write_photo, write_photos
from PIL import Image

import cssc

LABELS = "path,label\nacross0.png,red\nacross1.png,red\ndown0.png,blue\ndown1.png,blue\n"


@pytest.fixture
def folder(tmp_path):
    folder = write_photos(tmp_path / "photos", 0, 10)
    (folder / "labels.csv").write_text(LABELS)
    (folder / "pairs.csv").write_text("a,b,relation\nacross5.png,down5.png,different\n")
    return folder


@pytest.fixture
def run(folder, tmp_path, caplog):
    def run(source=folder):
        caplog.clear()
        return cssc.classify(source, tmp_path / "out", features="lbp", no_folder_labels=True)

    return run


def given(result):
    return {path: label for path, label, _, source in result.rows() if source == "given"}


def test_a_moved_file_keeps_its_answers_and_a_deleted_one_gets_them_back(folder, run, caplog):
    run()
    (folder / "2024").mkdir()
    (folder / "across0.png").rename(folder / "2024/new name.png")
    (folder / "down5.png").rename(folder / "2024/other.png")
    away = (folder / "down0.png").rename(folder.parent / "away.png")
    for _ in range(2):
        result = run()
        assert "down0.png, 'blue': set aside until the file is back" in caplog.text
    assert given(result) == {"2024/new name.png": "red", "across1.png": "red", "down1.png": "blue"}
    assert result.n_pairs == 1
    away.rename(folder / "back.png")
    assert given(run())["back.png"] == "blue"
    assert "set aside" not in caplog.text
    assert (folder / "labels.csv").read_text() == LABELS
    (folder / "labels.csv").write_text(LABELS + "never.png,red\n")
    with pytest.raises(cssc.UserError, match=r"line 6.*no item 'never\.png'"):
        run()


def test_the_folder_may_move_together_with_its_files(folder, run):
    run()
    moved = folder.rename(folder.with_name("renamed"))
    (moved / "down0.png").rename(moved / "x.png")
    assert given(run(moved))["x.png"] == "blue"


def test_after_renumbering_the_labels_stay_with_the_content(folder, run, caplog):
    run()
    for old, new in (("across0", "tmp"), ("down7", "across0"), ("tmp", "down7")):
        (folder / f"{old}.png").rename(folder / f"{new}.png")
    result = run()
    assert (given(result)["down7.png"], result.labels()["across0.png"]) == ("red", "blue")
    assert "across0.png, 'red': kept for the same content under its new name" in caplog.text
    (folder / "labels.csv").write_text(LABELS.replace("red", "rose"))
    assert given(run())["down7.png"] == "rose"


def test_other_content_is_not_given_the_label_but_an_edit_is(folder, run, caplog):
    run()
    write_photo(folder / "across0.png", "down", 99)
    Image.open(folder / "down0.png").save(folder / "down0.png", compress_level=0)
    assert given(run()).keys() == {"across1.png", "down0.png", "down1.png"}
    assert "across0.png, 'red': set aside, since other content" in caplog.text
    (folder / "labels.csv").write_text(LABELS.replace("across0", "./across0"))
    assert given(run())["across0.png"] == "red"


def test_answers_from_before_there_was_a_history_follow_too(folder, run, tmp_path):
    run()
    shutil.rmtree(tmp_path / "out/.cssc/answered")
    (folder / "down0.png").rename(folder / "x.png")
    assert given(run())["x.png"] == "blue"


def test_a_merge_or_a_correction_overrules_pairs_until_it_is_taken_back(folder, run):
    labels = LABELS + "down2.png,navy\ndown3.png,navy\n"
    pairs = ["down0.png,down2.png,different", "down8.png,down2.png,same"]
    pairs += ["down8.png,down1.png,different", "across5.png,down3.png,different"]
    (folder / "pairs.csv").write_text("\n".join(["a,b,relation", *pairs]))

    def n_pairs(text):
        (folder / "labels.csv").write_text(text)
        result = run()
        assert not result.contradictions
        return result.n_pairs

    assert n_pairs(labels) == 4
    assert n_pairs(labels.replace("navy", "sea")) == 4
    assert n_pairs(labels.replace("navy", "blue")) == 2
    assert n_pairs(labels) == 4
    assert n_pairs(labels + "down8.png,blue\n") == 2
