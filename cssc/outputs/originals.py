"""The way from the report to the originals. It names folders, so it is in a file that stays home.

That file is a script, which is all that a page on a disk may read.
"""

import json
import os
from pathlib import Path
from urllib.parse import quote

from cssc.catalog.table import Catalog
from cssc.support.files import OWN_FOLDER, digest, write_text

ORIGINALS = Path(OWN_FOLDER, "originals.js")


def save_way_to_originals(items: Catalog, source: Path, results: Path) -> str:
    """Returns the name under which a report finds it, so that none follows another data set's."""
    name = digest(items.keys)
    ways = json.dumps({name: _link(source, results)})
    write_text(results / ORIGINALS, f"window.waysToOriginals = {ways};\n")
    return name


def _link(folder: Path, start: Path) -> str:
    """Relative, so that it holds when both are moved, unless they are on two Windows drives."""
    folder, start = folder.resolve(), Path(os.path.abspath(start))
    if folder.anchor != start.anchor:
        return folder.as_uri() + "/"
    return quote(os.fsencode(Path(os.path.relpath(folder, start)).as_posix())) + "/"
