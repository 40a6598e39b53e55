from typing import Any

from cssc.pipeline.console import logged
from cssc.pipeline.fetching import fetch
from cssc.pipeline.project import DEMO_FOLDER, Project

snakemake: Any

with logged(snakemake.log[0]):
    project, origin = Project(snakemake.config), snakemake.wildcards.origin
    parent = project.data_dir if origin == "paper" else DEMO_FOLDER
    fetch(origin, parent / snakemake.wildcards.source, project.settings["archives"])
