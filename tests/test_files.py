import csv
import errno
import io
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cssc.support.errors import UserError
from cssc.support.files import csv_text, read_columns, rewrite, write_csv, write_json
from cssc.support.formulas import escaped, unescaped
from cssc.support.lock import locked
from cssc.support.partials import partial_beside, sweep

TEXTS = st.text("=+-@';\t\n\", a1.", max_size=6)


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-x.jpg", "\t=1+1", "a;=1+1"])
def test_no_part_of_a_cell_starts_a_formula(cell):
    for delimiter in ",;\t":
        rows = csv.reader(io.StringIO(csv_text([cell], [[cell]])), delimiter=delimiter)
        assert not [part for row in rows for part in row if part.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("cell", ["-1", "+2.5", "-1e-05", "-", "a=b", "a, -b", "'quoted'", "007"])
def test_other_cells_stay_as_they_are(cell):
    assert escaped(cell) == unescaped(cell) == cell


@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=3))
def test_cells_are_read_back_as_they_were(tmp_path_factory, rows):
    write_csv(file := tmp_path_factory.getbasetemp() / "cells.csv", ("a", "b"), rows)
    assert list(read_columns(file, "ab")) == rows


def test_only_the_partial_files_of_dead_runs_are_swept(tmp_path):
    code = """import os, sys, pathlib, cssc.support.files
with cssc.support.files.atomic(pathlib.Path(sys.argv[1])) as partial:
    partial.write_text("half")
    os._exit(9)"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.csv"])
    (tmp_path / f".partial-{'a' * 32}.csv").touch()  # As cssc 0.3 named them.
    assert len(os.listdir(tmp_path)) == 2
    staying = {
        partial_beside(tmp_path / "b.csv"),
        tmp_path / ".partial-notes.txt",
        tmp_path / f".partial-00000000-99999999-{'b' * 32}.csv",  # Another machine's.
    }
    for path in staying:
        path.touch()
    sweep(tmp_path)
    assert set(tmp_path.iterdir()) == staying


def test_a_folder_that_has_gone_is_not_made_again(tmp_path):
    with pytest.raises(UserError, match="moved or unmounted"):
        rewrite(tmp_path / "gone/labels.csv", b"")
    with pytest.raises(UserError, match="moved or unmounted"):
        write_json(tmp_path / "gone/out/.cssc/review.json", {})
    with pytest.raises(UserError, match="moved or unmounted"), locked(tmp_path / "gone/.cssc"):
        pass
    assert not os.listdir(tmp_path)


def test_a_disk_without_locks_gets_none_that_could_outlive_a_kill(tmp_path, monkeypatch, caplog):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", unsupported)
    with locked(tmp_path):
        assert not any(path.read_bytes() for path in tmp_path.iterdir())  # No owner's name.
    assert "cannot be locked" in caplog.text
