"""A training set: a folder a class, with copies of the items that are given or sure."""

from functools import partial
from pathlib import Path

from cssc.catalog.names import is_clutter
from cssc.catalog.table import CLIP, Item
from cssc.outputs.exports.verdicts import Verdicts
from cssc.outputs.file_tree import Tree, refuse_own_tree, update_tree
from cssc.outputs.sorted_tree import folder_names, places_in
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER
from cssc.support.progress import log


def export_folders(verdicts: Verdicts, root: Path, kept: Path) -> None:
    from cssc.outputs.exports.stills import (
        forms_of,
        still_of,
    )  # Other commands start without FFmpeg.

    # A file, since the readers of such trees take every folder for a class.
    ledger = root / OWN_FOLDER
    if root.exists() and not ledger.is_file():
        others = not root.is_dir() or not all(is_clutter(path.name) for path in root.iterdir())
        if others or ledger.exists():
            raise UserError(f"{root} holds other files: name a new folder, or an earlier export")
    refuse_own_tree(verdicts.source, [own.item for own in verdicts.files], root)
    said = ((own, name, is_sure) for own in verdicts.files for name, is_sure in own.names)
    sure = [own._replace(label=name) for own, name, is_sure in said if is_sure]
    n_items = len({own.item.file for own in sure})
    names = folder_names(own.label for own in sure)
    files = list(forms_of(sure, verdicts.source))
    renamed = [own.item._replace(file=own.item.file + form.added_ending) for own, form in files]
    named = places_in([names[own.label] for own, _ in files], renamed)
    places: dict[str, Item] = {}
    converters = {}
    for place, (own, form) in zip(named, files, strict=True):
        places[place] = own.item
        if form.is_converted:
            converters[place] = partial(still_of, verdicts.source, own.item, place)
    tree = Tree(root, ledger, kept)
    update_tree(tree, places, verdicts.source, copies=True, converters=converters)
    log.info(
        "%s has %d items in %d classes; %d that are doubtful or of no class are left out",
        *(root, n_items, len(names), len(verdicts.files) - n_items),
    )
    n_clips = sum(places[place].kind == CLIP for place in converters)
    if n_photos := len(converters) - n_clips:
        log.info("%d photos were converted to JPEG or PNG, which ImageFolder reads", n_photos)
    if n_clips:
        log.info("ImageFolder reads no clips, so %d have one of their frames beside them", n_clips)
