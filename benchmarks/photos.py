"""The image descriptors, cold, beside decoding."""

import tempfile
from pathlib import Path

from benchmarks.data import write_large_photos
from benchmarks.decoding import (
    CORES,
    decode_all,
    decode_photo,
    ratio_row,
    ratio_table,
    through_workflow,
)
from benchmarks.measure import in_turns, isolated


def beside_decoding(work: str, folder: Path, goal: float, rounds: int) -> list[object]:
    ours, floor = in_turns(
        rounds,
        lambda: through_workflow(folder.parent, folder.name, CORES),
        lambda: isolated(decode_all, decode_photo, folder),
    )
    return ratio_row(work, ours, floor, "decoding", goal)


def run(data: Path) -> str:
    rows = [beside_decoding("Caltech, four descriptors", data / "caltech256", 8, 9)]
    with tempfile.TemporaryDirectory() as scratch:
        write_large_photos(Path(scratch, "large"), 240)
        work = "240 JPEGs of 12 megapixels, four descriptors"
        rows.append(beside_decoding(work, Path(scratch, "large"), 1, 3))
    return ratio_table(rows)
