"""The tables have the columns that each program's source writes."""

import shutil

import pytest
from helpers import dataset_at, said_in

from cssc.catalog.spans import Span
from cssc.catalog.table import CLIP, PHOTO, Catalog, Item
from cssc.catalog.windows import cut
from cssc.support.errors import UserError

CLIPS = ("a.mp4", "b.mp4", "c.mp4")


def read(folder, table):
    """Of three clips of ten seconds, and a photo."""
    (folder / "labels.csv").write_text(table)
    files = Catalog.of([*(Item(name, CLIP, "1") for name in CLIPS), Item("p.jpg", PHOTO, "1")])
    return said_in(folder, cut(files, 2, lambda _: (10, 10)))


def timelines(found):
    return " ".join(
        "".join(found.labels.get(Span(t, t + 2).on(clip), ".") for t in range(0, 10, 2))
        for clip in CLIPS
    )


def boris_8(times, *rows, offset=0, files=CLIPS):
    """BORIS chooses `Media file name` without regard to the offset."""
    header = "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,"
    source = "player #1:" + ";".join(f"D:/v/{name}" for name in files) + "|player #2:D:/v/x.mp4"
    start = f"day,{source},{offset},{';'.join(['10.000'] * len(files))}|99.000,cow"
    lines = (f"{start},{row},Not found" for row in rows)
    return "\n".join([f"{header}{times},Media file name", *lines])


AGGREGATED, TABULAR = "Start (s),Stop (s)", "Behavior type,Time"
NAMES_ONLY = "Observation id,Media file,Behavior,Start (s),Stop (s)\n"
WITH_TOTAL = "Observation id,Total length,Media file,Behavior,Start (s),Stop (s)\n"
BORIS_7_TABULAR = """Observation id,day,,,,
Media file(s),,,,,
Player #1,D:/v/a.mp4,,,,
Player #1,D:/v/b.mp4,,,,
Time offset (s),100.0,,,,
Time,Media file path,Total length,Subject,Behavior,Status
112.0,D:/v/b.mp4,20.0,cow,x,START
116.0,D:/v/b.mp4,20.0,cow,x,STOP"""
ELAN = "Begin Time - ss.msec\tEnd Time - ss.msec\tgait"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (boris_8(AGGREGATED, "x,22,26"), "..... ..... .xx.."),
        (boris_8(AGGREGATED, "x,6,24", "y,29,29"), "...xx xxxxx xx..y"),
        (boris_8(AGGREGATED, "x,6,10.04"), "...xx ..... ....."),
        (boris_8(AGGREGATED, "x,8,12", offset=6), ".xx.. ..... ....."),
        (boris_8(AGGREGATED, "x,-2,2", offset=-4, files=["b.mp4"]), "..... .xx.. ....."),
        (boris_8(TABULAR, "x,START,8", "x,STOP,14", "y,START,26"), "....x xx... ...yy"),
        (boris_8(AGGREGATED, "x,8,12", offset=6).replace(" (s)", "..s."), ".xx.. ..... ....."),
        (BORIS_7_TABULAR, "..... .xx.. ....."),
        (NAMES_ONLY + "1,a.mp4,y,12,14\n1,b.mp4,x,0,4", ".y... xx... ....."),
        (NAMES_ONLY + "1,a.mp4,x,0,4\n2,b.mp4,y,2,4\n,c.mp4,z,0,2", "xx... .y... z...."),
        (WITH_TOTAL + "1,20.0,a.mp4,x,0,4\n1,20.0,c.mp4,y,12,14", "xx... ..... .y..."),
        (f"{ELAN}\tFile\tFile Path\n2.0\t6.0\tx\tb.eaf\t/v/b.eaf", "..... .xx.. ....."),
        (f"{ELAN}\tFile Path\n2.0\t6.0\tx\tC:\\v\\b.eaf", "..... .xx.. ....."),
        ("video,start_ms,end_ms,x,y\na,0,4000,1,0\nb,0,2000,0,1", "xx... y.... ....."),
        ("video,onset,duration,x,y\na,0,1,1,0\nb,1,1,0,1", "x.... y.... ....."),
    ],
)
def test_spans_land_on_their_files_own_seconds(table, expected, tmp_path):
    found = read(tmp_path, table)
    assert (timelines(found), found.remarks) == (expected, [])


