import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import read_rows, run, snakemake, write_photos

from cssc.cli import SNAKEFILE
from cssc.drivers import TEMPLATE

WITHOUT_ACCOUNTING = (
    *("--slurm-no-account", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "3", "--seconds-between-status-checks", "2"),
)


def test_a_shard_on_a_cluster_does_not_list_the_folder(tmp_path):
    folder = write_photos(tmp_path / "data/set")
    (tmp_path / "config.yaml").write_text("descriptors: [lbp]")
    snakemake(tmp_path, "features/sets/set/plan.json")
    shutil.rmtree(folder)
    folder.mkdir()  # A listing would now stop the job.
    job = "--target-jobs", "extract:id=set,shard=0", "--allowed-rules", "extract"
    snakemake(tmp_path, *job, "--mode", "remote")
    assert (tmp_path / "features/sets/set/failures/0.json").exists()


@pytest.mark.slow
def test_the_demo_gives_the_same_through_slurm_as_locally(tmp_path):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    if not shutil.which("slurmctld") or os.geteuid():
        pytest.skip("needs Slurm's daemons, and root to start them")
    local, cluster = tmp_path / "local", tmp_path / "cluster"
    for folder in (local, cluster):
        folder.mkdir()
        config = "trials: 4\nmethods: [belief]\ndatasets: {demo_photos: {questions: []}}"
        (folder / "config.yaml").write_text(config)
    snakemake(local)
    assert "Nothing to be done" in snakemake(local)

    script = Path(__file__).with_name("with_slurm.sh")
    private = "unshare", "--net", "--pid", "--kill-child", "--mount-proc"
    slurm = *private, "bash", script, tmp_path / "slurm"
    profile = "--snakefile", SNAKEFILE, "--profile", TEMPLATE / "workflow/profiles/slurm"
    output = run(
        *slurm, sys.executable, "-m", "snakemake", *profile, *WITHOUT_ACCOUNTING, cwd=cluster
    )
    assert output.count("completed job") > 5
    assert "Nothing to be done" in snakemake(cluster)

    for name in ("demo_photos", "demo_clips"):
        for file in ("predictions.csv", "accuracy.csv"):
            assert read_rows(cluster / "results" / name / file) == read_rows(
                local / "results" / name / file
            )
        rows = [
            row
            for row in read_rows(local / "results" / name / "accuracy.csv")
            if row["pairs"] == "0"
        ]
        few, many = (
            np.mean([float(row["accuracy"]) for row in rows if row["labels"] == end["labels"]])
            for end in (rows[0], rows[-1])
        )
        assert few + 0.03 < many < 1
