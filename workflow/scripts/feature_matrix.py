from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.featurising import gather_features
from cssc.pipeline.project import Project

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    gather_features(dataset, Path(snakemake.input.manifest), Path(snakemake.input.plan))
