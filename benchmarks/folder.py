"""The whole product on large folders: reruns, memory, and the review page's response."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.data import fashion_features, fashion_images
from benchmarks.decoding import CORES
from benchmarks.measure import Measured, command, snakemake, verdict
from benchmarks.photos import write_large_photos
from cssc.experiments.splits import Trial
from cssc.files import read_csv, write_csv
from cssc.reports.markdown import markdown_table

N_ANSWERS = 100


def classify(scratch: Path, folder: str) -> Measured:
    return command(
        scratch, "cssc", "classify", folder, "--out", f"{folder}.out", "--features", "auto"
    )


def fashion_folder(scratch: Path) -> list[list[object]]:
    images, classes = fashion_images()
    labelled = set(Trial(classes, 0, 0).labelled_per_class(3).tolist())
    for row, image in enumerate(images):
        home = (
            scratch
            / "fashion"
            / (str(classes[row]) if row in labelled else f"unlabelled/{row % 100}")
        )
        home.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(home / f"{row}.png")
    cold, idle = classify(scratch, "fashion"), classify(scratch, "fashion")
    predicted = read_csv(scratch / "fashion.out/predictions.csv")
    accuracy = float(
        np.mean(
            [int(label or -1) == classes[int(Path(path).stem)] for path, label, *_ in predicted]
        )
    )
    workdir = scratch / "fashion.out/.cssc"
    idle_snakemake = snakemake(workdir, CORES)
    write_csv(scratch / "fashion/labels.csv", ("path", "label"), [("69999.png", classes[-1])])
    relabelled = classify(scratch, "fashion")
    Image.fromarray(255 - images[0]).save(scratch / "fashion/added.png")
    added = classify(scratch, "fashion")
    ratio = added.seconds / relabelled.seconds
    return [
        [
            "70,000 PNG files, `cssc classify`, cold",
            Measured(cold.seconds, cold.gigabytes, accuracy),
            "",
            "",
        ],
        ["Nothing to do, `cssc classify`", idle, "5 s", verdict(idle.seconds <= 5)],
        ["Nothing to do, `snakemake`", idle_snakemake, "5 s", verdict(idle_snakemake.seconds <= 5)],
        ["One more label: a solve and the report", relabelled, "", ""],
        ["One more file", f"{added}; {ratio:.2f}x the row above", "1x", verdict(ratio <= 1)],
    ]


def memory_against_pixels(scratch: Path) -> list[list[object]]:
    peaks = []
    for name, size in (("small", (400, 300)), ("large", (4000, 3000))):
        (scratch / name).mkdir()
        write_large_photos(scratch / name, 100, size)
        write_csv(
            scratch / name / "labels.csv", ("path", "label"), [("0.jpg", "a"), ("50.jpg", "b")]
        )
        peaks.append(classify(scratch, name).gigabytes)
        shutil.rmtree(scratch / name)
    measured = "{:.2f} GB, {:.2f} GB".format(*peaks)
    return [
        [
            "Peak memory for 100 photos of 0.12 and of 12 megapixels",
            measured,
            "1.2x",
            verdict(peaks[1] <= 1.2 * peaks[0]),
        ]
    ]


def review_response(scratch: Path) -> list[list[object]]:
    """Answers come three a second, so the solver never rests."""
    X, classes = (array[:10_000] for array in fashion_features())
    (scratch / "table").mkdir()
    np.save(scratch / "table/features.npy", X)
    labels = [(row, classes[row]) for row in Trial(classes, 0, 0).labelled_per_class(1)]
    write_csv(scratch / "table/labels.csv", ("path", "label"), labels)
    arguments = [
        sys.executable,
        "-m",
        "cssc",
        "review",
        "table",
        "--out",
        "table.out",
        "--no-browser",
    ]
    with subprocess.Popen(arguments, cwd=scratch, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                match[0]
                for line in server.stderr or ()
                if (match := re.search(r"http://\S+", line))
            )
            delays = _answer(address, classes)
        finally:
            server.kill()
    measured = f"median {1000 * np.median(delays):.0f} ms, slowest {1000 * max(delays):.0f} ms"
    return [
        [
            f"Review on 10,000 items: from an answer to the next question, {N_ANSWERS} times",
            measured,
            "200 ms",
            verdict(max(delays) <= 0.2),
        ]
    ]


def _answer(address: str, classes: Any) -> list[float]:
    def next_question(route: str, body: Any = None) -> Any:
        content = json.dumps(body).encode() if body else None
        request = urllib.request.Request(
            f"{address}api/{route}", content, {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)["question"]

    def wait_for(question: Any) -> Any:
        deadline = time.monotonic() + 60
        while not question and time.monotonic() < deadline:
            time.sleep(0.05)
            question = next_question("state")
        return question

    question, delays = wait_for(None), []
    for _ in range(N_ANSWERS):
        time.sleep(0.33)
        first, second = (classes[int(item["path"])] for item in question)
        answer = {
            "items": [item["id"] for item in question],
            "value": "same" if first == second else "different",
        }
        start = time.perf_counter()
        question = wait_for(next_question("pair", answer))
        delays.append(time.perf_counter() - start)
    return delays


def run(_data: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        parts = review_response, memory_against_pixels, fashion_folder
        return markdown_table(
            ["Work", "Measured", "At most", ""],
            [row for part in parts for row in part(Path(scratch))],
        )
