"""What each release stored when it was given no option, made by that very code."""

import shutil
import sys

import pytest
from helpers import cssc as command
from helpers import predictions, run, write_examples, write_recording
from PIL import Image
from workflow.test_fixed_scenes import frame, write_frames

import cssc
from cssc.encoders.hub import DINOV2
from cssc.features.sorter_file import read_sorter

pytestmark = pytest.mark.slow
CLASSIFY = """import sys, cssc
for folder in sys.argv[1:]:
    cssc.classify(folder, folder + "-out", cores=1)
"""


@pytest.fixture
def clips(tmp_path):
    """The latest release takes them for a fixed scene, and cuts the long ones.

    They have 25 frames a second, at which the motion has the same unit in all releases.
    """
    files = {
        name: [
            write_recording(tmp_path / f"made/{name}{seed}.mp4", name[0] * length, seed, rate=25)
            for seed, length in enumerate([2, 2, 2, 2, 9], 10 * len(name))
        ]
        for name in ("resting", "shake")
    }
    return write_examples(tmp_path / "clips", files)


def results_of(folder):
    return folder.with_name(f"{folder.name}-out")


def decisions(out):
    return {path: (row["label"], row["source"]) for path, row in predictions(out).items()}


def check_sorter(folder):
    """The loose files are described anew, and must get the classes that the release gave them."""
    batch, out = folder.with_name(f"{folder.name}-batch"), results_of(folder)
    shutil.copytree(folder, batch, ignore=lambda _, names: [n for n in names if "." not in n])
    cssc.classify(batch, results_of(batch), sorter=out / "sorter.npz", cores=1)
    loose = {path: decision for path, decision in decisions(out).items() if "/" not in path}
    assert decisions(results_of(batch)) == loose


def check_results(folder):
    """Without the matrix, so that no result passes for current and the cache is read."""
    before = decisions(out := results_of(folder))
    assert all(label and path.startswith(label) for path, (label, _) in before.items())
    next(out.glob(".cssc/features/sets/*/features.npy")).unlink()
    cssc.classify(folder, out, cores=1)
    assert decisions(out) == before
    assert not (out / "kept").exists()


@pytest.mark.parametrize("release", ["459750f", "49e71c2"], indirect=True)
def test_results_that_pytorch_made_open(release, animals, tmp_path):
    """Without PyTorch their default was `auto`, which test_release.py tries."""
    old = {"env": release, "cwd": tmp_path}
    command("classify", animals, "--out", results_of(animals), "--cores", 1, **old)
    check_results(animals)


@pytest.mark.parametrize(
    ("release", "is_latest"), [("01b5fdd", False), ("2ac827c", True)], indirect=["release"]
)
def test_sorters_and_results_open(release, is_latest, animals, clips, tmp_path, caplog):
    run(sys.executable, "-c", CLASSIFY, animals, clips, env=release, cwd=tmp_path)
    assert read_sorter(results_of(clips) / "sorter.npz").space.has_details == is_latest
    loose = sorted(animals.glob("*.jpg"))
    judged = cssc.Sorter.load(results_of(animals) / "sorter.npz").predict(loose)
    assert judged.label.tolist() == [path.stem[:-1] for path in loose]
    for folder in (animals, clips):
        check_sorter(folder)
        caplog.clear()
        check_results(folder)
        assert not (is_latest and "to extract" in caplog.text)
        assert read_sorter(results_of(folder) / "sorter.npz").space.encoder.model == DINOV2.model


@pytest.mark.parametrize("release", ["2ac827c"], indirect=True)
def test_a_sorter_of_a_fixed_scene_judges_single_pictures(release, tmp_path):
    write_frames((folder := tmp_path / "parts") / "good", [""] * 8, 0)
    write_frames(folder, ["", "cat"], 10)
    run(sys.executable, "-c", CLASSIFY, folder, env=release, cwd=tmp_path)
    sorter = cssc.Sorter.load(results_of(folder) / "sorter.npz")
    pictures = [frame(seed, kind)[0] for seed, kind in enumerate(["", "", "", "face"], 50)]
    *good, face, white = sorter.predict([*pictures, Image.new("RGB", (99, 99), "white")]).label
    assert ("good" in good, face, white) == (True, "", "")
