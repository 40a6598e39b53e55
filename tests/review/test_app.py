import io
import mimetypes
import time

import numpy as np
import pytest
from helpers import blobs, write_photo
from PIL import Image

from cssc.datasets.demo import write_clip
from cssc.datasets.items import list_folder, with_keys
from cssc.pipeline.project import Project
from cssc.pipeline.settings import load_settings
from cssc.review.app import create_app
from cssc.review.session import Session

LABELS = "\ufeffMy labels\r\nNote;Label;Path\r\nmine, keep;a;0.png\r\n;b; 1.png\r\n"


@pytest.fixture
def start(tmp_path):
    folder, sessions = tmp_path / "in", []
    write_photo(folder / "0.png", "down", 0)
    write_clip(folder / "2.avi", [np.full((32, 32, 3), 20 * t, np.uint8) for t in range(9)])
    (folder / "labels.csv").write_bytes(LABELS.encode())
    for number in {*range(30)} - {0, 2}:
        write_photo(folder / f"{number}.png", "down", number)
    listed = sorted(list_folder(folder), key=lambda item: int(item.path.split(".")[0]))
    items = with_keys(listed, folder, tmp_path / "known.csv")

    def start():
        overrides = {
            "datasets": {"set": {"path": str(folder), "results_dir": str(tmp_path / "out")}}
        }
        dataset = Project(load_settings(tmp_path / "none.yaml", overrides), tmp_path)["set"]
        sessions.append(Session(dataset, items, blobs(30, 2, spread=2)[0]))
        return create_app(sessions[-1], {item.key: b"" for item in items}).test_client()

    yield start
    for session in sessions:
        session.close()
    folder.chmod(0o755)


def settled(client):
    while (state := client.get("/api/state").json)["solving"]:
        time.sleep(0.01)
    return state


def ids(client):
    settled(client)
    galleries = [client.get(f"/api/galleries?open={name}&count=99").json for name in "ab"]
    return {
        item["path"]: item["id"]
        for found in galleries
        for gallery in found
        for item in gallery["items"]
    }


def post(client, action, items=(), value=None, **options):
    return client.post(f"/api/{action}", json={"items": list(items), "value": value}, **options)


def test_the_users_lines_are_kept_and_undo_outlasts_a_restart(start, tmp_path):
    client, file = start(), tmp_path / "in/labels.csv"
    known = ids(client)
    post(client, "label", [known["0.png"]], "=c;d")
    post(client, "label", [known["5.png"]], "a")
    assert file.read_bytes().decode() == LABELS.replace(";a;", ';"=c;d";') + ";a;5.png\r\n"
    client = start()
    post(client, "undo")
    assert not post(client, "undo").json["canUndo"]
    assert file.read_bytes().decode() == LABELS


def test_two_tabs_give_one_line_and_no_question_comes_twice(start, tmp_path):
    client, asked = start(), []
    while question := [item["id"] for item in settled(client)["question"]]:
        assert question not in asked
        asked.append(question)
        if len(asked) == 3:
            post(client, "skip", question)
        else:
            post(client, "pair", question, "different")
            assert post(client, "pair", question[::-1], "same").status_code == 200
    lines = (tmp_path / "in/pairs.csv").read_text().splitlines()[1:]
    assert len(lines) == len(asked) - 1 == 27
    assert all(line.endswith(",same") for line in lines)


def test_a_read_only_folder_is_left_alone(start, tmp_path):
    (tmp_path / "in").chmod(0o555)
    client = start()
    post(client, "label", [ids(client)["0.png"]], "c")
    assert settled(client)["classes"] == ["b", "c"]
    assert (tmp_path / "in/labels.csv").read_bytes().decode() == LABELS
    assert (tmp_path / "out/labels.csv").read_text() == "path,label\n0.png,c\n"


def test_a_file_broken_meanwhile_is_reported_and_not_overwritten(start, tmp_path):
    client = start()
    question = [item["id"] for item in settled(client)["question"]]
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
    question = [item["id"] for item in settled(client)["question"]]
    assert post(client, "pair", question, "same", headers=headers).status_code in (400, 403)
    assert client.get("/api/state", headers=headers).status_code in (400, 403)
    assert not (tmp_path / "in/pairs.csv").exists()


def test_only_items_are_served_and_clips_loop(start):
    client = start()
    known = ids(client)
    assert Image.open(io.BytesIO(client.get(f"/large/{known['0.png']}").data)).size == (48, 48)
    clip = Image.open(io.BytesIO(client.get(f"/large/{known['2.avi']}").data))
    assert (clip.n_frames, clip.info["loop"]) == (9, 0)
    for path in ("/large/labels.csv", "/large/0.png", "/page/../app.py", "/large/..%2flabels.csv"):
        assert client.get(path).status_code == 404
    for value in ("", "a\nb", 7, "x" * 999):
        assert post(client, "label", [known["0.png"]], value).status_code == 400


def test_the_script_is_served_as_one_whatever_the_system_says(start):
    mimetypes.add_type("text/plain", ".js")
    assert start().get("/page/review.js").mimetype == "text/javascript"


@pytest.mark.parametrize("text", ["", '{"steps": [{"act', "[]"])
def test_a_damaged_undo_list_starts_anew(start, tmp_path, text, caplog):
    (tmp_path / "out/.cssc").mkdir(parents=True)
    (tmp_path / "out/.cssc/review.json").write_text(text)
    assert not settled(start())["canUndo"]
    assert "review.json is damaged" in caplog.text
