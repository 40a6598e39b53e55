"""What a run says of how it has read the subfolders."""

from cssc.catalog.names import folder_labels
from cssc.catalog.table import ROW
from cssc.progress import log
from cssc.run.dataset import Dataset


def explain_subfolders(dataset: Dataset) -> None:
    if ROW in dataset.catalog.kinds or not dataset.guesses_folder_labels:
        return
    files, labels = (dataset.catalog.usable().columns[name] for name in ("file", "label"))
    plain = zip(folder_labels(files), labels, strict=True)
    if others := sorted({folder for folder, label in plain if folder and not label}):
        log.info(
            "%s: subfolders such as %r are not taken for classes. "
            "If they are classes, use --folder-labels (`folder_labels: true`).",
            *(dataset.name, others[0]),
        )
    elif all(labels) and not dataset.options.curves:
        log.info(
            "%s: every item is in a subfolder, so only the labels are checked. "
            "If they are not classes, use --no-folder-labels (`folder_labels: false`).",
            dataset.name,
        )
