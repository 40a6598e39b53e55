"""`cssc export`: the last run's classes, for other programs."""

from pathlib import Path

from cssc.delivery import KEPT, was_edited
from cssc.exports.folders import export_folders
from cssc.exports.verdicts import Verdicts
from cssc.files import OWN_FOLDER
from cssc.lock import locked
from cssc.pipeline.layout import Layout
from cssc.progress import log


def export_results(results: Path, folders: Path | None, xmp: bool) -> None:
    last_run = Verdicts.load(results)
    with locked(results / OWN_FOLDER):
        verdicts = last_run.for_present_files()
        if was_edited(predictions := Layout(results, results).predictions_csv):
            log.warning(
                "your edits to %s are not exported. Put corrections into labels.csv, or make them "
                "in `cssc review`, and classify again.",
                predictions,
            )
        if folders:
            export_folders(verdicts, folders, results / KEPT / folders.resolve().name)
        if xmp:
            from cssc.exports.xmp import export_sidecars  # Only this needs Exiv2.

            export_sidecars(verdicts)
