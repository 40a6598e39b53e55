from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.featurising import load_items
from cssc.pipeline.project import Project
from cssc.reports.samples import draw_samples

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    items = load_items(dataset)
    usable, labels = [item for item in items if item.usable], dataset.answers(items).labels
    draw_samples(usable, labels, dataset.source, dataset.title, Path(snakemake.output[0]))
