from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.measuring import measure_table
from cssc.pipeline.project import Project

snakemake: Any

with logged(snakemake.log[0]):
    job, files = snakemake.wildcards, (Path(snakemake.input[0]), Path(snakemake.output[0]))
    measure_table(Project(snakemake.config), job.study, job.table, job.method, *files)
