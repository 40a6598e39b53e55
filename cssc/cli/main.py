"""The commands and their options."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cssc import __version__
from cssc.cli.folder_run import FolderRun
from cssc.cli.new_project import create_project
from cssc.errors import UserError
from cssc.pipeline.console import show_messages
from cssc.progress import log

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class Sorting(StrEnum):
    none = "none"
    links = "links"
    copies = "copies"


Folder = Annotated[
    Path,
    typer.Argument(help="Photos or clips, a subfolder a class; or a .npy or CSV feature table."),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where the results and the cache go.")]
Labels = Annotated[
    Path | None, typer.Option(metavar="CSV", help="path,label. [default: FOLDER/labels.csv]")
]
Pairs = Annotated[
    Path | None, typer.Option(metavar="CSV", help="a,b,relation. [default: FOLDER/pairs.csv]")
]
Features = Annotated[
    str,
    typer.Option(
        metavar="NAME,...",
        help="Descriptors, or auto for the paper's. [default: dinov2 if installed]",
    ),
]
Model = Annotated[
    str, typer.Option(metavar="NAME", help="Another model for dinov2, by name or folder.")
]
Cores = Annotated[int, typer.Option(min=1, metavar="N", help="The most cores to use.")]
NoFolderLabels = Annotated[
    bool, typer.Option("--no-folder-labels", help="Subfolders are not classes.")
]
_ALL_CORES = os.cpu_count() or 1


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cssc {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Sort photos or clips from a few labels and "same / different" pairs."""


@app.command()
def classify(
    folder: Folder,
    out: Out,
    labels: Labels = None,
    pairs: Pairs = None,
    features: Features = "",
    model: Model = "",
    cores: Cores = _ALL_CORES,
    no_folder_labels: NoFolderLabels = False,
    curves: Annotated[bool, typer.Option("--curves", help="Also measure accuracy curves.")] = False,
    sort: Annotated[
        Sorting, typer.Option(help="Also make DIR/sorted, a folder a class.")
    ] = Sorting.none,
    refit_vocabulary: Annotated[
        bool, typer.Option("--refit-vocabulary", help="Fit the visual words anew.")
    ] = False,
) -> None:
    """Classify a folder, and write predictions and a report."""
    run = FolderRun(folder, out, labels, pairs, features, model, not no_folder_labels)
    run.make("all", cores, curves=curves, sort=sort.value, refit_vocabulary=refit_vocabulary)
    log.info("done: open %s", out / "report.html")


@app.command()
def review(
    folder: Folder,
    out: Out,
    labels: Labels = None,
    pairs: Pairs = None,
    features: Features = "",
    model: Model = "",
    cores: Cores = _ALL_CORES,
    no_folder_labels: NoFolderLabels = False,
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, help="On 127.0.0.1. [default: any free one]", show_default=False
        ),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Answer the questions that matter most, on a local page."""
    from cssc.review.server import serve  # The other commands start faster without the solver.

    run = FolderRun(folder, out, labels, pairs, features, model, not no_folder_labels)
    run.make("features", cores)
    os.chdir(run.workdir)
    serve(run.dataset(), port, open_browser=not no_browser)
    log.info(
        "your answers are saved. Run `cssc classify` with the same folder and options to use them."
    )


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Make a project folder in which `snakemake --cores 8` works."""
    create_project(folder)


def main() -> None:
    show_messages()
    try:
        app(prog_name="cssc")
    except (UserError, OSError) as error:
        log.error("error: %s", error)
        sys.exit(1)
