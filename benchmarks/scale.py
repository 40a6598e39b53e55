"""Large folders beside the last release: reruns, and saving an answer."""

import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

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
from cssc.support.files import write_csv
from cssc.support.sheets import LOG_FILE

N_PHOTOS, N_CLASSES = 31_000, 10
FEW_ROWS, MANY_ROWS, N_ANSWERS = 300, 30_000, 7
_OPTIONS = "--features", "lbp"


def write_photos(folder: Path) -> list[tuple[str, str]]:
    """Noisy copies of ten patterns. Returns each one's path and class."""
    rng, rows = np.random.default_rng(0), []
    patterns = rng.integers(256, size=(N_CLASSES, 6, 6, 3))
    for number in range(N_PHOTOS):
        pixels = patterns[number % N_CLASSES] + rng.normal(0, 40, (6, 6, 3))
        rows.append((f"day {number % 100}/IMG_{number}.jpg", f"class {number % N_CLASSES}"))
        (path := folder / rows[-1][0]).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((48, 48)).save(path)
    return rows


def reruns(scratch: Path, rows: list[tuple[str, str]], homes: list[Path]) -> list[list[object]]:
    """Each version runs in its own folder, where Python finds its code first."""
    counts = itertools.count(3 * N_CLASSES)

    def classify(home: Path, is_relabelled: bool) -> Measured:
        table = scratch / f"{home.name}.csv"
        if is_relabelled:
            write_csv(table, ("path", "label"), rows[: next(counts)])
        out = "--out", scratch / f"{home.name}.out", "--labels", table, "--no-folder-labels"
        return command(home, "cssc", "classify", scratch / "photos", *out, *_OPTIONS)

    for home in homes:
        classify(home, True)
    table: list[list[object]] = []
    for title, is_relabelled in (("with one more label", True), ("with nothing to do", False)):
        runs = [partial(classify, home, is_relabelled) for home in homes]
        ours, release = (own.seconds for own in in_turns(3, *runs))
        measured = f"{ours:.1f} s", f"{release:.1f} s", f"{release / ours:.1f}x as fast"
        target = ["3x", verdict(release >= 3 * ours)] if is_relabelled else ["", ""]
        table.append([f"A rerun on {N_PHOTOS:,} unchanged photos, {title}", *measured, *target])
    return table


def seconds_to_save(scratch: Path, home: Path, rows: list[tuple[str, str]], n_rows: int) -> float:
    """The median for a page of 24 labels, each given once the last has been taken in."""
    write_csv(table := scratch / f"{home.name}.csv", ("path", "label"), rows[:n_rows])
    for name in (".cssc/review.json", LOG_FILE):
        (scratch / f"{home.name}.out" / name).unlink(missing_ok=True)
    out = "--out", str(scratch / f"{home.name}.out"), "--labels", str(table), "--no-folder-labels"
    review = sys.executable, "-m", "cssc", "review", str(scratch / "photos"), "--no-browser"
    seconds = []
    with subprocess.Popen(
        [*review, *out, *_OPTIONS], cwd=home, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (re.search(r"http://\S+", line) for line in server.stderr or ())
            client = Client(next(match[0] for match in found if match), dict(rows))
            for _ in range(N_ANSWERS):
                client.wait_for(lambda state: not (state["solving"] or state["extraction"]))
                items = json.loads(client.fetch("api/members?count=24"))["items"]
                body = {"items": [item["id"] for item in items], "value": rows[0][1]}
                start = time.perf_counter()
                client.fetch("api/label", body)
                seconds.append(time.perf_counter() - start)
        finally:
            server.kill()
    return float(np.median(seconds))


def saving(scratch: Path, rows: list[tuple[str, str]], homes: list[Path]) -> list[list[object]]:
    few, many = (
        [seconds_to_save(scratch, home, rows, n_rows) for home in homes]
        for n_rows in (FEW_ROWS, MANY_ROWS)
    )
    ratio = many[0] / few[0]
    return [
        [
            f"Saving an answer at {FEW_ROWS} rows of labels.csv",
            *(f"{1000 * own:.0f} ms" for own in few),
            "",
            "",
            "",
        ],
        [
            f"The same at {MANY_ROWS:,} rows",
            *(f"{1000 * own:.0f} ms" for own in many),
            f"{ratio:.1f}x the row above",
            "1x",
            verdict(ratio <= 1.1),
        ],
    ]


def run(_data: Path) -> str:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        homes, rows = [Path.cwd(), unpacked_release(scratch)], write_photos(scratch / "photos")
        table = [*reruns(scratch, rows, homes), *saving(scratch, rows, homes)]
    return results_table(["Work", "Measured", f"Release {RELEASE}", "Ratio", "Target", ""], table)
