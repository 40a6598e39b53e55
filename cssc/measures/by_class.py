"""Each class's precision and recall, from the sample that a person has checked."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from cssc.catalog.names import is_other
from cssc.measures.measurement import NO_CHECKS, Measurement, as_range, interval, latest_of
from cssc.measures.tag_measurement import TagMeasurement
from cssc.verdicts.rows import Rows


def measured_by_class(measurements: Sequence[Measurement], rows: Rows) -> dict[str, dict[str, str]]:
    """In words, for each class of the result. Empty if nothing was measured.

    A mistake counts towards the class that it was given afterwards. Until it has one, it lowers
    the bottom of the recall of every class that it might be.
    """
    if not (own := latest_of(measurements, rows)):
        return {}
    result, classes = own.rows_in(rows).predictions, own.present_classes(rows)
    if isinstance(own, TagMeasurement):
        finished = (m for m in measurements if isinstance(m, TagMeasurement) and m.is_finished)
        return {m.tag: m.scores() for m in finished if m.tag in result.classes and m.is_about(rows)}
    names, is_whole = _present_names(own, classes), len(own.sample) == own.n_predicted
    right, wrong, missed, unnamed = (Counter[str]() for _ in range(4))
    for (path, then), is_right in zip(own.sample, own.right, strict=True):
        (right if is_right else wrong)[name := names.get(then, then)] += 1
        if is_right:
            continue
        if (row := result.row_of.get(path)) is not None and result.given[row]:
            truth = result.class_name(result.predicted[row])
            missed[truth] += truth != name
        else:
            unnamed[name] += 1
    return {
        name: {
            "precision": _in_words(right[name], wrong[name], 0, is_whole),
            "recall": _in_words(
                right[name], missed[name], unnamed.total() - unnamed[name], is_whole
            ),
        }
        for name in result.classes
        if not is_other(name)
    }


def _present_names(own: Measurement, classes: Mapping[str, str]) -> dict[str, str]:
    """A class that was renamed in the tables is where most of its items are now."""
    moves, present = defaultdict[str, Counter[str]](Counter), set(classes.values())
    for key, then in own.classes.items():
        if then and then not in present and key in classes:
            moves[then][classes[key]] += 1
    return {then: counts.most_common(1)[0][0] for then, counts in moves.items()}


def _in_words(n_right: int, n_wrong: int, n_unknown: int, is_whole: bool) -> str:
    if not (n_known := n_right + n_wrong):
        return NO_CHECKS
    most = n_known + n_unknown
    low = interval(n_right, most, most if is_whole else 0)[0]
    high = interval(n_right, n_known, n_known if is_whole else 0)[1]
    unclear = f", and {n_unknown} unclear" if n_unknown else ""
    return f"{as_range(low, high)} ({n_right} of {n_known}{unclear})"
