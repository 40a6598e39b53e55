"""What a run checks and says before any work, and which results it is to make."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cssc.datasets.answers import Remark, is_other
from cssc.datasets.items import CLIP, PHOTO, known_items
from cssc.datasets.lengths import long_clips
from cssc.datasets.ownership import has_answers
from cssc.datasets.places import folder_labels
from cssc.descriptors import CHOICES
from cssc.errors import UserError
from cssc.features.encoder import require_deep
from cssc.files import OWN_FOLDER, read_json
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.last_run import load_last_run
from cssc.progress import log
from cssc.reports.events import subtitle_files
from cssc.reports.file_tree import refuse_own_tree

_LABELS_A_CLASS_FOR_CURVES = 4
_MAX_CLASSES_PRINTED, _MAX_CLIPS_PRINTED = 30, 5


def announce(dataset: Dataset, needs_labels: bool) -> None:
    if dataset.sort != "none":
        refuse_own_tree(dataset.source, dataset.items, dataset.sorted_tree)
    elif needs_labels and (dataset.sorted_tree / OWN_FOLDER).exists():
        log.warning("%s is from an earlier run; only `sort` updates it", dataset.sorted_tree)
    if dataset.answers_folder != dataset.destination and has_answers(dataset.destination):
        log.warning(
            "the answers in %s are about other files, and are not used for %s. "
            "To use them all the same, give them with --labels and --pairs.",
            *(dataset.destination, dataset.source),
        )
    _warn_of_long_clips(dataset)
    _explain_subfolders(dataset)
    answers, counts = dataset.answers, dataset.class_counts(dataset.answers)
    n_items = sum(item.usable for item in dataset.items)
    if dataset.names:
        require_deep("sorting by names")
        if not dataset.matrix_descriptors(dataset.items):
            raise UserError(f"{dataset.name} is a feature table, and names need pictures")
    if _lacks_last_sorter(dataset):
        log.warning("%s: the last run here used a sorter, and this one has none", dataset.name)
    if needs_labels:
        dataset.require_classes(answers, n_items)
    if dataset.origin == "user" and (absent := set(dataset.selection.classes) - counts.keys()):
        raise UserError(f"{dataset.name} has no class {min(absent)!r}, which config.yaml names")
    # Not every descriptor suits every folder, nor every model a sorter.
    if any(own.uses_encoder for own in dataset.extracted_descriptors(dataset.items)):
        dataset.encoder()
    classes = [f"{name} ({count})" for name, count in counts.items()]
    if len(classes) > _MAX_CLASSES_PRINTED:
        classes[_MAX_CLASSES_PRINTED:] = ["..."]
    log.info(
        "%s: %d items, %d labelled, %d pairs; features: %s; %d classes: %s",
        dataset.name,
        n_items,
        len(answers.labels),
        len(answers.pairs),
        ", ".join(d.name for d in dataset.matrix_descriptors(dataset.items)) or "from the table",
        len(counts),
        ", ".join(classes) or "none yet",
    )
    _warn_of_stray_photos(dataset)
    apart = [name for name in counts if dataset.closed or not is_other(name)]
    if len({name.casefold() for name in apart}) < len(apart):
        log.warning("%s: some classes differ only in letter case, and are kept apart", dataset.name)
    if needs_labels and dataset.curves and len(answers.class_counts) < 2:
        log.warning("%s: no curves, since they need two classes", dataset.name)
    elif needs_labels and dataset.curves and not has_curves(dataset):
        log.warning(
            "%s: no curves, since they need %d labelled items (%d a class) and there are %d",
            *(dataset.name, _labels_for_curves(dataset)),
            *(_LABELS_A_CLASS_FOR_CURVES, len(answers.labels)),
        )


def require_last_sorter(dataset: Dataset) -> None:
    """For results from before the options of a run were kept."""
    if _lacks_last_sorter(dataset) and not load_last_run(dataset.destination):
        raise UserError(
            f"the results in {dataset.destination} were made with a sorter: give it with --sorter, "
            "or choose another --out"
        )


def warn_of_remarks(dataset: Dataset, remarks: Sequence[Remark]) -> None:
    """A line for each reason, with its first answer."""
    by_reason = defaultdict(list)
    for remark in remarks:
        by_reason[remark.reason].append(remark)
    for first, *rest in by_reason.values():
        more = f". Likewise {len(rest)} more, listed in suspects.csv" if rest else ""
        log.warning("%s: %s%s", dataset.name, first, more)


def has_files_to_retry(dataset: Dataset) -> bool:
    return bool(read_json(dataset.files.retry, default=[]))


def name_scores(dataset: Dataset) -> list[Path]:
    return [dataset.files.name_scores] if dataset.names else []


def has_curves(dataset: Dataset) -> bool:
    if not dataset.curves or dataset.is_fetched_later:
        return dataset.curves
    answers = dataset.answers
    return len(answers.class_counts) > 1 and len(answers.labels) >= _labels_for_curves(dataset)


def curve_figures(dataset: Dataset) -> list[Path]:
    """The PNG files that the report shows."""
    if not has_curves(dataset):
        return []
    files = dataset.files
    figures = [files.labels_figure[0], files.pairs_figure[0], files.kept_out_figure[0]]
    asked = [files.questions_figure[0], files.seconds_figure[0]]
    return figures + asked if dataset.questions else figures


def result_files(dataset: Dataset) -> list[Path]:
    """All that a run makes for people."""
    files = dataset.files
    wanted = [files.report, files.skipped, files.sorter, files.probabilities, *files.findings]
    if _has_predictions(dataset):
        wanted += [files.predictions_csv, files.predictions_xlsx]
    if dataset.window_seconds:
        wanted.append(files.events)
    if not has_curves(dataset):
        return wanted
    wanted += [files.accuracy, files.accuracy_kept_out, *files.means]
    wanted += [*files.labels_figure, *files.pairs_figure, *files.kept_out_figure]
    if dataset.questions:
        wanted += [files.accuracy_questions, *files.questions_figure]
        wanted += [files.accuracy_seconds, *files.seconds_figure]
    if dataset.is_fetched_later or dataset.matrix_descriptors(dataset.items):
        wanted += files.samples
        if dataset.origin == "paper" and dataset.source.name == "caltech256":
            wanted += files.figure2
    return wanted


def main_tables(dataset: Dataset) -> list[Path]:
    """Those that the report links to."""
    files, made = dataset.files, result_files(dataset)
    tables = files.predictions_csv, files.predictions_xlsx, files.events
    return [table for table in tables if table in made]


def subtitles(dataset: Dataset) -> list[Path]:
    """Those of the last run's listing."""
    items = known_items(dataset.files.listing) if dataset.window_seconds else []
    return list(subtitle_files((i for i in items if i.usable), dataset.destination).values())


