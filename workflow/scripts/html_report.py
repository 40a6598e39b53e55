from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.project import Project
from cssc.pipeline.reporting import make_report

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    curves = [Path(file) for file in snakemake.input.curves]
    make_report(dataset, Path(snakemake.input.solution), curves, Path(snakemake.output[0]))
