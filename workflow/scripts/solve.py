from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.project import Project
from cssc.pipeline.solving import solve

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    solve(dataset, Path(snakemake.output[0]))
