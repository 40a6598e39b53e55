import io
import mimetypes

import numpy as np
import pytest
from helpers import LOG, blobs, dataset_at, review_session, stated, write_photo
from PIL import Image
from review.clients import answer_group, ids, post, settled

from cssc.catalog.digests import with_digests
from cssc.catalog.listing import list_folder
from cssc.catalog.table import Catalog
from cssc.features.matrix import Features
from cssc.features.space import FeatureSpace
from cssc.outputs.originals import ORIGINALS
from cssc.research.demo import write_clip
from cssc.review.app import create_app
from cssc.review.feed import Stage
from cssc.review.jobs import Jobs
from cssc.review.views import Views

LABELS = "\ufeffMy labels\r\nNote;Label;Path\r\nmine, keep;a;0.png\r\n;b; 1.png\r\n"


@pytest.fixture
def start(tmp_path):
    folder, sessions = tmp_path / "in", []
    write_photo(folder / "0.png", "down", 0)
    write_clip(folder / "2.avi", [np.full((32, 32, 3), 20 * t, np.uint8) for t in range(9)])
    (folder / "labels.csv").write_bytes(LABELS.encode())
    for number in {*range(30)} - {0, 2}:
        write_photo(folder / f"{number}.png", "down", number)
    listed = sorted(list_folder(folder), key=lambda item: int(item.id.split(".")[0]))
    items = with_digests(Catalog.of(listed), folder, tmp_path / "known.csv")

    def start():
        dataset = dataset_at(folder, tmp_path, results_dir=str(tmp_path / "out"))
        features = Features(items, range(30), blobs(30, 2, spread=2)[0], FeatureSpace({}, {}, None))
        session = review_session(dataset, Stage(features))
        sessions.append(session)
        return create_app(Views(session, Jobs(session, 1))).test_client()

    yield start
    for session in sessions:
        session.close()
    folder.chmod(0o755)


def test_the_users_lines_are_kept_and_undo_outlasts_a_restart(start, tmp_path):
    client, file = start(), tmp_path / "in/labels.csv"
    known = ids(client)
    post(client, "label", [known["0.png"]], '=c"d')
    post(client, "label", [known["5.png"]], "a")
    client = start()
    assert settled(client)["classes"] == ['=c"d', "a", "b"]
    post(client, "undo")
    assert not post(client, "undo").json["lastStep"]
    assert file.read_bytes().decode() == LABELS


def test_of_two_tabs_the_later_counts_and_no_question_comes_twice(start, tmp_path):
    client, asked = start(), []
    while question := [item["id"] for item in settled(client)["pair"]]:
        assert question not in asked
        asked.append(question)
        if len(asked) == 3:
            post(client, "skip", question)
        else:
            post(client, "pair", question, "different")
            assert post(client, "pair", question[::-1], "same").status_code == 200
    pairs = dataset_at(tmp_path / "in", tmp_path).evidence.pairs
    assert [pair.relation for pair in pairs] == ["same"] * (len(asked) - 1) == ["same"] * 27


def test_a_read_only_folder_is_left_alone(start, tmp_path):
    (tmp_path / "in").chmod(0o555)
    client = start()
    post(client, "label", [ids(client)["0.png"]], "c")
    assert settled(client)["classes"] == ["b", "c"]
    assert (tmp_path / "in/labels.csv").read_bytes().decode() == LABELS
    assert (stated(tmp_path / "in"), stated(tmp_path / "out")) == ({}, {"0.png": "c"})


def test_a_file_broken_meanwhile_is_reported_and_not_overwritten(start, tmp_path):
    client = start()
    question = [item["id"] for item in settled(client)["pair"]]
    (tmp_path / "in/pairs.csv").write_text("a,b,relation\nwho,what,same\n")
    assert "line 2" in post(client, "pair", question, "same").json["error"]
    assert (tmp_path / "in/pairs.csv").read_text() == "a,b,relation\nwho,what,same\n"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Origin": "http://localhost:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(start, headers, tmp_path):
    client = start()
    question = [item["id"] for item in settled(client)["pair"]]
    assert post(client, "pair", question, "same", headers=headers).status_code in (400, 403)
    assert client.get("/api/state", headers=headers).status_code in (400, 403)
    assert not (tmp_path / "in" / LOG).exists()


