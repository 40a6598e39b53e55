"""Which classes a data set has, and whether they are enough to sort by."""

from collections import Counter
from collections.abc import Collection, Mapping

from cssc.catalog.evidence import Evidence
from cssc.catalog.lookup import spelt_as
from cssc.catalog.names import is_other
from cssc.run.dataset import Dataset
from cssc.support.errors import UserError


def class_counts(dataset: Dataset, given: Mapping[str, int]) -> dict[str, int]:
    """With the sorter's labels, and the names that have none."""
    counts = Counter(given) + Counter(
        dataset.sorter.evidence.class_counts if dataset.sorter else {}
    )
    named = dict.fromkeys(spelt_as(list(counts), dataset.options.names), 0)
    return dict(sorted((named | counts).items()))


def can_solve(dataset: Dataset, classes: Collection[str]) -> bool:
    return len(classes) > 1 if dataset.options.closed else not all(map(is_other, classes))


def require_classes(dataset: Dataset, evidence: Evidence, n_items: int, may_be_fixed: bool) -> None:
    """With none at all, the items are grouped. One will do if there is anything to tell from it,
    or if a fixed scene makes a sorter of it.
    """
    classes = list(class_counts(dataset, evidence.class_counts))
    all_alike = len(classes) == 1 and len(evidence.names) == n_items and not dataset.sorter
    all_alike &= not may_be_fixed
    if not classes and (lost := [remark for remark in evidence.remarks if not remark.b]):
        cause = f"no labels that can be used ({lost[0]})"
    elif len(classes) == 1 and not dataset.has_tags and (all_alike or dataset.options.closed):
        cause = f"only one class, {classes[0]!r}"
        cause += ", and nothing to tell from it, since its scene is not fixed" * all_alike
    else:
        return
    raise UserError(
        f"{dataset.name} has {cause}. Put a few examples into a subfolder for each class, "
        "list them in labels.csv, give --names, or use `cssc review`."
    )
