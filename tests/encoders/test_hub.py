import errno
import hashlib
import os
import shutil
import sys

import pytest
from helpers import run

from cssc.encoders import dinov2_onnx
from cssc.encoders import hub as models
from cssc.encoders.hub import DINOV2, SIGLIP, model_file
from cssc.support.errors import UserError

WEIGHTS, RIGHT = "model.safetensors", b"the right weights"


@pytest.fixture
def weights(hub, monkeypatch):
    """A small file that passes for DINOv2's, in the cache."""
    monkeypatch.setitem(models.SHA256[DINOV2], WEIGHTS, hashlib.sha256(RIGHT).hexdigest())
    hub.files[WEIGHTS] = RIGHT
    return model_file(*DINOV2, WEIGHTS)


def test_a_worker_has_the_reports_of_its_libraries_off(tmp_path):
    """A stand-in for onnxruntime tells what the real one would find as it is imported."""
    (tmp_path / "onnxruntime.py").write_text("""import os
from huggingface_hub.constants import HF_HUB_DISABLE_TELEMETRY as hub
raise ImportError(f"onnxruntime: {os.environ.get('ORT_DISABLE_TELEMETRY')}, hub: {hub}")
""")
    code = """from cssc.encoders.dinov2_onnx import OnnxDinov2
from cssc.support.workers import Worker
with Worker() as worker:
    worker.call(OnnxDinov2, b"")
"""
    env = {k: v for k, v in os.environ.items() if "TELEMETRY" not in k and k != "DO_NOT_TRACK"}
    said = run(sys.executable, "-c", code, cwd=tmp_path, env=env, ok=False)
    assert "onnxruntime: 1, hub: True" in said


@pytest.mark.parametrize(
    ("pinned", "name"),
    [(DINOV2, WEIGHTS), (DINOV2, "config.json"), (SIGLIP, WEIGHTS), (SIGLIP, "tokenizer.json")],
)
def test_a_different_file_is_refused_in_every_run(hub, pinned, name):
    hub.files[name] = b"something else"
    for _ in range(2):
        with pytest.raises(UserError, match="wrong checksum"):
            model_file(*pinned, name)


def test_a_graph_from_unchecked_weights_is_not_used(hub):
    models.own_cache().mkdir(parents=True)
    name = f"dinov2-ed25f3a31f01-int8.1-{hashlib.sha256(b'graph').hexdigest()[:16]}.onnx"
    (models.own_cache() / name).write_bytes(b"graph")
    hub.files = {"config.json": b"{}", WEIGHTS: b"something else"}
    with pytest.raises(UserError, match="wrong checksum"):
        dinov2_onnx.graph_file(DINOV2)


@pytest.mark.parametrize("kind", ["damaged", "damaged copy", "other download"])
def test_a_wrong_file_in_the_cache_is_fetched_again(weights, kind):
    if kind != "damaged":
        weights.unlink()
    if kind == "other download":
        weights.symlink_to(weights.with_name("other"))
    weights.write_bytes(b"wrong")
    assert model_file(*DINOV2, WEIGHTS).read_bytes() == RIGHT


def test_a_damaged_file_is_named_when_it_cannot_be_fetched_again(weights, monkeypatch):
    weights.write_bytes(b"wrong")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"safetensors is damaged.*offline mode is on"):
        model_file(*DINOV2, WEIGHTS)


def test_a_checked_file_is_neither_read_nor_asked_for_again(hub, weights, monkeypatch):
    monkeypatch.delattr(models, "file_digest")
    hub.requests.clear()
    assert model_file(*DINOV2, WEIGHTS) == weights
    assert not hub.requests


def test_a_cache_that_takes_no_note_still_serves(weights, tmp_path):
    shutil.rmtree(tmp_path / "assets")
    (tmp_path / "assets").touch()
    assert model_file(*DINOV2, WEIGHTS) == weights


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [
        (401, "RepoNotFound", "no such model"),
        (403, "GatedRepo", "gated"),
        (404, "RevisionNotFound", "lacks that model, its revision"),
        (403, "", r"refused \(HTTP 403\)"),
        (503, "", "busy or down"),
        (200, "", "did not come from Hugging Face"),
    ],
)
def test_the_servers_answer_is_explained(hub, status, code, cause):
    hub.failure = status, {"X-Error-Code": code} if code else {}
    with pytest.raises(UserError, match=cause):
        model_file("some/model", None, "config.json")


def test_no_network_is_named(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(UserError, match=r"no connection.*--features auto"):
        model_file(*DINOV2, WEIGHTS)


def test_offline_mode_is_named_and_names_get_no_false_remedy(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match="Unset HF_HUB_OFFLINE") as raised:
        model_file(*SIGLIP, WEIGHTS)
    assert "--features" not in str(raised.value)


def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    hub.files[WEIGHTS] = RIGHT
    (tmp_path / "hub").touch()
    with pytest.raises(UserError, match=r"cannot be written.*Set HF_HOME"):
        model_file(*DINOV2, WEIGHTS)


def test_a_full_disk_is_named(hub, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    hub.files[WEIGHTS] = RIGHT
    monkeypatch.setattr(os, "mkdir", fail)
    with pytest.raises(UserError, match="no room left"):
        model_file(*DINOV2, WEIGHTS)


def test_a_missing_folder_is_not_blamed_on_the_network(hub):
    with pytest.raises(UserError, match="no such folder"):
        model_file("./models/mine", None, "config.json")