def test_one_observation_over_several_real_files(shared, tmp_path):
    folder = shutil.copytree(shared / "fixtures/inputs/boris-chained", tmp_path / "set")
    dataset = dataset_at(folder, tmp_path)
    found = {dataset.catalog.ids[row]: label.name for row, label in dataset.evidence.labels.items()}
    second = [found[Span(t, t + 2).on("part2.mp4")] for t in (0, 6, 16)]
    assert (len(found), second) == (18, ["zebra", "goldfish", "swan"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (NAMES_ONLY + "1,a.mp4,x,0,4\n1,b.mp4,y,2,4", "'b.mp4' should last from 10 to 20 s"),
        (NAMES_ONLY + "1,a.mp4,x,0,4\n1,b.mp4,y,20,20", "a file without events"),
        (WITH_TOTAL + "1,14.0,b.mp4,x,4,8", "lasts 14.0 s, and the files .* only 10 s"),
        (boris_8(AGGREGATED, "x,2,8", offset=6), "line 2: 2 s is before the time offset"),
        (boris_8(AGGREGATED, "x,2,8", "x,NA,9", "x,9,?"), "line 3: 'NA' is not.*line 4"),
        (boris_8(AGGREGATED, "x,28,36"), "past the end of 'c.mp4'"),
        (f"{ELAN}\tFile\n2.0\t6.0\tx\tday.eaf", "'day.eaf' is ELAN's own file"),
        (f'"#file:///v/a.mp4 -- offset: 1500"\n{ELAN}\n2.0\t6.0\tx', "whether ELAN has added"),
        (f'"#a.eaf"\n{ELAN}\n2.0\t6.0\tx\n"#b.eaf"\n2.0\t6.0\ty', "in rows of their own"),
        (
            "Observation;Time_Relative_sf;Behavior;Event_Type\na;2;x;State point",
            "from the start of the observation",
        ),
        ("path,start,end,video offset,label\na.mp4,0,2,0,x\nb.mp4,0,2,3,x", "line 3: .*may shift"),
        ("path,start (hh:mm),end (hh:mm),label\na.mp4,0:00,0:04,x", "gives no span"),
        ("path,time,x,y\na.mp4,4,1,0", "gives no span"),
        ('image,choice\np.jpg,"{""choices"": [""x"", ""y""]}"', "several classes.*--tags"),
        ('image,label\np.jpg,"[{""x"": 1, ""rectanglelabels"": [""x""]}]"', "regions or several"),
        ('file_list,start,end,metadata\na.mp4,0,2,"{""1"":""x"",""2"":""y""}"', "or several"),
        ("id,annotator,image,animal,lead_time\n1,1,p.jpg,fox,2.5", "no header that names"),
        ("File,DeleteFlag,Animal,Count\np.jpg,true,fox,3", "no header that names"),
    ],
)
def test_what_is_not_certain_stops_the_run(table, message, tmp_path):
    with pytest.raises(UserError, match=message):
        read(tmp_path, table)


def test_several_choices_are_tags(tmp_path):
    for name in ("1.jpg", "2.jpg"):
        (tmp_path / name).write_text(name)
    rows = '/data/local-files/?d=set/1.jpg,"{""choices"": [""x"", ""y\\/z""]}"\n2.jpg,x'
    (tmp_path / "labels.csv").write_text(f"image,choice\n{rows}")
    evidence = dataset_at(tmp_path, tmp_path / ".project", tags=True).evidence
    assert [label.tags for label in evidence.labels.values()] == [["x", "y/z"], ["x"]]


@pytest.mark.parametrize(
    ("table", "heading"),
    [
        ("path,start,end,key frame,label\na.mp4,0,2,17,x", "key frame"),
        ("path,image_dir,label\np.jpg,may,x", "image_dir"),
        ("path,folder,subfolder,label\np.jpg,/old,may,x", "subfolder"),
    ],
)
def test_an_unused_time_or_folder_is_named(table, heading, tmp_path):
    assert [repr(heading) in remark.reason for remark in read(tmp_path, table).remarks] == [True]


@pytest.mark.parametrize("root", ["RootFolder", "Folder"])
def test_timelapse_names_its_root_too(root, tmp_path):
    rows = (f"{tmp_path.name},1.jpg,{folder},{folder}" for folder in "ab")
    (tmp_path / "labels.csv").write_text("\n".join([f"{root},File,RelativePath,Species", *rows]))
    files = Catalog.of(Item(path, PHOTO) for path in ("a/1.jpg", "b/1.jpg"))
    assert said_in(tmp_path, files).labels == {"a/1.jpg": "a", "b/1.jpg": "b"}


def test_a_tag_may_be_called_stop(tmp_path):
    assert read(tmp_path, "path,go,stop\np.jpg,0,1").labels == {"p.jpg": "stop"}