def _lacks_last_sorter(dataset: Dataset) -> bool:
    last_space = read_json(dataset.files.plan, default={}).get("space", {})
    return not dataset.sorter and bool(last_space.get("scalings") or last_space.get("columns"))


def _warn_of_long_clips(dataset: Dataset) -> None:
    if dataset.window_seconds or not (long := long_clips(dataset.items, dataset.source)):
        return
    named = [f"{path} ({seconds:.0f} s)" for path, seconds in long.items()]
    log.warning(
        "%s: a recording gets one label for all of it, from a few moments: %s. "
        "To get times, use --window SECONDS (`window`), such as 2.",
        dataset.name,
        ", ".join(named[:_MAX_CLIPS_PRINTED]) + " and more" * (len(named) > _MAX_CLIPS_PRINTED),
    )


def _warn_of_stray_photos(dataset: Dataset) -> None:
    """One cover picture among recordings would otherwise switch motion off unnoticed."""
    photos = [item.path for item in dataset.items if item.kind == PHOTO]
    is_chosen = set(dataset.descriptors) & set(CHOICES) and not dataset.sorter
    if is_chosen and 0 < len(photos) < sum(item.kind == CLIP for item in dataset.items):
        log.warning(
            "%s: the clips' motion is not used, since there are photos too, such as %s. "
            "To use it, move those out.",
            *(dataset.name, photos[0]),
        )


def _explain_subfolders(dataset: Dataset) -> None:
    media = [item for item in dataset.items if item.kind in (PHOTO, CLIP)]
    if not media or not dataset.guesses_folder_labels:
        return
    plain = zip(media, folder_labels([item.file for item in media]), strict=True)
    if others := sorted({folder for item, folder in plain if folder and not item.label}):
        log.info(
            "%s: subfolders such as %r are not taken for classes. "
            "If they are classes, use --folder-labels (`folder_labels: true`).",
            *(dataset.name, others[0]),
        )
    elif all(item.label for item in media) and not dataset.curves:
        log.warning(
            "%s: every item is in a subfolder, so nothing is left to classify. "
            "If they are not classes, use --no-folder-labels (`folder_labels: false`).",
            dataset.name,
        )


def _labels_for_curves(dataset: Dataset) -> int:
    return _LABELS_A_CLASS_FOR_CURVES * len(dataset.answers.class_counts)


def _has_predictions(dataset: Dataset) -> bool:
    # Predictions from before the last items were labelled must not stay behind, outdated.
    earlier = dataset.files.predictions_csv.exists()
    if earlier or dataset.predictions == "always" or dataset.sort != "none":
        return True
    if dataset.is_fetched_later:
        return dataset.origin == "demo"
    return len(dataset.answers.labels) < sum(item.usable for item in dataset.items)
