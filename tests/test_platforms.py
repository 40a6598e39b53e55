import shutil
import sys
from pathlib import Path

import pytest
from helpers import run

UV = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
# Those of the README's platforms that lose wheels first, with the oldest macOS that it names.
PLATFORMS = {
    "x86_64-pc-windows-msvc": "",
    "x86_64-apple-darwin": "13.0",
    "aarch64-apple-darwin": "14.0",
}


@pytest.mark.slow
@pytest.mark.skipif(not UV, reason="uv is not installed")
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_install_needs_no_compiler(platform, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", PLATFORMS[platform])
    target = "--python-platform", platform, "--python-version", "3.13"
    wheels = "--only-binary", ":all:", "--no-binary", "connection-pool"  # That is pure Python.
    assert "onnxruntime==" in run(UV, "pip", "compile", PYPROJECT, *target, *wheels)
