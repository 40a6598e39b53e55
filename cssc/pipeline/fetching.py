"""The step that makes a missing source: a download, or the demo."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from cssc.datasets.downloads import fetch_set
from cssc.progress import log


def fetch(origin: str, folder: Path, archives: Mapping[str, str]) -> None:
    if folder.exists():
        return
    if origin == "paper":
        fetch_set(folder.name, folder, archives.get(folder.name, ""))
        return
    from cssc.datasets import demo  # Slow to import, and only this branch needs it.

    log.info(
        "there is no data set yet, so this is a demo: making its %s in %s", folder.name, folder
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
        made = Path(scratch, folder.name)
        {"photos": demo.make_photos, "clips": demo.make_clips}[folder.name](made)
        made.rename(folder)
