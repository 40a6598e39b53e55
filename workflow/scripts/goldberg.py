from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.measuring import missing_tables
from cssc.reports.curves import join_trials
from cssc.reports.goldberg import report_goldberg

snakemake: Any

with logged(snakemake.log[0]):
    output = Path(snakemake.output.trials)
    trials = join_trials(snakemake.input.trials, output)
    report_goldberg(trials, missing_tables(snakemake.input.statuses), output.parent)
