import math

import pytest
from helpers import said_in
from hypothesis import given
from hypothesis import strategies as st

from cssc.catalog.digests import with_digests
from cssc.catalog.spans import Span, clock, split_span
from cssc.catalog.table import CLIP, PHOTO, SKIPPED, Catalog, Item
from cssc.catalog.windows import cut, neighbours
from cssc.support.errors import UserError

FILES = [Item("a.jpg", PHOTO, "1"), Item("long#t=1.mp4", CLIP, "1"), Item("short.mp4", CLIP, "1")]
LONG = FILES[1].file
RECORDING = Catalog.of(FILES[1:2])


def lengths(seconds, stated=0):
    return lambda i: (seconds, stated or seconds) if i.id == LONG else (2, 2)


def answers(folder, labels, pairs="", window=2):
    (folder / "labels.csv").write_text(labels.replace("@", LONG))
    (folder / "pairs.csv").write_text(pairs.replace("@", LONG))
    files = Catalog.of(FILES)
    return said_in(folder, cut(files, window, lengths(20)))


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
    assert [(remark.said, "line 3" in remark.reason) for remark in found.remarks] == [("a", True)]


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


@pytest.mark.parametrize("heading", ["start", "Begin", "time", "start_frame"])
def test_a_time_without_an_end_is_not_guessed(heading, tmp_path):
    with pytest.raises(UserError, match=r"line 2: .* gives no span"):
        answers(tmp_path, f"path,{heading},label\n@,4,a")


def test_a_time_that_is_not_in_the_clip_gets_a_remark(tmp_path):
    found = answers(tmp_path, "path,time,label\n@,21:30:05,a\nshort,21:31:00,b")
    assert timeline(found) == "a" * 10
    assert ["'time'" in remark.reason for remark in found.remarks] == [True]


def test_without_a_window_long_clips_are_cut_and_spans_hold(tmp_path):
    found = answers(tmp_path, "path,start,end,label\na.jpg,May,June,d\n@,0,4,a\n@,4,8,b", window=0)
    assert (timeline(found), found.labels["a.jpg"], found.remarks) == ("aabb......", "d", [])
    assert [len(cut(RECORDING, 0, lengths(seconds))) for seconds in (4, 4.1, 20)] == [1, 2, 10]


BORIS_EVENTS = """Observation id,day 1
Media file(s)

Time,Media file path,Total length,FPS,Subject,Behavior,Behavioral category,Comment,Status
2.0,C:/day 1/@,20,25,cow,a,,,START
6.0,C:/day 1/@,20,25,cow,a,,,STOP
11.0,C:/day 1/@,20,25,cow,b,,,POINT"""
VIA = '''# Exported using VGG Image Annotator
# CSV_HEADER = metadata_id,file_list,temporal_segment_start,temporal_segment_end,metadata
"1_x","[""@""]",2,6,"{""Activity"":""a""}"
"1_y","[""@""]",10,12,"{""Activity"":""b""}"'''


@pytest.mark.parametrize(
    "table",
    [
        "Observation id;Time offset (s);Subject;Behavior;Behavioral category;Start (s);Stop (s);"
        "Duration (s);Media file name;Image index start\n"
        "1;0;cow;a;x;2,125;6,0;4,0;/v/@;50\n1;0;cow;b;x;11;11;NA;/v/@;275",
        BORIS_EVENTS,
        VIA,
        "Begin Time - hh:mm:ss.ms\tBegin Time - ss.msec\tEnd Time - ss.msec\tDuration - ss.msec\t"
        "gait\tFile\n00:00:02.000\t2.0\t6.0\t4.0\ta\t@\n00:00:10.000\t10.0\t12.0\t2.0\tb\t@",
        "Begin Time - msec\tEnd Time - msec\tgait\tFile\n2000\t6000\ta\t@\n10000\t12000\tb\t@",
        "Observation;Time;Duration_sf;Behavior;Event_Type\n"
        "@;2;4;a;State start\n@;6;0;a;State stop\n@;11;0;b;State point",
        "video,onset,duration,action\n@,2,4,a\n@,10,2,b",
        "clip|start_frame|end_frame|fps|class\n@|50|150|25|a\n@|250|300|25|b",
    ],
    ids=["BORIS", "BORIS events", "VIA", "ELAN", "ELAN in ms", "Observer", "durations", "frames"],
)
def test_annotation_programs_tables(table, tmp_path):
    found = answers(tmp_path, table)
    assert (timeline(found), found.remarks) == (".aa..b....", [])


def test_spans_without_a_file_or_a_rate(tmp_path):
    (tmp_path / "labels.csv").write_text("Begin Time - ss.msec,End Time - ss.msec,gait\n2,6,a")
    assert timeline(said_in(tmp_path, cut(RECORDING, 0, lengths(20)))) == ".aa......."
    with pytest.raises(UserError, match="which recording"):
        answers(tmp_path, "start,end,label\n2,6,a")
    with pytest.raises(UserError, match="'start_frame' counts frames"):
        answers(tmp_path, "path,start_frame,end_frame,label\n@,2,6,a")


@pytest.mark.parametrize(
    "table",
    [
        "RootFolder,File,RelativePath,DateTime,Species\nx,1.jpg,b\\c,2024-05-01 10:00:00,deer",
        "Directory,FileName,label\nD:/x/b/c/,1.jpg,deer",
        "path,filename,label\nb/c,1.jpg,deer",
    ],
)
def test_a_folder_and_a_name_in_two_columns(table, tmp_path):
    for folder in ("a", "b/c"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "labels.csv").write_text(table)
    files = Catalog.of(Item(path, PHOTO, "1") for path in ("a/1.jpg", "b/c/1.jpg"))
    assert said_in(tmp_path, files).labels == {"b/c/1.jpg": "deer"}


def test_a_folder_that_is_none_gets_a_remark(tmp_path):
    found = answers(tmp_path, "file,folder,label\na.jpg,2019,x")
    assert (found.labels, "by its name alone" in found.remarks[0].reason) == ({"a.jpg": "x"}, True)


def test_pairs_of_windows_hold_for_another_length(tmp_path):
    pairs = 'a,b,relation\n"@#t=0,2","@#t=12,14",different\n"@#t=0,2","@#t=2,4",same\n@,short,same'
    found = answers(tmp_path, "", pairs, window=5)
    assert found.pairs == [(f"{LONG}#t=0,5", f"{LONG}#t=10,15", "different")]
    assert "needs one window" in found.remarks[0].reason
