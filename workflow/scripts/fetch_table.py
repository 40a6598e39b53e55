from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.measuring import check_table
from cssc.pipeline.project import Project

snakemake: Any

with logged(snakemake.log[0]):
    check_table(Project(snakemake.config), snakemake.wildcards.table, Path(snakemake.output[0]))
