from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.measuring import missing_tables
from cssc.pipeline.project import Project
from cssc.reports.curves import join_trials
from cssc.reports.table2 import write_table2

snakemake: Any

with logged(snakemake.log[0]):
    output, methods = (
        Path(snakemake.output.trials),
        Project(snakemake.config).study_methods("table2"),
    )
    trials = join_trials(snakemake.input.trials, output)
    write_table2(trials, list(methods), missing_tables(snakemake.input.statuses), output.parent)
