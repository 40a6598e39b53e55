"""`cssc export`: the classes as they stand now, for other programs."""

from pathlib import Path

from cssc.corrections.finding import find_corrections
from cssc.delivery import KEPT
from cssc.errors import UserError
from cssc.exports.folders import export_folders
from cssc.exports.verdicts import Verdicts, are_outdated
from cssc.files import OWN_FOLDER
from cssc.lock import locked
from cssc.pipeline.folder import Choices, opened, run_steps, usable_cores
from cssc.pipeline.last_run import load_last_run
from cssc.progress import log


def export_results(results: Path, folders: Path | None, xmp: bool) -> None:
    if are_outdated(results):
        _bring_up_to_date(results)
    Verdicts.require(results)
    with locked(results / OWN_FOLDER):
        verdicts = Verdicts.load(results)
        # Without a new solve, so that all else stays as in the table that the person has checked.
        if corrections := find_corrections(results):
            log.info("with your %d corrections in %s", len(corrections), corrections[0].table)
            verdicts = verdicts.corrected({own.file: own.label for own in corrections})
        verdicts = verdicts.for_present_files()
        if folders:
            export_folders(verdicts, folders, results / KEPT / folders.resolve().name)
        if xmp:
            from cssc.exports.xmp import export_sidecars  # Only this needs Exiv2.

            export_sidecars(verdicts)


def _bring_up_to_date(results: Path) -> None:
    last, cause = load_last_run(results), f"the results in {results} are older than your answers"
    if not last or last.by_snakemake:
        raise UserError(f"{cause}: run {'snakemake' if last else 'cssc classify'} again first")
    if not Path(last.source).exists():
        raise UserError(f"{last.source} is gone. If it has moved, classify it there first")
    log.info("%s, so they are written anew first", cause)
    with opened(Path(last.source), results, Choices(), goes_on=True, curves=False) as dataset:
        run_steps(dataset, usable_cores(None))
