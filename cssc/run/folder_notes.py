"""What a run says of how it has read the subfolders."""

from cssc.catalog.masks import MASK
from cssc.catalog.names import folder_labels
from cssc.catalog.stations import Nesting
from cssc.catalog.table import ROW
from cssc.run.inventory import Inventory
from cssc.support.progress import log

_USE_NONE = "use --no-folder-labels (`folder_labels: false`)"
_USE_OUTER = "use --folder-labels (`folder_labels: true`)"


def explain_subfolders(dataset: Inventory) -> None:
    if ROW in dataset.catalog.kinds:
        return
    _explain_masks(dataset)
    if dataset.guesses_folder_labels:
        _explain_classes(dataset)


def _explain_masks(dataset: Inventory) -> None:
    problems = dataset.catalog.columns["problem"]
    if n_masks := problems.count(MASK):
        log.info(
            "%s: masks (%d, such as %r) are left out. If they are pictures to sort, rename them "
            "so that they no longer match the photos' names.",
            *(dataset.name, n_masks, dataset.catalog.ids[problems.index(MASK)]),
        )


def _explain_classes(dataset: Inventory) -> None:
    files, labels = (dataset.catalog.usable().columns[name] for name in ("file", "label"))
    nesting = Nesting.of(files)
    if nesting.has_inner_classes and any(labels):
        log.info(
            "%s: the inner folders, such as %r, are taken for the classes. If the outer ones are "
            "the classes, %s. If neither are, %s.",
            *(dataset.name, nesting.suspected[0], _USE_OUTER, _USE_NONE),
        )
        return
    plain = zip(folder_labels(files), labels, strict=True)
    if others := sorted({folder for folder, label in plain if folder and not label}):
        log.info(
            "%s: subfolders such as %r are not taken for classes. If they are classes, %s.",
            *(dataset.name, others[0], _USE_OUTER),
        )
    elif all(labels) and len(set(labels)) > 1 and not dataset.options.curves:
        log.info(
            "%s: every item is in a subfolder, so only the labels are checked. "
            "If they are not classes, %s.",
            *(dataset.name, _USE_NONE),
        )
    if nesting.suspected and not nesting.has_inner_classes:
        log.info(
            "%s: inner folders such as %r are not taken for classes. If they are the classes, "
            "call the outer folders site1, site2 and so on.",
            *(dataset.name, nesting.suspected[0]),
        )
