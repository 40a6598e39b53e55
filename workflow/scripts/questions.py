from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.measuring import measure_questions
from cssc.pipeline.project import Project
from cssc.reports.curves import draw_questions

snakemake: Any

with logged(snakemake.log[0]):
    dataset = Project(snakemake.config)[snakemake.wildcards.id]
    measure_questions(dataset, Path(snakemake.output.table))
    draw_questions(Path(snakemake.output.table), dataset.title, Path(snakemake.output[0]))
