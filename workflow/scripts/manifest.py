from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.featurising import plan_extraction
from cssc.pipeline.project import Project

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    outputs = Path(snakemake.output.manifest), Path(snakemake.output.plan)
    plan_extraction(dataset, *outputs, snakemake.resources.workers, snakemake.threads)
