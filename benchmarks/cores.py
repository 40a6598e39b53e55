"""The same extraction with one, two and eight cores."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.decoding import ratio_row, ratio_table, through_workflow
from benchmarks.measure import in_turns


def run(data: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "hockeyfight").mkdir()
        for clip in sorted((data / "hockeyfight").iterdir())[::8]:
            Path(scratch, "hockeyfight", clip.name).symlink_to(clip)
        run_with = partial(through_workflow, Path(scratch), "hockeyfight")
        one, two, eight = in_turns(3, *(partial(run_with, cores) for cores in (1, 2, 8)))
    return ratio_table(
        [
            ratio_row("An eighth of HockeyFight, `--cores 2`", two, one, "`--cores 1`", 0.6),
            ratio_row("The same, `--cores 8`", eight, two, "`--cores 2`", 1.05),
        ]
    )
