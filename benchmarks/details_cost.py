"""What the details cost on a folder of objects, beside the last release; and in a fixed scene."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks.measure import (
    RELEASE,
    Measured,
    command,
    in_turns,
    results_table,
    unpacked_release,
    verdict,
)
from benchmarks.review import Client

N_PHOTOS = 300


def some_photos(source: Path, folder: Path) -> Path:
    """The first three are a class, and so are the last three."""
    photos = sorted(source.rglob("*.jpg"))
    for number, photo in enumerate(photos[:: len(photos) // N_PHOTOS][:N_PHOTOS]):
        label = "first" if number < 3 else "last" if number >= N_PHOTOS - 3 else ""
        (folder / label).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, folder / label / f"{number}.jpg")
    return folder


def classify(home: Path, folder: Path, out: Path) -> Measured:
    """Cold. Its value is the cache's kilobytes a photo."""
    shutil.rmtree(out, ignore_errors=True)
    seconds = command(home, "cssc", "classify", folder, "--out", out).seconds
    return Measured(
        seconds, 0, sum(p.stat().st_size for p in out.rglob("*.pack")) / 1024 / N_PHOTOS
    )


def first_page(home: Path, folder: Path, out: Path) -> Measured:
    shutil.rmtree(out, ignore_errors=True)
    line = [sys.executable, "-m", "cssc", "review", str(folder), "--out", str(out), "--no-browser"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*line, "--no-folder-labels"], cwd=home, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (re.search(r"http://\S+", own) for own in server.stderr or ())
            Client(next(own[0] for own in found if own), {}).wait_for(lambda state: state["group"])
            return Measured(time.perf_counter() - start, 0)
        finally:
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                process.kill()


def run(data: Path) -> str:
    everyday, rows = data.parent / "everyday", list[list[object]]()
    with tempfile.TemporaryDirectory() as name:
        scratch, out = Path(name), Path(name, "out")
        homes = Path(__file__).parent.parent, unpacked_release(scratch)
        objects = some_photos(everyday / "caltech101", scratch / "objects")
        scene = some_photos(everyday / "ranch", scratch / "scene")
        for title, measure, folder, rounds, limit in (
            (f"`cssc classify` on {N_PHOTOS} photos of objects", classify, objects, 3, 1.15),
            (f"The same on {N_PHOTOS} frames of ranch", classify, scene, 1, 0),
            ("The first page for caltech101", first_page, everyday / "caltech101", 3, 1.2),
        ):
            ours, theirs = in_turns(rounds, *(partial(measure, own, folder, out) for own in homes))
            ratio = ours.seconds / theirs.seconds
            times = f"{ours.seconds:.1f} s", f"{theirs.seconds:.1f} s", f"{ratio:.2f}x"
            rows.append(
                [title, *times, f"{limit}x" if limit else "", verdict(ratio <= (limit or ratio))]
            )
            if ours.value:
                more = ours.value - theirs.value
                sizes = f"{ours.value:.1f} KB", f"{theirs.value:.1f} KB", f"{more:.1f} KB more"
                rows.append(["Its cache, a photo", *sizes, "16 KB", verdict(more <= 16)])
    return results_table(["Work", "Measured", f"Release {RELEASE}", "Ratio", "At most", ""], rows)
