import os
import subprocess
import sys

import pytest
from helpers import write_examples

from cssc.drivers import TEMPLATE


@pytest.fixture
def release(tmp_path, request):
    """The environment in which `cssc` is the release: the first, unless a test names another."""
    commit = getattr(request, "param", "49e71c2")
    archive = subprocess.run(["git", "archive", commit], cwd=TEMPLATE, capture_output=True)
    if archive.returncode or " " in sys.executable:
        pytest.skip("needs the git history, and a path without spaces, on which the release fails")
    (tmp_path / "release").mkdir()
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=tmp_path / "release", check=True)
    return os.environ | {"PYTHONPATH": str(tmp_path / "release")}


@pytest.fixture
def animals(shared, tmp_path):
    classes = {"fish": "087.goldfish", "zebra": "250.zebra"}
    files = {
        name: sorted((shared / "data/caltech256" / folder).iterdir())[:5]
        for name, folder in classes.items()
    }
    return write_examples(tmp_path / "animals", files)
