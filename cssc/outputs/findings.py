"""What a run finds besides the classes, as tables: probabilities, copies and suspect answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from cssc.catalog.table import SKIPPED, Catalog
from cssc.constraints import describe_chain
from cssc.support.arrays import Array
from cssc.support.boxes import Box
from cssc.support.files import csv_lines, csv_text
from cssc.support.formulas import escaped
from cssc.verdicts.predictions import Predictions

SKIPPED_FILE = "skipped.csv"
_STEPS = 10_000
_ROWS_AT_ONCE = 10_000


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


class Copies(NamedTuple):
    """Groups of rows."""

    identical: list[list[int]]
    alike: list[list[int]]

    @classmethod
    def of(cls, keys: Sequence[str], alike_keys: Iterable[Iterable[str]]) -> "Copies":
        rows = defaultdict(list)
        for row, key in enumerate(keys):
            rows[key].append(row)
        return cls(
            [group for key, group in rows.items() if key and len(group) > 1],
            sorted(sorted(row for key in group for row in rows[key]) for group in alike_keys),
        )


def skipped_table(listed: Catalog) -> Table:
    rows = (row for row, kind in enumerate(listed.columns["kind"]) if kind == SKIPPED)
    return Table(("path", "reason"), [(listed.ids[r], listed.columns["problem"][r]) for r in rows])


def groups_table(groups: Iterable[Iterable[int]], result: Predictions) -> Table:
    rows = [
        (number, result.paths[row], result.class_name(result.predicted[row]))
        for number, group in enumerate(groups, 1)
        for row in group
    ]
    return Table(("group", "path", "label"), rows)


def look_alikes_table(result: Predictions) -> Table:
    groups = enumerate(result.groups(), 1)
    return Table(("path", "group"), [(result.paths[row], n) for n, rows in groups for row in rows])


def tags_table(result: Predictions) -> Table:
    rows = [
        (path, result.classes[tag.number], tag.confidence, "given" if tag.is_given else "predicted")
        for path, said in zip(result.paths, result.tags or (), strict=False)
        for tag in said
    ]
    return Table(("path", "tag", "confidence", "source"), rows)


def suspects_table(result: Predictions) -> Table:
    """The likeliest mistake first. What contradicts itself or was set aside has no score."""
    paths, name = result.paths, result.class_name
    against = "the other answers speak against it"
    labels = zip(result.suspect_labels, result.suspect_classes, result.suspect_scores, strict=True)
    rows: list[tuple[Any, ...]] = [
        (paths[row], "", name(result.predicted[row]), name(instead), against, score)
        for row, instead, score in labels
    ]
    for (a, b, same), score in zip(result.suspect_pairs, result.suspect_pair_scores, strict=True):
        said, instead = ("same", "different") if same else ("different", "same")
        rows.append((paths[a], paths[b], said, instead, against, score))
    rows.sort(key=lambda line: -line[-1])
    for chain in result.contradictions:
        reason = f"contradiction: {describe_chain([paths[row] for row in chain])}"
        rows.append((paths[chain[0]], paths[chain[-1]], "different", "", reason, ""))
    rows += [(a, b, said, "", reason, "") for a, b, said, reason in result.remarks]
    return Table(("path", "second_path", "said", "model_thinks", "reason", "score"), rows)


def unusual_csv(result: Predictions, catalog: Catalog) -> str:
    """Where no place stands out from a scene, the box is the whole picture."""
    boxes = catalog.columns["box"]
    rows = (
        (result.paths[row], result.unusualness[row], *Box.parse(boxes[row])[:4])
        for row in result.most_unusual()
    )
    return csv_text(("path", "score", "x", "y", "width", "height"), rows)


def probabilities_csv(
    paths: Sequence[str], classes: Sequence[str], table: Array
) -> Iterator[bytes]:
    """In parts, and with each number looked up, since there may be a hundred million."""
    texts = np.array([f"{step / _STEPS:g}" for step in range(_STEPS + 1)], object)
    yield csv_text(["path", *classes], []).encode()
    for start in range(0, len(paths), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        names = np.array(list(map(escaped, paths[part])), object)
        cells = texts[np.rint(_STEPS * table[part]).astype(int)]
        yield csv_lines(np.column_stack([names, cells]).tolist()).encode()
