from pathlib import Path
from typing import Any

from cssc.pipeline.console import logged
from cssc.reports.toy_figure import draw_toys

snakemake: Any

with logged(snakemake.log[0]):
    draw_toys(snakemake.params.seed, Path(snakemake.output[0]), Path(snakemake.output.table))
