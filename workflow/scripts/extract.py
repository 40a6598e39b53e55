from typing import Any

from cssc.features.extraction import extract
from cssc.pipeline.console import logged
from cssc.pipeline.featurising import load_plan, read_shard
from cssc.pipeline.project import Project

snakemake: Any

with logged(snakemake.log[0], decodes=True):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    plan, shard = load_plan(dataset), snakemake.wildcards.shard
    title = f"{dataset.name}: extracting shard {int(shard) + 1} of {len(plan.shards)}"
    extract(read_shard(dataset, shard), dataset.source, plan.recipe, title)
