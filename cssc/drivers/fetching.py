"""The step that makes a missing source: a download, or the demo."""

from pathlib import Path

from cssc.catalog.listing import list_folder
from cssc.drivers.project import Project
from cssc.research.papers.downloads import fetch_set
from cssc.run import fingerprints
from cssc.support.partials import scratch_folder
from cssc.support.progress import log


def fetch(project: Project, origin: str, source: str, folder_fingerprint: Path) -> None:
    folder = project.fetched_folder(origin, source)
    if not folder.exists() and origin == "paper":
        fetch_set(source, folder, getattr(project.config.archives, source))
    elif not folder.exists():
        _make_demo(folder)
    fingerprints.save(folder_fingerprint, list_folder(folder).fingerprint())


def _make_demo(folder: Path) -> None:
    from cssc.research import demo  # Slow to import.

    log.info(
        "there is no data set yet, so this is a demo: making its %s in %s", folder.name, folder
    )
    with scratch_folder(folder.parent) as scratch:
        made = scratch / folder.name
        {"photos": demo.make_photos, "clips": demo.make_clips}[folder.name](made)
        made.rename(folder)
