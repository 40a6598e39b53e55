from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.project import Project
from cssc.pipeline.reporting import export_predictions

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    outputs = Path(snakemake.output.csv), Path(snakemake.output.xlsx)
    export_predictions(dataset, Path(snakemake.input.solution), *outputs)
