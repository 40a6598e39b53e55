"""An hour of 720p in windows, beside the last release and beside decoding it."""

import tempfile
from pathlib import Path

from benchmarks.decoding import decode_all, decode_clip
from benchmarks.joined import hockey_clips, write_still_hour
from benchmarks.measure import RELEASE, command, isolated, results_table, unpacked_release, verdict

LABELS = "path,start,end,label\n" + "".join(
    f"hour.mp4,{minute}:00,{minute}:06,play\nhour.mp4,{minute}:20,{minute}:40,still\n"
    for minute in range(3)
)


def run(data: Path) -> str:
    with tempfile.TemporaryDirectory() as temporary:
        (folder := (scratch := Path(temporary)) / "camera").mkdir()
        write_still_hour(folder / "hour.mp4", hockey_clips(data)[0])
        floor = isolated(decode_all, decode_clip, folder)
        (folder / "labels.csv").write_text(LABELS, encoding="utf-8")
        before, ours = (
            command(scratch, "cssc", "classify", folder, "--out", out, "--window", 2, code=code)
            for out, code in (("before", unpacked_release(scratch)), ("now", None))
        )
    ratios = (f"{ours.seconds / own.seconds:.2f}x" for own in (before, floor))
    met = ours.seconds <= before.seconds and ours.gigabytes <= 1.5
    header = ["Now", RELEASE, "Decoding on one core", "To the release", "To decoding", ""]
    return results_table(header, [[ours, before, f"{floor.seconds:.1f} s", *ratios, verdict(met)]])
