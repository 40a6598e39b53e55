"""The floor for feature extraction: only decoding the same files on the same cores."""

import os
import tempfile
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path

import av

from benchmarks.measure import Measured, results_table, snakemake, timed, verdict
from cssc.catalog.listing import list_items

CORES = os.cpu_count() or 1


def decode_clip(path: Path) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for frame in container.decode(video=0):
            frame.to_ndarray()


def decode_all(decode: Callable[[Path], None], folder: Path) -> Measured:
    files = [folder / item.id for item in list_items(folder) if item.usable]
    for file in files:
        file.read_bytes()  # A cold disk would raise the floor, and so flatter the ratio.
    with get_context("fork").Pool(CORES) as pool:
        return timed(lambda: pool.map(decode, files, chunksize=8) and None)


def through_workflow(data: Path, name: str, cores: int) -> Measured:
    with tempfile.TemporaryDirectory() as scratch:
        return snakemake(
            Path(scratch),
            cores,
            f"features/sets/{name}/features.npy",
            "--config",
            f"data_dir={data}",
            "descriptors=auto",
        )


def ratio_row(work: str, ours: Measured, floor: Measured, what: str, goal: float) -> list[object]:
    ratio = ours.seconds / floor.seconds
    return [
        work,
        ours,
        f"{what}: {floor.seconds:.1f} s",
        f"{ratio:.2f}x",
        f"{goal:g}x",
        verdict(ratio <= goal),
    ]


def ratio_table(rows: list[list[object]]) -> str:
    return results_table(["Work", "Measured", "Beside", "Ratio", "At most", ""], rows)
