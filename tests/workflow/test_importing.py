"""What the last release's page stored, made by that very code, comes into the log whole."""

import json
import shutil
import sys

import pytest
from helpers import LOG, predictions, run
from review.clients import finish, post, reviewing, settled
from review.test_finding import answer, view, write_table

import cssc
from cssc.drivers.export import export_results

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("release", ["2ac827c"], indirect=True)]
OLD_PAGE = """import json, pathlib, sys
sys.path.insert(0, sys.argv[1] + "/tests")
from review.clients import *
from review.test_finding import answer, ids_of, view
with reviewing(*map(pathlib.Path, sys.argv[2:4]), tags=sys.argv[4] == "tags") as client:
    by_path, has_tags = ids_of(client), sys.argv[4] == "tags"
    answer(client, "find"), answer(client, "find")
    if not has_tags:
        deer = [by_path[f"deer{n}"] for n in range(60, 66)]
        post(client, "find", deer, proposed="puma", ticked=deer[:1], unticked=deer[1:])
        post(client, "label", deer[:1], "deer")
        post(client, "pair", [by_path["empty199"], by_path["empty198"]], "same")
    post(client, "skip-group", [by_path["empty7"]])
    post(client, "start-proof", value="puma")
    answer(client, "prove"), answer(client, "prove")
    post(client, "threshold", value=0.2, proposed="puma")
    post(client, "rename", value="cougar", name="puma")
    settled(client)
    post(client, "measure", value=30, proposed="cougar" * has_tags)
    while page := [item["id"] for item in client.get("/api/measurement").json["page"]]:
        post(client, "check", page, unticked=page[:1])
    finish(client)
    shown = view(client, "proof", "cougar"), client.get("/api/measurement").json
    print(json.dumps(shown))
"""
KILLED = """import os, sys, pathlib
from cssc.answers import saving
from cssc.drivers.folder import opened
save = saving._save
saving._save = lambda *given: (save(*given), os._exit(0))
with opened(*map(pathlib.Path, sys.argv[1:])) as dataset:
    dataset.book.write({("down5.png",): "down", ("across5.png", "down5.png"): "different"})
"""


def old_page(release, tmp_path, mode):
    sizes = {"empty": 200, "deer": 70, "puma": 30}
    folder, out = write_table(tmp_path / "set", sizes, {"puma0": "puma"})
    code = release["PYTHONPATH"]
    output = run(sys.executable, "-c", OLD_PAGE, code, folder, out, mode, env=release, cwd=tmp_path)
    return folder, out, *json.loads(output.splitlines()[-1])


def test_unticks_a_proof_a_measurement_and_a_threshold(release, tmp_path):
    folder, out, proof, measurement = old_page(release, tmp_path, "classes")
    stored = [
        *folder.glob("*.csv"),
        *(out / ".cssc").glob("[mpt]*.json"),
        out / ".cssc/review.json",
    ]
    before = [path.read_bytes() for path in stored]
    with reviewing(folder, out) as client:
        now = view(client, "proof", "cougar")
        assert (now["curve"][-1], now["isStarted"]) == ([102, 29], True)
        assert {item["path"] for item in now["items"]} == {item["path"] for item in proof["items"]}
        # The release took the five unticked deer for "not deer" once their example was corrected.
        assert 0 <= proof["unchecked"] - now["unchecked"] <= 5
        assert now["sentence"].startswith("You found 30 items of “cougar”. With 95% confidence at")
        latest = client.get("/api/measurement").json["latest"]
        assert latest["method"] == measurement["latest"]["method"]
        assert settled(client)["thresholds"]["cougar"] == 0.2
        answer(client, "prove", "cougar")
        assert not finish(client)["problem"]
    assert {predictions(out)[f"deer{n}"]["label"] for n in range(60, 66)} == {"deer"}
    assert [path.read_bytes() for path in stored] == before

    log = (folder / LOG).read_bytes()
    assert (
        cssc.classify(folder, out).n_pairs == cssc.classify(folder, tmp_path / "new").n_pairs == 1
    )
    assert (folder / LOG).read_bytes() == log


def test_tags_and_their_measurement(release, tmp_path):
    folder, out, proof, measurement = old_page(release, tmp_path, "tags")
    with reviewing(folder, out) as client:
        now = view(client, "proof", "cougar")
        assert (now["sentence"], now["unchecked"]) == (proof["sentence"], proof["unchecked"])
        latest = client.get("/api/measurement").json["latest"]
        assert latest["headline"] == measurement["latest"]["headline"]


def test_half_an_answer_is_completed_and_old_results_know_of_new_answers(release, photos, tmp_path):
    out, old = tmp_path / "out", {"env": release, "cwd": tmp_path}
    code = "import cssc, sys; cssc.classify(*sys.argv[1:], features='lbp', cores=1)"
    run(sys.executable, "-c", code, photos, out, **old)
    other = shutil.copytree(photos, tmp_path / "other")
    with reviewing(photos, out) as client:
        post(client, "label", [client.get("/api/members?count=1").json["items"][0]["id"]], "new")
    export_results(out, tmp_path / "set", xmp=False)
    assert (tmp_path / "set/new").is_dir()

    run(sys.executable, "-c", KILLED, other, out, **old)
    cssc.classify(other, out, features="lbp", cores=1)
    assert "across5.png,down,no" in (out / "answers.csv").read_text()
