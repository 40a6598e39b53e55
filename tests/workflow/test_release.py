"""What earlier releases stored, made by that very code."""

import shutil
import sys

import pytest
from helpers import (
    cssc,
    predictions,
    read_rows,
    run,
    snakemake,
    write_photo,
    write_photos,
)
from review.clients import finish, reviewing

pytestmark = pytest.mark.slow
REVIEW = """import os
from pathlib import Path
from cssc.pipeline.featurising import load_features, load_items
from cssc.pipeline.project import Project
from cssc.pipeline.settings import load_settings
from cssc.review.session import Session
dataset = Project(load_settings(Path("config.yaml"))).own_datasets()[0]
session = Session(dataset, load_items(dataset), load_features(dataset))
session.label([item.path for item in session.items].index("down5.png"), "third")
session.close()
"""
LATER_REVIEW = """import sys
from pathlib import Path
from cssc.pipeline.folder import Choices, opened
from cssc.review.feed import Stage
from cssc.review.measuring import Measuring
from cssc.review.session import Session
with opened(*map(Path, sys.argv[1:]), Choices(features="lbp")) as dataset:
    session = Session(dataset)
session.offer(Stage.complete(dataset))
with session.changed:
    session.label(["down6.png"], "-x")
    from cssc.review.advice import Group
    asked = ("across6.png", "across7.png")
    session.check_group(Group("down", asked), "down", [], asked)
    session.changed.wait_for(lambda: not session.is_solving)
    (measuring := Measuring(session)).start(5)
    measuring.check([path for path, _ in measuring.page()], set())
session.close()
"""


def decisions(folder):
    """Without the confidences. `third` is one photo of `down`, so either guess will do."""
    guesses = {("third", "predicted"): ("down", "predicted")}
    found = {path: (row["label"], row["source"]) for path, row in predictions(folder).items()}
    return {path: guesses.get(label, label) for path, label in found.items()}


@pytest.mark.parametrize("release", ["459750f", "49e71c2"], indirect=True)
def test_an_output_folder_opens_whole(release, photos, tmp_path):
    out, options = tmp_path / "out", ("--features", "auto", "--sort", "copies")
    (photos / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    photos.chmod(0o555)
    cssc("classify", photos, "--out", out, *options, env=release, cwd=tmp_path)
    run(sys.executable, "-c", REVIEW, env=release, cwd=out / ".cssc")
    cssc("classify", photos, "--out", out, *options, env=release, cwd=tmp_path)
    photos.chmod(0o755)
    assert (out / ".cssc/published.json").exists()
    before = decisions(out)

    cssc("classify", photos, "--out", out, *options)
    assert decisions(out) == before
    assert (out / "report.html").read_text(encoding="utf-8").count('"/9j/4') == 22  # The previews.
    assert not (out / "kept").exists()
    assert len(list(out.glob("sorted/**/*.png"))) == 22

    other = write_photos(tmp_path / "other/photos")
    write_photo(other / "down5.png", "down", 77)
    cssc("classify", other, "--out", out, *options)
    assert predictions(out)["down5.png"]["source"] == "predicted"

    cssc("classify", photos, "--out", out, *options)
    assert predictions(out)["down5.png"]["source"] == "given"
    assert read_rows(out / "labels.csv") == [{"path": "down5.png", "label": "third"}]


def test_a_project_opens_whole(release, tmp_path):
    root = tmp_path / "project"
    cssc("init", root, env=release, cwd=tmp_path)
    (root / "config.yaml").write_text("descriptors: [auto]\nsort: links")
    write_photos(root / "data/set")
    run(sys.executable, "-m", "snakemake", "--cores", "2", env=release, cwd=root)
    before = decisions(root / "results/set")
    run(sys.executable, "-m", "snakemake", "--cores", "2", cwd=root)
    assert decisions(root / "results/set") == before
    assert "Nothing to be done" in snakemake(root)


@pytest.mark.parametrize("release", ["01b5fdd"], indirect=True)
def test_a_review_and_a_corrected_table_open_whole(release, photos, tmp_path):
    out, old = tmp_path / "out", {"env": release, "cwd": tmp_path}
    cssc("classify", photos, "--out", out, "--features", "lbp", **old)
    sorter = shutil.copy(out / "sorter.npz", tmp_path)
    table = out / "predictions.csv"
    table.write_text(table.read_text().replace("down5.png,down", "down5.png,third"))
    cssc("export", out, "--folders", tmp_path / "set")
    assert (tmp_path / "set/third/down5.png").exists()

    run(sys.executable, "-c", LATER_REVIEW, photos, out, **old)
    assert "older than your answers" in cssc("export", out, "--xmp", ok=False)
    with reviewing(photos, out, features="lbp") as client:
        assert "random 5" in client.get("/api/measurement").json["latest"]["method"]
        assert not finish(client)["problem"]
        assert [predictions(out)[f"down{n}.png"]["label"] for n in (5, 6)] == ["third", "'-x"]
        assert client.get("/api/proof?of=down").json["unchecked"] == 12

    batch = write_photos(tmp_path / "batch", 0, 5)
    cssc("apply", sorter, batch, "--out", tmp_path / "applied", **old)
    assert "--sorter" in cssc("review", batch, "--out", tmp_path / "applied", ok=False)
    cssc("apply", sorter, batch, "--out", tmp_path / "again")
    assert decisions(tmp_path / "again") == decisions(tmp_path / "applied")
