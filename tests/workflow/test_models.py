"""Which model a folder gets, with the real ones."""

import shutil

import pytest
from workflow.test_fixed_scenes import write_frames

import cssc
from cssc.encoders.hub import DINOV2, DINOV2_BASE
from cssc.features import encoder, scene_decision
from cssc.features.sorter_file import read_sorter
from cssc.support.packs import PackFolder

pytestmark = pytest.mark.slow


def model_of(out):
    return read_sorter(out / "sorter.npz").space.encoder.pinned


def n_cached(out, descriptor):
    folders = out.glob(f".cssc/features/store/{descriptor}-*")
    return sum(len(PackFolder(folder).locations(set())) for folder in folders)


@pytest.mark.parametrize("tags", [False, True])
def test_objects_get_the_base_model_without_any_extra(animals, tmp_path, monkeypatch, tags):
    monkeypatch.setattr(encoder, "deep_is_installed", lambda: False)
    found = cssc.classify(animals, out := tmp_path / "out", tags=tags).labels()
    assert all(label and path.startswith(label) for path, label in found.items())
    assert model_of(out) == DINOV2_BASE
    loose = shutil.copytree(
        animals, tmp_path / "loose", ignore=shutil.ignore_patterns("fish", "zebra")
    )
    for path in loose.iterdir():  # So that they are new to the sorter.
        path.write_bytes(path.read_bytes() + b" ")
    applied = cssc.classify(loose, tmp_path / "applied", sorter=out / "sorter.npz").predictions
    judged = cssc.Sorter.load(out / "sorter.npz").predict(sorted(loose.iterdir()))
    assert judged[["label", "confidence"]].equals(applied[["label", "confidence"]])


def test_results_keep_their_model_and_only_a_sample_has_details(
    animals, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(scene_decision, "_N_GLANCED", 7)
    cssc.classify(animals, out := tmp_path / "out", model=DINOV2.model)
    assert (n_cached(out, "details"), n_cached(out, "dinov2")) == (7, 10)
    caplog.clear()
    cssc.classify(animals.rename(tmp_path / "renamed"), out)
    assert (model_of(out), "to extract" in caplog.text) == (DINOV2, False)
    cssc.classify(tmp_path / "renamed", out, model=DINOV2_BASE.model)
    assert model_of(out) == DINOV2_BASE


def test_a_fixed_scene_keeps_the_small_model(tmp_path):
    write_frames(tmp_path / "parts/good", [""] * 6, 0)
    cssc.classify(tmp_path / "parts", out := tmp_path / "out")
    assert (model_of(out), len([*out.glob(".cssc/features/store/dinov2-*")])) == (DINOV2, 1)
