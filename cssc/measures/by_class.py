"""Each class's precision and recall, from the sample that a person has checked."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from cssc.catalog.names import is_other
from cssc.measures.measurement import Measurement, latest_of
from cssc.measures.tag_measurement import TagMeasurement
from cssc.measures.tallies import Tally
from cssc.verdicts.rows import Rows


def measured_by_class(measurements: Sequence[Measurement], rows: Rows) -> dict[str, dict[str, str]]:
    """In words, for each class of the result. Empty if nothing was measured.

    A mistake counts towards the class that it was given afterwards. Until it has one, it lowers
    the bottom of the recall of every class that it might be.
    """
    if not (latest := latest_of(measurements, rows)):
        return {}
    result, classes = latest.rows_in(rows).predictions, latest.present_classes(rows)
    if isinstance(latest, TagMeasurement):
        finished = (m for m in measurements if isinstance(m, TagMeasurement) and m.is_finished)
        return {m.tag: m.scores() for m in finished if m.tag in result.classes and m.is_about(rows)}
    names, is_whole = _present_names(latest, classes), len(latest.sample) == latest.n_predicted
    tally = Tally()
    for (path, then), is_right in zip(latest.sample, latest.right, strict=True):
        name, row = names.get(then, then), result.row_of.get(path)
        if is_right:
            tally.add({name}, {name})
        elif row is not None and result.given[row]:
            tally.add({result.class_name(result.predicted[row])} - {name}, {name})
        else:
            tally.add_unclear(name)
    return {
        name: {
            "precision": tally.precision(name).in_words(is_whole),
            "recall": tally.recall(name).in_words(is_whole),
        }
        for name in result.classes
        if not is_other(name)
    }


def _present_names(measurement: Measurement, classes: Mapping[str, str]) -> dict[str, str]:
    """A class that was renamed in the tables is where most of its items are now."""
    moves, present = defaultdict[str, Counter[str]](Counter), set(classes.values())
    for key, then in measurement.classes.items():
        if then and then not in present and key in classes:
            moves[then][classes[key]] += 1
    return {then: counts.most_common(1)[0][0] for then, counts in moves.items()}
