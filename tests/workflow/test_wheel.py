import os
import sys

import pytest
from helpers import predictions, run, write_photos

from cssc.drivers import TEMPLATE


@pytest.mark.slow
def test_the_wheel_works_in_a_clean_environment(tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, TEMPLATE)
    run(sys.executable, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env/bin"
    run(programs / "pip", "install", "--no-compile", *tmp_path.glob("*.whl"))
    options = {
        "cwd": tmp_path,
        "env": {key: value for key, value in os.environ.items() if key != "PYTHONPATH"},
    }

    run(programs / "cssc", "init", "project", **options)
    photos = write_photos(tmp_path / "project/data/stripes")
    assert "features: dinov2" in run(
        programs / "cssc", "classify", photos, "--out", "out", **options
    )
    assert not list(tmp_path.glob("env/lib/*/site-packages/torch"))
    run(programs / "snakemake", "--cores", "8", **options | {"cwd": tmp_path / "project"})
    assert predictions(tmp_path / "project/results/stripes") == predictions(tmp_path / "out")
    assert predictions(tmp_path / "out")["down7.png"]["label"] == "down"
    assert list(tmp_path.glob("env/lib/*/site-packages/cssc/review/page/review.js"))
