"""The commands and their options."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import cssc
from cssc.cli.new_project import create_project
from cssc.errors import UserError, one_line
from cssc.memory import collect_garbage_rarely, reuse_freed_memory
from cssc.pipeline.export import export_results
from cssc.pipeline.folder import Choices, opened, usable_cores
from cssc.pipeline.layout import Layout
from cssc.pipeline.targets import announce, require_last_sorter
from cssc.progress import log, show_messages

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
        help="Descriptors or import paths; auto for the paper's. "
        "[default: dinov2, and for clips also stip, mosift and flow]",
    ),
]
Model = Annotated[
    str, typer.Option(metavar="NAME", help="Another model for dinov2, by name or folder.")
]
Cores = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The most cores to use. [default: all]")
]
FolderLabels = Annotated[
    bool | None,
    typer.Option(
        "--folder-labels/--no-folder-labels",
        help="Whether subfolders are classes. [default: go by their names and labels.csv]",
        show_default=False,
    ),
]
Closed = Annotated[
    bool, typer.Option("--closed", help="Every item is of a named class: set none apart.")
]
Names = Annotated[
    str, typer.Option(metavar="NAME,...", help="Classes in English, which need no example.")
]
Window = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Make each such stretch of a recording an item."),
]
_SORT_HELP = "Also make DIR/sorted, a folder a class."
Sort = Annotated[Sorting, typer.Option(help=_SORT_HELP)]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cssc {cssc.__version__}")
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
    cores: Cores = None,
    folder_labels: FolderLabels = None,
    closed: Closed = False,
    names: Names = "",
    window: Window = None,
    curves: Annotated[bool, typer.Option("--curves", help="Also measure accuracy curves.")] = False,
    sort: Sort = Sorting.none,
    refit_vocabulary: Annotated[
        bool, typer.Option("--refit-vocabulary", help="Fit the visual words anew.")
    ] = False,
) -> None:
    """Classify a folder, and write predictions and a report."""
    collect_garbage_rarely()
    cssc.classify(
        folder,
        out,
        labels=labels,
        pairs=pairs,
        features=features,
        model=model,
        cores=cores,
        folder_labels=folder_labels,
        curves=curves,
        sort=sort.value,
        refit_vocabulary=refit_vocabulary,
        closed=closed,
        names=names,
        window=window,
    )
    log.info("done: open %s", Layout(out, out).report)


@app.command()
def apply(
    sorter: Annotated[Path, typer.Argument(help="The sorter.npz of an earlier run.")],
    folder: Folder,
    out: Out,
    labels: Labels = None,
    pairs: Pairs = None,
    features: Annotated[
        str, typer.Option(metavar="NAME,...", help="Only if the sorter uses a function of yours.")
    ] = "",
    model: Annotated[
        str, typer.Option(metavar="FOLDER", help="Only if the sorter's model came from a folder.")
    ] = "",
    cores: Cores = None,
    folder_labels: FolderLabels = None,
    closed: Closed = False,
    window: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="Cut recordings into windows. [default: the sorter's]"
        ),
    ] = None,
    sort: Sort = Sorting.none,
) -> None:
    """Classify a folder with what an earlier run was taught."""
    collect_garbage_rarely()
    choices = Choices(labels, pairs, features, model, folder_labels, closed, sorter, (), window)
    cssc.classify(folder, out, cores=cores, sort=sort.value, **vars(choices))
    log.info("done: open %s", Layout(out, out).report)


@app.command()
def export(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="The results of a run.")],
    folders: Annotated[
        Path | None,
        typer.Option(metavar="DEST", help="Copy the given and sure items, a folder a class."),
    ] = None,
    xmp: Annotated[
        bool, typer.Option("--xmp", help="Write each class into a sidecar beside the original.")
    ] = False,
) -> None:
    """Hand the classes to a training script or a photo manager."""
    if not folders and not xmp:
        raise UserError("say what to export: --folders DEST, --xmp, or both")
    export_results(results, folders, xmp)


@app.command()
def review(
    folder: Folder,
    out: Out,
    labels: Labels = None,
    pairs: Pairs = None,
    features: Features = "",
    model: Model = "",
    cores: Cores = None,
    folder_labels: FolderLabels = None,
    closed: Closed = False,
    names: Names = "",
    window: Window = None,
    sorter: Annotated[
        Path | None,
        typer.Option(metavar="NPZ", help="Start from this sorter, as `cssc apply` does."),
    ] = None,
    sort: Annotated[Sorting | None, typer.Option(help=_SORT_HELP)] = None,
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
    """Sort a folder by checking groups of items, on a local page.

    Options that you leave out are those of the last run with this --out.
    """
    from cssc.review.server import serve  # The other commands start faster without the solver.

    choices = Choices(labels, pairs, features, model, folder_labels, closed, sorter, names, window)
    sorting = {"sort": sort.value} if sort else {}
    with opened(folder, out, choices, goes_on=True, curves=False, **sorting) as dataset:
        require_last_sorter(dataset)
        announce(dataset, needs_labels=False)
    serve(dataset, usable_cores(cores), port, open_browser=not no_browser)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Make a project folder in which `snakemake --cores 8` works."""
    create_project(folder)


def main() -> None:
    reuse_freed_memory()
    show_messages()
    sys.path.append(str(Path.cwd()))  # For a descriptor of the user's own.
    try:
        app(prog_name="cssc")
    except (UserError, OSError) as error:
        log.error("error: %s", one_line(error))
        sys.exit(1)
