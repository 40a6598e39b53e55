import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, predictions, read_rows, snakemake, write_photo, write_photos
from PIL import Image

import cssc
from cssc.catalog.digests import content_key

CONFIG = "descriptors: [auto]\ntrials: 2\nmethods: [belief, mine.Mine]\npairs: [0, {}]\n"
MINE = "from sklearn.neighbors import NearestCentroid\nclass Mine(NearestCentroid): pass\n"


def jobs(output):
    """The rules in Snakemake's table of job counts."""
    return set(re.findall(r"^(\w+) +\d+$", output, re.MULTILINE)) - {"total"}


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if ".snakemake" not in path.parts)
    return {(path, path.stat().st_mtime_ns) for path in paths if path.is_file()}


@pytest.mark.slow
def test_a_project_redoes_only_what_changed(tmp_path):
    name = "My Photos (2024)"
    folder, results = write_photos(tmp_path / "data" / name, 6, 2), tmp_path / "results" / name
    (folder / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "config.yaml").write_text(CONFIG.format(5))
    output = snakemake(tmp_path, cores=8)
    assert "2 classes: across (6), down (6)" in output
    assert [row["path"] for row in read_rows(results / "skipped.csv")] == ["cut.jpg"]
    assert all(
        path.split("/")[-1].startswith(row["label"]) for path, row in predictions(results).items()
    )
    assert {row["method"] for row in read_rows(results / "accuracy.csv")} == {"belief", "Mine"}
    assert (results / "accuracy_vs_pairs.pdf").read_bytes().startswith(b"%PDF")

    assert "Nothing to be done" in snakemake(tmp_path)
    alone = cssc.classify(folder, tmp_path / "out", features="auto").predictions
    assert (tmp_path / "out/predictions.csv").read_bytes() == (
        results / "predictions.csv"
    ).read_bytes()
    assert list(alone["path"]) == list(predictions(results))

    before = snapshot(tmp_path)
    (tmp_path / "config.yaml").write_text(CONFIG.format(9))
    assert jobs(snakemake(tmp_path, "--dry-run")) == {
        "trials",
        "curves",
        "finish",
        "result_file",
        "all",
    }
    assert {path for path, _ in snapshot(tmp_path) ^ before} == {tmp_path / "config.yaml"}
    (tmp_path / "config.yaml").write_text(CONFIG.format(5))

    X, _, labels = blobs(30, per_class=1)
    (tmp_path / "data/table {1}").mkdir()
    np.save(tmp_path / "data/table {1}/features.npy", X)
    rows = "".join(f"{row},c{label}\n" for row, label in enumerate(labels) if label >= 0)
    (tmp_path / "data/table {1}/labels.csv").write_text("path,label\n" + rows)
    output = snakemake(tmp_path)
    assert f"id={name}" not in output
    assert len(predictions(tmp_path / "results/table {1}")) == 30


SHORT_OF_MEMORY = """import os
def colour(rgb):
    if len(rgb) == 20 and os.path.exists("short"):
        raise MemoryError
    return rgb.mean(axis=(0, 1))
"""


@pytest.mark.slow
def test_a_project_needs_no_record_of_snakemakes_and_replaces_no_edit(tmp_path):
    """Python is reached by a path with a space, too."""
    root, environment = tmp_path / "My Code", tmp_path / "My Python"
    environment.symlink_to(sys.prefix)
    python = environment / Path(sys.executable).relative_to(sys.prefix)
    folder, results = write_photos(root / "data/set"), root / "results/set"
    (root / "mine.py").write_text(SHORT_OF_MEMORY)
    (root / "config.yaml").write_text("descriptors: [mine.colour]\nsort: links")
    Image.new("RGB", (20, 20), "red").save(folder / "large.png")
    (root / "short").touch()
    assert "large.png: it needs more memory" in snakemake(root, python=python)

    (root / "short").unlink()
    snakemake(root, "features")
    assert read_rows(results / "skipped.csv") == []

    shutil.rmtree(root / ".snakemake")
    (results / "predictions.csv").write_text("my notes")
    (folder / "labels.csv").write_text("path,label\ndown5.png,third\n")
    os.utime(write_photo(folder / "new.png", "across", 50), (1000, 1000))
    target = "results/set/predictions.csv"
    assert "kept/predictions.csv" in snakemake(root, target, "--rerun-triggers", "mtime")
    assert (results / "kept/predictions.csv").read_text() == "my notes"
    found = predictions(results)
    assert (found["down5.png"]["label"], found["new.png"]["label"]) == ("third", "across")


