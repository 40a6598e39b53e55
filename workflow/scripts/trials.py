from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.measuring import measure_curves
from cssc.pipeline.project import Project

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    outputs = Path(snakemake.output.curves), Path(snakemake.output.kept_out)
    measure_curves(dataset, snakemake.wildcards.method, *outputs)
