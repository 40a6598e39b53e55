"""What each release stored when it was given no option, made by that very code."""

import shutil
import sys

import pytest
from helpers import cssc as command
from helpers import predictions, run, write_recording

import cssc
from cssc.features.sorter_file import read_sorter

pytestmark = pytest.mark.slow
CLASSIFY = """import sys, cssc
for folder in sys.argv[1:]:
    cssc.classify(folder, folder + "-out", cores=1)
"""


def write_examples(folder, files_by_class, n_labelled=3):
    """The rest lie loose, under names that start with their class."""
    for name, files in files_by_class.items():
        (folder / name).mkdir(parents=True)
        for number, file in enumerate(files):
            place = folder / name if number < n_labelled else folder
            shutil.copy(file, place / f"{name}{number}{file.suffix}")
    return folder


@pytest.fixture
def animals(shared, tmp_path):
    classes = {"fish": "087.goldfish", "zebra": "250.zebra"}
    files = {
        name: sorted((shared / "data/caltech256" / folder).iterdir())[:5]
        for name, folder in classes.items()
    }
    return write_examples(tmp_path / "animals", files)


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
    for folder in (animals, clips):
        check_sorter(folder)
        caplog.clear()
        check_results(folder)
        assert not (is_latest and "to extract" in caplog.text)
