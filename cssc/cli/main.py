"""The commands and their options."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import cssc
from cssc.cli.flags import with_flags
from cssc.cli.new_project import create_project
from cssc.cli.repeats import CommandWithoutRepeats
from cssc.drivers.export import export_results
from cssc.drivers.folder import classified, opened, usable_cores
from cssc.run.checks import announce
from cssc.run.results import REPORT
from cssc.support.errors import UserError, one_line
from cssc.support.memory import collect_garbage_rarely, reuse_freed_memory
from cssc.support.progress import log, show_messages

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_command = partial(app.command, cls=CommandWithoutRepeats)


Folder = Annotated[
    Path,
    typer.Argument(help="Photos or clips, a subfolder a class; or a .npy or CSV feature table."),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where the results and the cache go.")]
Cores = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The most cores to use. By default all.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cssc {cssc.__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Sort photos or clips from a few labels and "same / different" pairs."""


@_command()
@with_flags
def classify(folder: Folder, out: Out, cores: Cores = None, **options: Any) -> None:
    """Classify a folder, and write predictions and a report."""
    _classify([folder], out, cores, options)


def _classify(places: list[Path], out: Path, cores: int | None, options: dict[str, Any]) -> None:
    collect_garbage_rarely()
    with classified(places, out, cores, **options):
        log.info("done: open %s", out / REPORT)


@_command()
@with_flags
def apply(
    sorter: Annotated[Path, typer.Argument(help="The sorter.npz of an earlier run.")],
    places: Annotated[
        list[Path],
        typer.Argument(metavar="FOLDER_OR_FILE", help="Photos or clips, or a feature table."),
    ],
    out: Out,
    cores: Cores = None,
    watch: Annotated[
        bool,
        typer.Option("--watch", help="Judge files as they arrive, and print a JSON line for each."),
    ] = False,
    **options: Any,
) -> None:
    """Classify a folder, or some files, with what an earlier run was taught."""
    if not watch:
        return _classify(places, out, cores, options | {"sorter": sorter})
    from cssc.drivers.watch import watch_places  # The other commands start faster without it.

    return watch_places(sorter, places, out, cores, options)


@_command()
def export(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="The results of a run.")],
    folders: Annotated[
        Path | None,
        typer.Option(metavar="DEST", help="Copy the given and sure items, a folder a class."),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="80,10,10", help="With --folders, the percentages of train, val, test."
        ),
    ] = None,
    camtrap_dp: Annotated[
        Path | None, typer.Option(metavar="DEST", help="Write a Camera Trap Data Package.")
    ] = None,
    xmp: Annotated[
        bool, typer.Option("--xmp", help="Write each class into a sidecar beside the original.")
    ] = False,
    timelapse: Annotated[
        bool, typer.Option("--timelapse", help="Write DIR/timelapse.json, with classes and boxes.")
    ] = False,
) -> None:
    """Hand the classes to a training script, camtrapR, a photo manager or Timelapse."""
    export_results(results, folders, xmp, timelapse, split, camtrap_dp)


@_command()
def score(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="The results of a run.")],
    truth: Annotated[
        Path, typer.Argument(metavar="TRUTH.csv", help="Labels that you checked, as in labels.csv.")
    ],
) -> None:
    """Compare the results with a table that you checked."""
    from cssc.drivers.score import score_results  # The other commands start faster without it.

    typer.echo(score_results(results, truth))


@_command()
@with_flags
def review(
    folder: Folder,
    out: Out,
    cores: Cores = None,
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, help="On 127.0.0.1. By default any free one.", show_default=False
        ),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    **options: Any,
) -> None:
    """Sort a folder by checking groups of items, on a local page.

    Options that you leave out are those of the last run with this --out.
    """
    from cssc.review.server import serve  # The other commands start faster without the solver.

    with opened(folder, out, goes_on=True, **options) as dataset:
        announce(dataset, needs_labels=False)
    serve(dataset, usable_cores(cores), port, open_browser=not no_browser)


@_command()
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