@pytest.mark.slow
def test_a_job_that_failed_runs_again_and_the_tree_follows_a_move(tmp_path):
    """Snakemake puts a failed job's earlier result back, with a new date."""
    root = tmp_path / "a"
    folder = write_photos(root / "data/set")
    (root / "config.yaml").write_text("descriptors: [lbp]\nsort: links")
    snakemake(root)
    (folder / "labels.csv").write_text("path,label\ndown5.png,third\n")
    (root / "results/set/predictions.csv").write_text("my notes")
    (root / "results/set/kept").touch()
    assert "cssc: error: " in snakemake(root, ok=False)
    (root / "results/set/kept").unlink()
    root = root.rename(tmp_path / "b")
    snakemake(root, "--rerun-triggers", "mtime")
    assert predictions(root / "results/set")["down5.png"]["label"] == "third"
    assert (root / "results/set/kept/predictions.csv").read_text() == "my notes"
    assert [path.exists() for path in root.glob("results/set/sorted/**/*.png")] == [True] * 22


def test_a_mistake_is_one_line(tmp_path):
    (tmp_path / "config.yaml").write_text("trails: 3")
    lines = snakemake(tmp_path, ok=False).splitlines()
    assert lines[-1] == "cssc: error: config.yaml: unknown key 'trails'; did you mean 'trials'?"
    assert len(lines) <= 2


@pytest.mark.slow
def test_real_photos_and_clips_on_one_core_and_on_eight(shared, tmp_path, page):
    for animal in ("087.goldfish", "207.swan", "250.zebra"):
        (tmp_path / "data/animals" / animal).mkdir(parents=True)
        for photo in sorted((shared / "data/caltech256" / animal).iterdir())[:25]:
            shutil.copy(photo, tmp_path / "data/animals" / animal)
    (tmp_path / "data/hockey").mkdir()
    for clip in (shared / "data/hockeyfight").glob("??[1-2]?0_*"):
        shutil.copy(clip, tmp_path / "data/hockey")
    config = "data_dir: ../data\ndescriptors: [auto]\ntrials: 3\nmethods: [belief, cssc]\n"
    config += "datasets: {hockey: {label_pattern: ^(fi|no)}}"
    for cores in (1, 8):
        (tmp_path / str(cores)).mkdir()
        (tmp_path / str(cores) / "config.yaml").write_text(config)
        snakemake(tmp_path / str(cores), cores=cores)
    for name, floor in (("animals", 0.7), ("hockey", 0.7)):
        one, eight = (
            read_rows(tmp_path / cores / "results" / name / "accuracy.csv") for cores in "18"
        )
        assert one == eight
        assert np.mean([float(row["accuracy"]) for row in one if row["method"] == "belief"]) > floor
    snakemake(tmp_path / "8", "--report", "summary.html")
    page.goto((tmp_path / "8/summary.html").as_uri())
    page.get_by_text("animals", exact=True).first.click()
    page.get_by_text("accuracy_vs_labels.png").wait_for()
    page.locator("tr", has_text="report.html").locator("a").first.click()
    page.frame_locator("iframe").locator(".tile img").first.wait_for()


def test_files_of_several_rules_can_be_asked_for_by_name(tmp_path):
    targets = "results/table2/table2.md", "results/toy/signed_graphs.png"
    planned = snakemake(tmp_path, "--dry-run", *targets)
    assert {"table2", "table_trials", "toy"} <= set(planned.split())


@pytest.mark.slow
def test_a_missing_table_is_reported_and_the_rest_is_made(tmp_path):
    (tmp_path / "data/tables").mkdir(parents=True)
    for name in ("seeds_dataset.txt", "data2.mat", "g50c.mat", "text1.mat", "uspst.mat"):
        (tmp_path / "data/tables" / name).write_text("not what was asked for")
    targets = (
        "results/table2/table2.md",
        "results/goldberg/errors.md",
        "results/toy/signed_graphs.png",
    )
    snakemake(tmp_path, *targets, "--config", "trials=1")
    assert {row["dataset"] for row in read_rows(tmp_path / "results/table2/accuracy.csv")} == {
        "iris",
        "wine",
    }
    assert "usps is missing" in (tmp_path / targets[0]).read_text(encoding="utf-8")
    assert "Missing:" in (tmp_path / targets[1]).read_text(encoding="utf-8")
    toys = read_rows(tmp_path / "results/toy/signed_graphs.csv")
    assert int(toys[1]["cannot_links"]) > int(toys[0]["cannot_links"])


@pytest.mark.slow
def test_the_digests_of_a_large_folder_are_made_in_shards(tmp_path):
    """It counts as large by its bytes, most of which are holes that take no room."""
    folder = write_photos(tmp_path / "data/set", 2, 1)
    for photo in folder.rglob("*.png"):
        os.truncate(photo, 350 * 10**6)
    (tmp_path / "config.yaml").write_text("descriptors: [lbp]")
    target, work = "features/sets/set/plan.json", tmp_path / "features/sets/set"
    snakemake(tmp_path, target)
    by_shards = [read_rows(table) for table in work.glob("digests/*.csv")]
    assert sorted(map(len, by_shards)) in ([3, 3], [6])  # The second on one core.
    known = read_rows(work / "known.csv")
    assert sorted((row for rows in by_shards for row in rows), key=str) == sorted(known, key=str)
    assert known[0]["key"] == content_key(folder / known[0]["path"], "photo")
    assert "Nothing to be done" in snakemake(tmp_path, target)
