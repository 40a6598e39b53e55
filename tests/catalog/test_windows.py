import math

import pytest
from helpers import said_in
from hypothesis import given
from hypothesis import strategies as st

from cssc.catalog.digests import with_digests
from cssc.catalog.spans import Span, clock, split_span
from cssc.catalog.table import CLIP, PHOTO, SKIPPED, Catalog, Item
from cssc.catalog.windows import cut, neighbours
from cssc.errors import UserError

FILES = [Item("a.jpg", PHOTO, "1"), Item("long#t=1.mp4", CLIP, "1"), Item("short.mp4", CLIP, "1")]
LONG = FILES[1].file
RECORDING = Catalog.of(FILES[1:2])


def lengths(seconds, stated=0):
    return lambda i: (seconds, stated or seconds) if i.id == LONG else (2, 2)


def answers(folder, labels, pairs="", window=2):
    (folder / "labels.csv").write_text(labels.replace("@", LONG))
    (folder / "pairs.csv").write_text(pairs.replace("@", LONG))
    files = Catalog.of(FILES)
    return said_in(folder, cut(files, window, lengths(20)) if window else files)


def timeline(found):
    return "".join(found.labels.get(Span(t, t + 2).on(LONG), ".") for t in range(0, 20, 2))


@pytest.mark.parametrize(
    ("typed", "seconds"),
    {"75": 75, "75,5": 75.5, "1.5 s": 1.5, "1:15": 75, "90:00": 5400, "1:02:03.5": 3723.5}.items(),
)
def test_times(typed, seconds):
    assert Span.typed(typed, "") == (seconds, math.inf)


@pytest.mark.parametrize("typed", ["-1", "1:75", "1:5", "1:75:00", "1,200", "nan", "12:00:05 AM"])
def test_what_is_no_time_or_may_be_two(typed):
    with pytest.raises(ValueError, match="is not a time"):
        Span.typed(typed, "")


@given(st.integers(0, 10**8), st.integers(1, 10**6))
def test_a_span_survives_being_written(start, length):
    span = Span(start / 1000, (start + length) / 1000)
    assert split_span(span.on(LONG)) == (LONG, span)
    assert Span.typed(*map(clock, span)) == span


@given(st.floats(0.2, 30), st.floats(1, 100).map(lambda seconds: round(seconds, 3)))
def test_windows_cover_a_recording_once(window, seconds):
    items = cut(RECORDING, window, lengths(seconds))
    assert list(items.files()) == [FILES[1]._replace(length=seconds)]
    assert len(neighbours(items)) == len(items) - 1
    if len(items) > 1:
        assert (items[0].span.start, items[-1].span.end) == (0, seconds)
        assert all(0.49 * window < item.span.seconds < 1.51 * window for item in items)
    else:
        assert seconds < 1.5 * window


def test_a_cut_off_end_and_an_endless_recording_are_skipped():
    *windows, tail = cut(RECORDING, 2, lengths(6, 60))
    assert (len(windows), tail.kind, tail.id) == (3, SKIPPED, f"{LONG}#t=6,60")
    assert "limit of 500,000 windows" in cut(RECORDING, 2, lengths(1e9))[0].problem


def test_a_windows_key_follows_from_its_recordings(tmp_path):
    (tmp_path / LONG).write_bytes(b"content")
    whole = with_digests(RECORDING, tmp_path, tmp_path / "known.csv")
    windows = with_digests(cut(RECORDING, 2, lengths(20)), tmp_path, tmp_path / "known.csv")
    assert len({*whole.keys, *windows.keys}) == 11
    assert windows.files().keys == whole.keys
    assert windows.keys[1] == "0408766dcb40577386e81c1ed0dbb470"  # As the cache has it.


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("@,2,8,a\n@,0:08,0:00:12,b", ".aaabb...."),
        ("@,3,9,a", "..aa......"),  # Half a window is not enough.
        ("@,4.2,4.6,a\n@,17,,b\n@,,2,c", "c.a......b"),
        ("@,4,6,b\n@,,,a\n@,2,10,c", "acbccaaaaa"),
        ("@,16,20.9,a", "........aa"),
        ('"@#t=4,8",,,a\n@#t=18,,,b', "..aa.....b"),
    ],
)
def test_spans_label_their_windows(rows, expected, tmp_path):
    found = answers(tmp_path, f"path,start,end,label\n{rows}")
    assert (timeline(found), found.remarks) == (expected, [])


def test_spans_that_cross_get_a_remark(tmp_path):
    found = answers(tmp_path, "Video;From;To;Class\n@;0;10;a\n@;8;14;b\nshort;0;1,5;c\na.jpg;;;d")
    assert timeline(found) == "aaaabbb..."
    assert (found.labels["short.mp4"], found.labels["a.jpg"]) == ("c", "d")
    assert [(own.said, "line 3" in own.reason) for own in found.remarks] == [("a", True)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("@,8,6,b", "must end after it starts"),
        ("@,18,22,b", "past the end of .* 20 s long"),
        ("@,20,,b", "past the end"),
        ("short.mp4,5,6,b", "past the end"),
        ("@,0:00,0:04,b", "'b' here but 'a' on line 2"),
        ('"@#t=1,2",5,6,b', "one span"),
    ],
)
def test_a_bad_span_is_an_error_with_its_line(row, message, tmp_path):
    with pytest.raises(UserError, match=f"line 3: .*{message}"):
        answers(tmp_path, f"path,start,end,label\n@,0,4,a\n{row}")


def test_a_start_without_an_end_is_not_guessed(tmp_path):
    with pytest.raises(UserError, match="not only start"):
        answers(tmp_path, "path,start,duration,label\n@,4,2,a")


def test_without_windows_spans_are_never_silent(tmp_path):
    found = answers(tmp_path, "path,start,end,label\na.jpg,May,June,d\n@,0,4,a", window=0)
    assert found.labels == {"a.jpg": "d", LONG: "a"}
    assert ["--window" in own.reason for own in found.remarks] == [True]
    found = answers(tmp_path, 'path,label\n"@#t=0,2",a', window=0)
    assert (found.labels, "--window" in found.remarks[0].reason) == ({}, True)
    with pytest.raises(UserError, match=r"line 3: .*--window"):
        answers(tmp_path, "path,start,end,label\n@,0,4,a\n@,4,8,b", window=0)


def test_pairs_of_windows_hold_for_another_length(tmp_path):
    pairs = 'a,b,relation\n"@#t=0,2","@#t=12,14",different\n"@#t=0,2","@#t=2,4",same\n@,short,same'
    found = answers(tmp_path, "", pairs, window=5)
    assert found.pairs == [(f"{LONG}#t=0,5", f"{LONG}#t=10,15", "different")]
    assert "needs one window" in found.remarks[0].reason