def test_only_items_are_served_and_clips_loop(start, tmp_path):
    client = start()
    known = ids(client)
    assert Image.open(io.BytesIO(client.get(f"/large/{known['0.png']}").data)).size == (48, 48)
    clip = Image.open(io.BytesIO(client.get(f"/large/{known['2.avi']}").data))
    assert (clip.n_frames, clip.info["loop"]) == (9, 0)
    for path in (
        "/large/labels.csv",
        "/large/0.png",
        "/page/../app.py",
        "/large/..%2flabels.csv",
        f"/files{tmp_path}/in/labels.csv",
        f"/files{tmp_path}/in/../known.csv",
    ):
        assert client.get(path).status_code == 404
    assert client.get(f"/files{tmp_path}/in/0.png").status_code == 200
    (way := tmp_path / "out" / ORIGINALS).parent.mkdir(parents=True, exist_ok=True)
    way.touch()
    assert client.get(f"/files{way}").mimetype == "text/javascript"
    for value in ("", "a\nb", 7, "x" * 999):
        assert post(client, "label", [known["0.png"]], value).status_code == 400


def test_the_script_is_served_as_one_whatever_the_system_says(start):
    mimetypes.add_type("text/plain", ".js")
    assert start().get("/page/review.js").mimetype == "text/javascript"


def test_undo_takes_back_one_step_and_no_other(start, tmp_path):
    client = start()
    first = settled(client)["group"]
    post(client, "label", [first["items"][-1]["id"]], "odd")
    assert settled(client)["group"]["items"][-1]["label"] == "odd"
    answer_group(client)
    assert list(stated(tmp_path / "in", "no")) == [first["items"][0]["path"]]
    assert post(client, "undo", value=1).status_code == 409  # From a tab that is behind.
    state = post(start(), "undo", value=2).json
    assert [item["id"] for item in state["group"]["items"]] == [i["id"] for i in first["items"]]
    assert stated(tmp_path / "in") == {first["items"][-1]["path"]: "odd"}


def test_undo_says_what_it_undid_and_brings_the_ticks_back(start):
    client = start()
    post(client, "label", [settled(client)["group"]["items"][-1]["id"]], "odd")
    first = answer_group(client, n_unticked=2)
    state = post(start(), "undo").json
    assert "2 items as not" in state["message"]
    unticked = [item["id"] for item in state["group"]["items"] if item["unticked"]]
    assert unticked == [item["id"] for item in first["items"][:2]]


def test_undo_keeps_the_marks_of_wrong_items_and_takes_back_giving_up(start):
    client, wrong = start(), []
    settled(client)
    post(client, "measure", value=26)

    def page():
        return client.get("/api/measurement").json["page"]

    while shown := [item["id"] for item in page()]:
        wrong.append(shown[1:2])
        post(client, "check", shown, unticked=wrong[-1])
    client = start()
    for marks in reversed(wrong):
        post(client, "undo")
        assert [item["id"] for item in page() if item["unticked"]] == marks
    post(client, "check", [item["id"] for item in page()], unticked=wrong[0])
    post(client, "abandon")
    assert not page()
    client = start()
    post(client, "undo")
    assert [item["id"] for item in page() if item["unticked"]] == wrong[1]


@pytest.mark.parametrize("search", ["1.png", "1", "C:\\photos\\1.png"])
def test_a_search_puts_the_exact_match_first(start, search):
    settled(client := start())
    found = client.get("/api/members", query_string={"search": search, "count": 9}).json
    assert found["items"][0]["path"] == "1.png"


def test_a_merge_can_be_undone(start, tmp_path):
    client = start()
    known = ids(client)
    post(client, "label", [known["5.png"], known["6.png"]], "c")
    merged = post(client, "rename", value="a", name="c").json
    assert (merged["message"], merged["classes"]) == ("Saved: “c” merged into “a”.", ["a", "b"])
    settled(client)
    assert post(client, "undo").json["classes"] == ["a", "b", "c"]
    assert post(client, "rename", value="x", name="absent").status_code == 409


def test_a_sample_is_of_predictions_and_counts_only_when_whole(start, tmp_path):
    client = start()
    settled(client)
    post(client, "measure", value=26)

    def check(n_wrong):
        page = client.get("/api/measurement").json["page"]
        assert not any(item["given"] for item in page)
        shown = [item["id"] for item in page]
        post(client, "check", shown, unticked=shown[:n_wrong])
        assert post(client, "check", shown).status_code == 409
        return client.get("/api/measurement").json

    assert check(2)["latest"] is None
    client = start()
    assert "26 of the 28 predictions were checked, and 3 found" in check(1)["latest"]["method"]
    post(client, "undo")
    found = check(0)
    assert found["latest"]["since"] == "The result has not changed since."
    assert (tmp_path / "in/labels.csv").read_bytes().decode() == LABELS
    post(client, "label", [found["wrong"][0]["id"]], "c")
    settled(client)
    assert "in another class" in client.get("/api/measurement").json["latest"]["since"]
