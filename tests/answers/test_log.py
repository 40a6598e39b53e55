"""The log under kills, a full disk, damage and other writers."""

import errno
import os
from datetime import UTC, datetime

import pytest
from helpers import LOG

import cssc
from cssc.answers.log import Log
from cssc.answers.steps import Step


def step(name):
    items = (("a\u2028.jpg", "1", "key"),)
    return Step(name, datetime.now(UTC), "label", items=items, yes={'"\n猫': (0,)})


def read(path):
    (log := Log(path)).catch_up()
    return "".join(found.id for found in log.steps), log.damaged_lines


@pytest.fixture
def path(tmp_path):
    Log(tmp_path / LOG).append([step("a"), step("b"), step("c")])
    return tmp_path / LOG


def test_a_kill_at_any_byte_costs_only_the_step_that_was_not_acknowledged(path):
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        (reader := Log(path)).catch_up()
        before = "abc"[: max(whole[: size + 1].count(b"\n") - 1, 0)]
        assert read(path) == (before, [])
        Log(path).append([step("d")])
        assert read(path) == (before + "d", [])
        assert [(found.id, found.line) for found in reader.catch_up()] == [
            ("d", path.read_bytes().count(b"\n"))
        ]


@pytest.mark.parametrize(
    ("old", "new"), [(b'"b"', b'"b'), (b'"b"', b"\xff\0"), (b'"b"', b'"b","aside":[7]')]
)
def test_a_damaged_line_is_named_and_costs_no_other(path, old, new):
    path.write_bytes(path.read_bytes().replace(old, new))
    assert read(path) == ("ac", [3])


def test_a_run_names_it(photos, tmp_path, caplog):
    (photos / LOG).write_text('{"format": 1}\n{"id": 7\n')
    cssc.classify(photos, tmp_path / "out", features="lbp", cores=1)
    assert f"{LOG}, line 2 is damaged" in caplog.text


def test_an_editors_marks_and_a_joined_log_do_no_harm(path):
    path.write_bytes(b"\xef\xbb\xbf" + (2 * path.read_bytes()).replace(b"\n", b"\r\n").rstrip())
    assert read(path) == ("abcabc", [])


def test_a_full_disk_leaves_it_as_it_was(path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(cssc.UserError, match="No space left"):
        Log(path).append([step("d")])
    assert path.read_bytes() == before


def test_a_log_that_was_replaced_is_read_anew(path):
    (log := Log(path)).catch_up()
    path.unlink()
    Log(path).append([step("x")])
    assert (log.catch_up(), [found.id for found in log.steps]) == (None, ["x"])


def test_a_newer_format_is_refused(path):
    path.write_bytes(path.read_bytes().replace(b'"format": 1', b'"format": 2'))
    with pytest.raises(cssc.UserError, match="newer cssc"):
        read(path)
