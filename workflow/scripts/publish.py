from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.project import Project
from cssc.pipeline.publishing import publish

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    publish(dataset, [Path(file) for file in snakemake.input])
