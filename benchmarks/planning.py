"""The memory that planning a million files takes, beside the last release."""

import tempfile
from pathlib import Path

from benchmarks.measure import RELEASE, command, results_table, unpacked_release, verdict

N_FILES = 1_000_000
_CONFIG = "descriptors: [lbp]\nfolder_labels: false\ndatasets: {tiny: {path: ../tiny}}"


def write_tiny_files(folder: Path) -> None:
    """No file is decoded, so each need only have a content of its own."""
    for number in range(N_FILES):
        day = folder / f"day {number // 1000}"
        if not number % 1000:
            day.mkdir(parents=True)
        (day / f"IMG_{number}.jpg").write_text(str(number))


def run(_data: Path) -> str:
    rows: list[list[str]] = []
    with tempfile.TemporaryDirectory() as scratch:
        write_tiny_files(Path(scratch, "tiny"))
        for title, code in (("Now", Path.cwd()), (RELEASE, unpacked_release(Path(scratch)))):
            (project := Path(scratch, title)).mkdir()
            (project / "config.yaml").write_text(_CONFIG)
            target = "--snakefile", code / "Snakefile", "--cores", 2, "features/sets/tiny/plan.json"
            own = command(project, "snakemake", *target, code=code)
            goal = ["", ""] if rows else ["1 GB", verdict(own.gigabytes < 1)]
            rows.append([title, f"{own.largest:.2f} GB", f"{own.gigabytes:.2f} GB", *goal])
    return results_table(["Version", "The largest process", "All processes", "At most", ""], rows)
