"""What a run says of the cameras and times that its visits rest on."""

from collections.abc import Collection, Iterator

from cssc.catalog.cameras import UNKNOWN_CAMERA, resets
from cssc.catalog.names import is_inspection
from cssc.catalog.stamps import looks_timed
from cssc.catalog.table import Catalog
from cssc.options import Options
from cssc.run.inventory import Inventory
from cssc.support.progress import log

_RENAME = "put the time into their names, as in cam1_20240513_060000.jpg"


def explain_cameras(dataset: Inventory, catalog: Catalog, classes: Collection[str]) -> None:
    asks_for_visits = dataset.options.visit_gap != Options().visit_gap
    may_want_visits = asks_for_visits or any(catalog.columns["time"])
    if not may_want_visits and is_inspection(classes):
        return
    if any(catalog.columns["clock"]):
        for note in _notes(catalog.files()):
            log.info("%s: %s", dataset.name, note)
    elif asks_for_visits:
        log.warning(
            "%s: --visit-gap has no effect. Visits need a fixed scene, which is recognised only "
            "with the default features and in at least six frames",
            dataset.name,
        )


def _notes(files: Catalog) -> Iterator[str]:
    untimed = [item.file for item in files if not item.time]
    unread = next(filter(looks_timed, untimed), "")
    hint = f" The name {unread!r} may hold a time, but not in that form." * bool(unread)
    if len(untimed) == len(files):
        yield (
            "no visits are counted, since no file has a usable capture time. If you need them, "
            f"use the camera's original files or {_RENAME}.{hint}"
        )
        return
    if untimed:
        yield (
            f"files without a usable capture time ({len(untimed)}, such as {untimed[0]!r}) count "
            f"as a visit each. Use the camera's original files or {_RENAME}.{hint}"
        )
    if after := resets(files):
        yield (
            f"a camera's clock seems to have been reset, since the time goes back at {after[0]!r} "
            f"({len(after)} in all). No visit crosses such a point. If the clock is "
            f"right and the files are only numbered in another order, {_RENAME}."
        )
    if in_utc := [item.file for item in files if item.is_utc]:
        yield (
            f"files that state their time only in UTC ({len(in_utc)}, such as {in_utc[0]!r}) are "
            "counted and charted apart, and their times in sequences.csv end in Z. "
            f"For local times, {_RENAME}."
        )
    if lost := [item.file for item in files if item.camera == UNKNOWN_CAMERA]:
        yield (
            f"some examples ({len(lost)}, such as {lost[0]!r}) cannot be traced to a camera, so "
            "their visits have none. Move each into a folder of its camera's name inside its "
            "class's folder."
        )
