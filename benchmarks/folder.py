"""The whole product on large folders: reruns and memory."""

import itertools
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.data import fashion_images, write_large_photos
from benchmarks.decoding import CORES
from benchmarks.measure import Measured, command, in_turns, results_table, snakemake, verdict
from cssc.research.experiments.splits import Trial
from cssc.support.arrays import Array, Indices
from cssc.support.files import read_columns, write_csv, write_text


def classify(scratch: Path, folder: str) -> Measured:
    return command(
        scratch, "cssc", "classify", folder, "--out", f"{folder}.out", "--features", "auto"
    )


def write_fashion(folder: Path, images: Array, classes: Indices) -> None:
    labelled = set(Trial(classes, 0, 0).labelled_per_class(3).tolist())
    for row, image in enumerate(images):
        home = folder / (str(classes[row]) if row in labelled else f"unlabelled/{row % 100}")
        home.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(home / f"{row}.png")


def fashion_folder(scratch: Path) -> list[list[object]]:
    images, classes = fashion_images()
    write_fashion(scratch / "fashion", images, classes)
    cold = classify(scratch, "fashion")
    predicted = read_columns(scratch / "fashion.out/predictions.csv", ("path", "label"))
    right = [int(label or -1) == classes[int(Path(path).stem)] for path, label in predicted]
    project = scratch / "project"
    shutil.copytree(scratch / "fashion.out/.cssc/features", project / "features")
    write_text(
        project / "config.yaml", "datasets: {fashion: {path: ../fashion, descriptors: [auto]}}"
    )
    snakemake(project, CORES)
    idle, idle_snakemake = in_turns(
        5, lambda: classify(scratch, "fashion"), lambda: snakemake(project, CORES)
    )
    numbers = itertools.count()

    def relabel() -> Measured:
        row = next(numbers)
        label = (f"{row}.png", classes[row])
        write_csv(scratch / "fashion/labels.csv", ("path", "label"), [label])
        return classify(scratch, "fashion")

    def add() -> Measured:
        row = next(numbers)
        Image.fromarray(255 - images[row]).save(scratch / f"fashion/added{row}.png")
        return classify(scratch, "fashion")

    relabelled, added = in_turns(5, relabel, add)
    ratio = added.seconds / relabelled.seconds
    return [
        ["70,000 PNG files, `cssc classify`, cold", replace(cold, value=np.mean(right)), "", ""],
        ["Nothing to do, `cssc classify`", idle, "5 s", verdict(idle.seconds <= 5)],
        ["Nothing to do, `snakemake`", idle_snakemake, "5 s", verdict(idle_snakemake.seconds <= 5)],
        ["Another label", relabelled, "", ""],
        ["One more file", f"{added}; {ratio:.2f}x the row above", "1.1x", verdict(ratio <= 1.1)],
    ]


def memory_against_pixels(scratch: Path) -> list[list[object]]:
    peaks = []
    for name, size in (("small", (400, 300)), ("large", (4000, 3000))):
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


def run(_data: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        parts = memory_against_pixels, fashion_folder
        return results_table(
            ["Work", "Measured", "At most", ""],
            [row for part in parts for row in part(Path(scratch))],
        )
