"""`cssc init`: a folder for the user's data and settings, which runs the installed workflow."""

from pathlib import Path

from cssc.drivers import TEMPLATE
from cssc.support.errors import UserError
from cssc.support.files import write_text
from cssc.support.progress import log

_COPIED = (
    "config.yaml",
    "data/README.md",
    "profiles/default/config.yaml",
    "workflow/profiles/slurm/config.yaml",
)
_SNAKEFILE = """\
# Runs the installed cssc workflow on data/, with the settings in config.yaml.
from cssc.cli import SNAKEFILE


include: SNAKEFILE


# An included file cannot set the default target.
rule default:
    default_target: True
    input:
        rules.all.input,
"""


def create_project(folder: Path) -> None:
    for name in ("Snakefile", "config.yaml"):
        if (folder / name).exists():
            raise UserError(f"{folder / name} exists already: choose a new folder")
    files = {name: (TEMPLATE / name).read_text(encoding="utf-8") for name in _COPIED}
    for name, text in (files | {"Snakefile": _SNAKEFILE}).items():
        if not (folder / name).exists():
            write_text(folder / name, text)
    log.info(
        "put your folders in %s, then run `snakemake --cores 8` in %s", folder / "data", folder
    )
