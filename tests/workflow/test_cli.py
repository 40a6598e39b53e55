import os
import signal
import subprocess
import sys
import time

import openpyxl
import pytest
from helpers import cssc, predictions, run, write_photo, write_photos

from cssc import __version__
from cssc.cli import new_project
from cssc.drivers.config import load_config
from cssc.drivers.project import Project


def classify(folder, out, *options, **more):
    return cssc("classify", folder, "--out", out, "--features", "auto", *options, **more)


def test_classify_survives_a_kill_and_keeps_names_as_text(photos):
    out = photos / "out {1} $x"
    write_photo(photos / "=1+1 {a}, 'b'.png", "down", 40)
    (photos / "across").rename(photos / "007")
    command = [sys.executable, "-m", "cssc", "classify", photos, "--out", out, "--features", "auto"]
    with subprocess.Popen(command, start_new_session=True) as process:
        while not list(out.glob(".cssc/features/sets/*/plan.json")) and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (out / "predictions.csv").exists()

    output = classify(photos, out, "--sort", "copies")
    assert all(line.startswith("cssc: ") for line in output.splitlines())
    found = predictions(out)
    assert (found["across5.png"]["label"], found["'=1+1 {a}, 'b'.png"]["label"]) == ("007", "down")
    assert found["down/down0.png"]["source"] == "given"
    cells = [
        cell
        for row in openpyxl.load_workbook(out / "predictions.xlsx").active.rows
        for cell in row[:2]
    ]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {"007", "=1+1 {a}, 'b'.png"} <= {cell.value for cell in cells}
    assert len(list(out.glob("sorted/**/*.png"))) == 23
    assert not (out / "accuracy.csv").exists()

    (photos / "LABELS.csv").write_text("path;label\nacross5.png;third\n")
    output = classify(photos, out)
    assert "extract" not in output
    assert len(predictions(out)) == 23
    assert predictions(out)["across5.png"]["label"] == "third"


def test_mistakes_take_one_line(tmp_path):
    photos = write_photos(tmp_path / "photos", 0, 2)
    for arguments, message in [
        ((photos, tmp_path / "out", "--tags", "--closed"), "does not go with tags"),
        ((tmp_path / "nowhere", tmp_path / "out"), "does not exist"),
        ((photos, photos), "holds your own files"),
    ]:
        (line,) = classify(*arguments, ok=False).splitlines()
        assert message in line


def test_a_new_project_plans_its_data_by_default(tmp_path):
    new_project.create_project(tmp_path)
    write_photos(tmp_path / "data/stripes")
    output = run(sys.executable, "-m", "snakemake", "--dry-run", cwd=tmp_path)
    assert "results/stripes/predictions.csv" in output


def test_version_and_help():
    assert cssc("--version").strip() == f"cssc {__version__}"
    assert all(command in cssc("--help") for command in ("classify", "review", "init"))


def test_init_chooses_the_features_and_overwrites_nothing(tmp_path):
    new_project.create_project(tmp_path)
    assert "\ndescriptors: [recommended]" in (tmp_path / "config.yaml").read_text()
    project = Project(load_config(tmp_path / "config.yaml"), tmp_path)
    assert [project[demo].options.descriptors for demo in project.own_ids()] == [["auto"], ["auto"]]
    with pytest.raises(Exception, match="exists already"):
        new_project.create_project(tmp_path)
