"""STIP and MoSIFT for all of HockeyFight, cold, beside decoding."""

from pathlib import Path

from benchmarks.decoding import (
    CORES,
    decode_all,
    decode_clip,
    ratio_row,
    ratio_table,
    through_workflow,
)
from benchmarks.measure import isolated


def run(data: Path) -> str:
    floor = isolated(decode_all, decode_clip, data / "hockeyfight")
    ours = through_workflow(data, "hockeyfight", CORES)
    return ratio_table(
        [ratio_row("HockeyFight, STIP and MoSIFT, by the workflow", ours, floor, "decoding", 30)]
    )
