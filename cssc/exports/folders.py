"""A training set: a folder a class, with copies of the items that are given or sure."""

from pathlib import Path

from cssc.datasets.places import is_clutter
from cssc.errors import UserError
from cssc.exports.verdicts import Verdicts
from cssc.files import OWN_FOLDER
from cssc.progress import log
from cssc.reports.file_tree import Tree, refuse_own_tree, update_tree
from cssc.reports.sorted_tree import folder_names, places_in


def export_folders(verdicts: Verdicts, root: Path, kept: Path) -> None:
    # A file, since the readers of such trees take every folder for a class.
    ledger = root / OWN_FOLDER
    if root.exists() and not ledger.is_file():
        others = not root.is_dir() or not all(is_clutter(path.name) for path in root.iterdir())
        if others or ledger.exists():
            raise UserError(f"{root} holds other files: name a new folder, or an earlier export")
    refuse_own_tree(verdicts.source, [own.item for own in verdicts.files], root)
    sure = [own for own in verdicts.files if own.sure]
    names = folder_names(own.label for own in sure)
    places = places_in([names[own.label] for own in sure], [own.item for own in sure])
    update_tree(Tree(root, ledger, kept), places, verdicts.source, copies=True)
    log.info(
        "%s has %d items in %d classes; %d that are doubtful or of no class are left out",
        *(root, len(sure), len(names), len(verdicts.files) - len(sure)),
    )
