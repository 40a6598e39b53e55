"""What a run checks and says before any work."""

from collections import defaultdict
from collections.abc import Sequence

from cssc.catalog.evidence import Remark
from cssc.catalog.names import is_other
from cssc.catalog.table import ROW
from cssc.descriptors import DETAILS
from cssc.features.encoder import require_deep
from cssc.outputs.file_tree import refuse_own_tree
from cssc.outputs.sorted_tree import SORTED
from cssc.run.classes import class_counts, require_classes
from cssc.run.dataset import Dataset
from cssc.run.folder_notes import explain_subfolders
from cssc.run.last_run import load_last_run
from cssc.run.models import encoder_for
from cssc.run.plan import extracted_descriptors
from cssc.run.roles import misnamed_role
from cssc.run.unread_tables import name_unread_tables, name_unread_times
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER
from cssc.support.progress import log
from cssc.tables.places import has_answers

_MAX_CLASSES_PRINTED, _MAX_DAMAGE_NAMED = 30, 10


def announce(dataset: Dataset, needs_labels: bool) -> None:
    catalog, options, tree = dataset.catalog, dataset.options, dataset.results / SORTED
    if options.closed and dataset.has_tags:
        raise UserError("--closed gives every item one class, and so does not go with tags")
    if options.sort != "none":
        refuse_own_tree(dataset.source, catalog, tree)
    elif needs_labels and (tree / OWN_FOLDER).exists():
        log.warning("%s is from an earlier run; only `sort` updates it", tree)
    if dataset.places.folder != dataset.results and has_answers(dataset.results):
        log.warning(
            "the answers in %s are about other files, and are not used for %s. "
            "To use its tables all the same, give them with --labels and --pairs.",
            *(dataset.results, dataset.source),
        )
    _explain_windows(dataset)
    name_unread_tables(dataset)
    name_unread_times(dataset)
    explain_subfolders(dataset)
    evidence, n_items = dataset.evidence, len(catalog.usable_rows)
    for place in dataset.book.damage[:_MAX_DAMAGE_NAMED]:
        log.warning("%s is damaged, so that one step is left out", place)
    if n_more := len(dataset.book.damage[_MAX_DAMAGE_NAMED:]):
        log.warning("so are %d more lines", n_more)
    counts = class_counts(dataset, evidence.class_counts)
    if options.names:
        require_deep("sorting by names")
        if ROW in catalog.kinds:
            raise UserError(f"{dataset.name} is a feature table, and names need pictures")
    if (last := load_last_run(dataset.results)) and last.has_sorter and not options.sorter:
        log.warning("%s: the last run here used a sorter, and this one has none", dataset.name)
    if options.takes_keywords and not evidence.names:
        log.warning("%s: no file has a keyword of yours, in itself or in a sidecar", dataset.name)
    if needs_labels:
        has_details = any(
            descriptor.name == DETAILS for descriptor in dataset.descriptors(catalog.media)
        )
        require_classes(dataset, evidence, n_items, may_be_fixed=has_details)
        if counts and (mistake := misnamed_role(options, counts)):
            raise UserError(f"{dataset.name}: {mistake}")
    if dataset.origin == "user" and (absent := set(options.classes) - counts.keys()):
        raise UserError(f"{dataset.name} has no class {min(absent)!r}, which config.yaml names")
    # Not every descriptor suits every folder, nor every model a sorter.
    encoder_for(dataset, extracted_descriptors(dataset, catalog.media))
    classes = [f"{name} ({count})" for name, count in counts.items()]
    if len(classes) > _MAX_CLASSES_PRINTED:
        classes[_MAX_CLASSES_PRINTED:] = ["..."]
    # Whether there are details is known only later, and is said then.
    features = [d.name for d in dataset.descriptors(catalog.media) if d.name != DETAILS]
    one, several = ("tag", "tags") if dataset.has_tags else ("class", "classes")
    log.info(
        "%s: %d items, %d labelled, %d pairs; features: %s; %d %s: %s",
        *(dataset.name, n_items, len(evidence.names), len(evidence.pairs)),
        ", ".join(features) or "from the table",
        *(len(counts), one if len(counts) == 1 else several, ", ".join(classes) or "none yet"),
    )
    apart = [name for name in counts if options.closed or not is_other(name)]
    if len({name.casefold() for name in apart}) < len(apart):
        log.warning("%s: some classes differ only in letter case, and are kept apart", dataset.name)


def warn_of_remarks(dataset: Dataset, remarks: Sequence[Remark]) -> None:
    """A line for each reason, with its first answer."""
    by_reason = defaultdict(list)
    for remark in remarks:
        by_reason[remark.reason].append(remark)
    for first, *rest in by_reason.values():
        more = f". Likewise {len(rest)} more, listed in suspects.csv" if rest else ""
        log.warning("%s: %s%s", dataset.name, first, more)


def _explain_windows(dataset: Dataset) -> None:
    if (catalog := dataset.catalog).is_by_file and catalog.has_windows:
        log.info(
            "%s: long clips (%d) are judged %g s at a time, and events.csv will have the times",
            *(dataset.name, catalog.columns["start"].count(0), catalog.window),
        )
