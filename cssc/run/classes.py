"""Which classes a data set has, and whether they are enough to sort by."""

from collections import Counter
from collections.abc import Collection, Mapping

from cssc.answers.evidence import Evidence
from cssc.catalog.lookup import spelt_as
from cssc.catalog.names import is_other
from cssc.errors import UserError
from cssc.run.dataset import Dataset


def class_counts(dataset: Dataset, given: Mapping[str, int]) -> dict[str, int]:
    """With the sorter's labels, and the names that have none."""
    counts = Counter(given) + Counter(
        dataset.sorter.evidence.class_counts if dataset.sorter else {}
    )
    named = dict.fromkeys(spelt_as(list(counts), dataset.options.names), 0)
    return dict(sorted((named | counts).items()))


def can_solve(dataset: Dataset, classes: Collection[str]) -> bool:
    return len(classes) > 1 if dataset.options.closed else not all(map(is_other, classes))


def require_classes(dataset: Dataset, evidence: Evidence, n_items: int) -> None:
    """One class will do in an open set, if there is anything to tell from it."""
    classes = list(class_counts(dataset, evidence.class_counts))
    all_alike = len(classes) == 1 and len(evidence.labels) == n_items and not dataset.sorter
    if not can_solve(dataset, classes) or all_alike:
        cause = f"only one class, {classes[0]!r}" if classes else "no labels"
        cause += f" ({evidence.remarks[0]})" if evidence.remarks else ""
        raise UserError(
            f"{dataset.name} has {cause}. Put a few examples into a subfolder for each class, "
            "list them in labels.csv, give --names, or use `cssc review`."
        )
