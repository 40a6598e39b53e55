"""What is written is what the page showed, and no answer is lost on the way."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import LOG, blobs, predictions, stated, write_photo, write_photos
from review.clients import (
    answer_group,
    fetch,
    finish,
    ids,
    post,
    reviewing,
    settled,
    shown_classes,
    until,
)
from review.pages import serving

import cssc
from cssc.drivers.export import export_results
from cssc.review import watching
from cssc.solvers import belief


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def written_classes(out):
    return {path: row["label"] for path, row in predictions(out).items()}


def table_of(tmp_path, X):
    (tmp_path / "in").mkdir()
    np.save(tmp_path / "in/features.npy", X)
    return tmp_path / "in"


@pytest.mark.parametrize("closed", [True, False])
def test_finish_writes_the_pages_classes_while_some_are_unnamed(tmp_path, out, closed):
    X, classes, _ = blobs(90, 5, spread=1.5)
    with reviewing(table_of(tmp_path, X), out, closed=closed) as client:
        for number in range(2):
            rows = np.flatnonzero(classes == number)[:3]
            post(client, "label", [ids(client)[str(row)] for row in rows], f"class {number}")
        shown = shown_classes(client)
        assert not settled(client)["group"]["label"]  # It still proposes new classes.
        finish(client)
    assert written_classes(out) == shown
    assert all(shown.values()) == closed


def test_a_later_review_keeps_the_sorter_and_the_other_options(photos, out, tmp_path):
    cssc.classify(photos, tmp_path / "taught", features="lbp", cores=1)
    batch = write_photos(tmp_path / "batch", 0, 12)
    cssc.classify(batch, out, sorter=tmp_path / "taught/sorter.npz", closed=True, cores=1)
    with reviewing(batch, out) as client:
        post(client, "label", [ids(client)["down11.png"]], "down")
        assert finish(client)["closed"]
    assert all(path.startswith(label) for path, label in written_classes(out).items())


def test_export_and_ctrl_c_have_the_answers_of_a_review_that_was_killed(photos, out, tmp_path):
    def answer(label):
        with reviewing(photos, out, features="phog,lbp") as client:
            post(client, "label", [ids(client)["down5.png"]], label)

    for label in ("first", "second"):
        answer(label)
        export_results(out, tmp_path / "set", xmp=False)
        assert (tmp_path / "set" / label / "down5.png").exists()
    answer("third")
    with serving(photos) as (server, address):
        until(lambda: fetch(address + "api/state")["group"])
        server.send_signal(signal.SIGINT)
        server.wait(120)
    assert written_classes(out)["down5.png"] == "third"


def test_two_reviews_of_one_data_set_lose_no_answer(tmp_path):
    folder = table_of(tmp_path, blobs(60)[0])
    with reviewing(folder, tmp_path / "a") as first, reviewing(folder, tmp_path / "b") as second:

        def answer(client, rows):
            known = ids(client)
            return [post(client, "label", [known[str(row)]], "x").status_code for row in rows]

        with ThreadPoolExecutor(2) as pool:
            codes = list(pool.map(answer, (first, second), (range(20), range(20, 40))))
        post(first, "undo")
        assert settled(second)["lastStep"]["number"] == 20
    assert codes == [[200] * 20] * 2
    assert sorted(map(int, stated(folder))) == [*range(19), *range(20, 40)]
    assert sorted(os.listdir(folder)) == [LOG, "features.npy"]


def test_an_answer_appends_to_one_file(photos, out, tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    (photos / "pairs.csv").write_text("a,b,relation\ndown5.png,down6.png,same\n")
    with reviewing(photos, out, features="lbp") as client:
        for act in (answer_group, answer_group, lambda client: post(client, "undo")):
            before = files()
            act(client), settled(client)
            after = files()
            assert after.pop(photos / LOG).startswith(before.pop(photos / LOG, b'{"format": 1}\n{'))
            assert after == before


def test_added_changed_and_removed_files_reach_the_page(photos, out, monkeypatch):
    monkeypatch.setattr(watching, "_SHORTEST_PAUSE", 0.05)
    with reviewing(photos, out, features="phog,lbp") as client:
        old = ids(client)
        write_photo(photos / "down6.png", "across", 90)
        (photos / "down7.png").unlink()
        write_photo(photos / "new.png", "down", 91)
        until(lambda: "new.png" in shown_classes(client))
        shown = shown_classes(client)
        assert (shown["new.png"], shown["down6.png"], "down7.png" in shown) == (
            "down",
            "across",
            False,
        )
        assert post(client, "label", [old["down6.png"]], "down").status_code == 404
        assert post(client, "label", [ids(client)["new.png"]], "down").status_code == 200
        finish(client)
        assert written_classes(out) == shown_classes(client)


def test_the_solver_hears_which_items_the_page_asked_about(photos, out, monkeypatch):
    heard, supervise = [], belief.supervise
    monkeypatch.setattr(
        belief, "supervise", lambda *given: heard.append(given[-1]) or supervise(*given)
    )
    with reviewing(photos, out, features="phog,lbp") as client:
        assert heard == [None] * len(heard)
        asked = {item["path"] for item in answer_group(client)["items"]}
        settled(client)
        on_the_page = heard[-1]
        finish(client)
    paths = list(predictions(out))
    assert {paths[row] for row in on_the_page} == {paths[row] for row in heard[-1]} == asked
