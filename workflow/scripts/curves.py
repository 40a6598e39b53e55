from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.project import Project
from cssc.reports.curves import draw_curves, join_trials

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    trials = join_trials(snakemake.input.curves, Path(snakemake.output.curves))
    kept_out = join_trials(snakemake.input.kept_out, Path(snakemake.output.kept_out))
    draw_curves(trials, kept_out, dataset.title, dataset.results)
