from pathlib import Path
from typing import Any

from cssc.datasets.manifest import read_manifest
from cssc.features.vocabulary import fit_vocabularies
from cssc.pipeline.console import logged
from cssc.pipeline.featurising import load_plan
from cssc.pipeline.project import Project
from cssc.progress import log

snakemake: Any

with logged(snakemake.log[0], decodes=True):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    log.info("%s: fitting visual words", dataset.name)
    items = read_manifest(Path(snakemake.input.manifest))
    fit_vocabularies(load_plan(dataset), items, dataset.source, snakemake.threads)
