"""The image descriptors, cold, beside decoding or a plain loop."""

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
from benchmarks.measure import command, in_turns, isolated
from cssc.features.encoder import deep_is_installed

_ROOT = Path(__file__).parent.parent


def beside_decoding(work: str, folder: Path, goal: float, rounds: int) -> list[object]:
    ours, floor = in_turns(
        rounds,
        lambda: through_workflow(folder.parent, folder.name, CORES),
        lambda: isolated(decode_all, decode_photo, folder),
    )
    return ratio_row(work, ours, floor, "decoding", goal)


def beside_plain_loop(data: Path) -> list[object]:
    from cssc.descriptors.dinov2 import choose_hardware  # Needs the extra `deep`.

    precision = str(choose_hardware()[1]).removeprefix("torch.")
    ours, plain = in_turns(
        3,
        lambda: through_workflow(data, "caltech256_dinov2", CORES),
        lambda: command(_ROOT, "benchmarks.plain_dinov2", data / "caltech256"),
    )
    goal = 1 if precision == "float32" else round(1 / 1.5, 2)
    return ratio_row(f"Caltech, DINOv2 in {precision}", ours, plain, "plain float32 loop", goal)


def run(data: Path) -> str:
    rows = [beside_decoding("Caltech, four descriptors", data / "caltech256", 8, 9)]
    with tempfile.TemporaryDirectory() as scratch:
        write_large_photos(Path(scratch, "large"), 240)
        work = "240 JPEGs of 12 megapixels, four descriptors"
        rows.append(beside_decoding(work, Path(scratch, "large"), 1, 3))
    return ratio_table([*rows, beside_plain_loop(data)] if deep_is_installed() else rows)
