"""`cssc export`: the classes as they stand now, for other programs."""

from pathlib import Path
from typing import NamedTuple

from cssc import migrate
from cssc.catalog.names import NO_CLASS, people_by_name
from cssc.corrections.finding import find_corrections
from cssc.drivers.folder import opened, run, usable_cores
from cssc.features.cache import FeatureCache
from cssc.options import Options
from cssc.outputs.exports.sides import parse_shares
from cssc.outputs.exports.timelapse import export_timelapse
from cssc.outputs.exports.verdicts import Verdicts
from cssc.run.last_run import LastRun, are_outdated, load_last_run, no_results
from cssc.run.roles import misnamed_role
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER
from cssc.support.lock import locked
from cssc.support.progress import log
from cssc.verdicts.editions import Edition, latest_edition


class Wanted(NamedTuple):
    folders: Path | None
    xmp: bool
    timelapse: bool
    shares: dict[str, float] | None
    camtrap_dp: Path | None


def export_results(
    results: Path,
    folders: Path | None,
    xmp: bool,
    timelapse: bool = False,
    split: str | None = None,
    camtrap_dp: Path | None = None,
) -> None:
    if split is not None and not folders:
        raise UserError("--split divides a training set: add --folders DEST")
    if not (folders or xmp or timelapse or camtrap_dp):
        raise UserError(
            "say what to export: --folders DEST, --camtrap-dp DEST, --xmp or --timelapse"
        )
    shares = None if split is None else parse_shares(split)
    wanted = Wanted(folders, xmp, timelapse, shares, camtrap_dp)
    if not (hidden := results / OWN_FOLDER).is_dir():
        raise no_results(results)
    # Nothing is read before the lock is held: a run that it waits for changes the results.
    with locked(hidden):
        migrate.results_folder(results)
        if not are_outdated(results, edition := latest_edition(results)):
            _export(edition, results, wanted)
            return
    _bring_up_to_date(results)  # It takes the lock itself.
    with locked(hidden):
        _export(latest_edition(results), results, wanted)


def _export(edition: Edition | None, results: Path, wanted: Wanted) -> None:
    """Each export loads its own libraries, which the others and `cssc --help` do without."""
    if not edition:
        raise no_results(results)
    if corrections := find_corrections(results):
        log.info("with your %d corrections in %s", len(corrections), corrections[0].table)
    verdicts = Verdicts.of(edition, corrections).for_present_files()
    people = _people(verdicts, edition, results) if wanted.timelapse else set()  # It may stop all.
    if wanted.folders:
        from cssc.outputs.exports.folders import export_folders

        export_folders(verdicts, wanted.folders, results, wanted.shares)
    if wanted.timelapse:
        export_timelapse(verdicts, people, results)
    if wanted.xmp:
        from cssc.outputs.exports.xmp import export_sidecars

        export_sidecars(verdicts)
    if wanted.camtrap_dp:
        from cssc.outputs.exports.camtrap_dp import export_camtrap_dp

        options = _options_of(load_last_run(results))
        people = people_by_name({verdict.label for verdict in verdicts.files}, options.people)
        timed = verdicts.with_cameras(FeatureCache.in_results(results))
        export_camtrap_dp(timed, people, options.visit_gap, wanted.camtrap_dp)


def _options_of(last: LastRun | None) -> Options:
    return Options.model_construct(**(last.options or {}) if last else {})


def _people(verdicts: Verdicts, edition: Edition, results: Path) -> set[str]:
    """Timelapse takes every other class for an animal, so the background must be known too."""
    options = _options_of(last := load_last_run(results))
    labels = (verdict.label for verdict in verdicts.files if verdict.label)
    classes = sorted({*edition.predictions.classes, *labels})
    if last and last.by_snakemake:
        remedy = "Set {} in config.yaml, run snakemake"
        background, people = "`background: NAME`", "`people: [NAME, ...]`"
    else:
        command = "apply" if last and last.has_sorter else "classify"
        remedy = f"Repeat your `cssc {command}` command with {{}}"
        background, people = "--background NAME", "--people NAME,..."
    both = f"{remedy.format(f'{background} and {people}')}, and export again"
    if mistake := misnamed_role(options, classes):
        raise UserError(f"{mistake.rstrip('?')}. {both}")
    if not (verdicts.background or options.background):
        raise UserError(
            "Timelapse needs to know which class is the empty frames and which are people, and the "
            f"names do not tell: {', '.join(classes) or 'there are none yet'}. {both}. "
            f"Where you have no such class, give the name {NO_CLASS}"
        )
    if not (found := people_by_name(classes, options.people)) and not options.people:
        log.warning(
            "no class is exported as people. Are there any? %s, and export again",
            remedy.format(people),
        )
    return found


def _bring_up_to_date(results: Path) -> None:
    last, cause = load_last_run(results), f"the results in {results} are older than your answers"
    if not last or last.options is None or last.by_snakemake:
        command = "snakemake" if last and last.by_snakemake else "cssc classify"
        raise UserError(f"{cause}: run {command} again first")
    if not Path(last.source).exists():
        raise UserError(f"{last.source} is gone. If it has moved, classify it there first")
    log.info("%s, so they are written anew first", cause)
    with opened(Path(last.source), results, goes_on=True, chosen=last.chosen) as dataset:
        run(dataset, usable_cores(None))
