"""The labels and pairs of a data set, from its folders, labels.csv and pairs.csv."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cssc.datasets.following import Follower
from cssc.datasets.items import Item
from cssc.datasets.lookup import as_it_looks
from cssc.datasets.revisions import Pair, Snapshot, overruled, with_latest
from cssc.datasets.spans import MARK
from cssc.datasets.statements import Statement, read_labels, read_pairs
from cssc.errors import UserError


def is_other(label: str) -> bool:
    """Whether it is the class that means everything else."""
    return label.casefold() == "other"


class Remark(NamedTuple):
    """A label or a pair that was not simply taken as it stands."""

    a: str
    b: str
    """Empty for a label."""
    said: str
    reason: str

    def __str__(self) -> str:
        return f"{' and '.join(filter(None, self[:2]))}, {self.said!r}: {self.reason}"


@dataclass(frozen=True)
class Answers:
    labels: dict[str, str]
    """By path; an unlabelled item is not in it."""
    pairs: list[Pair]
    remarks: list[Remark] = field(default_factory=list)
    overruled: list[Pair] = field(default_factory=list)
    """The pairs that are left out, since labels were changed against them."""

    @property
    def class_counts(self) -> dict[str, int]:
        return dict(sorted(Counter(self.labels.values()).items()))

    def among(self, paths: Sequence[str]) -> "Answers":
        """Those that concern only these items."""
        kept = set(paths)
        labels = {path: label for path, label in self.labels.items() if path in kept}
        pairs = [pair for pair in self.pairs if pair[0] in kept and pair[1] in kept]
        return replace(self, labels=labels, pairs=pairs)


def find_file(folder: Path, name: str) -> Path:
    """The file of that name in any letter case; as given if there is none."""
    found = (
        sorted(entry for entry in os.listdir(folder) if entry.lower() == name)
        if folder.is_dir()
        else []
    )
    if len(found) > 1:
        raise UserError(f"{folder} holds both {found[0]} and {found[1]}: keep one")
    return folder / (found[0] if found else name)


def read_answers(
    follower: Follower, label_files: Sequence[Path], pair_files: Sequence[Path]
) -> Answers:
    """A file's labels win over the items' own, and a later file's over an earlier one's."""
    items = follower.windows.items
    labelling = [own for file in label_files for own in _in_order(read_labels(file, follower))]
    pairing = [own for file in pair_files for own in read_pairs(file, follower)]
    labels = {row: item.label for row, item in enumerate(items) if item.label}
    for statement in labelling:
        labels |= dict.fromkeys(statement.rows, statement.said)
    # Labels that look alike are one class, spelt as first seen.
    spellings: dict[str, str] = {}
    by_path = {
        items[row].path: spellings.setdefault(as_it_looks(label), label)
        for row, label in sorted(labels.items())
    }
    pairs = [
        (items[rows[0]].path, items[rows[1]].path, own.said)
        for own in pairing
        if len(set(rows := own.rows)) == 2
    ]
    remarks = [_remark(own, follower.contents.items) for own in (*labelling, *pairing)]
    answers = Answers(by_path, pairs, [remark for remark in remarks if remark])
    return _without_overruled(answers.among([i.path for i in items if i.usable]), follower)


def remember(answers: Answers, follower: Follower, predicted: Mapping[str, str]) -> None:
    """Save what the answers mean now, against which later changes are judged."""
    history, name = follower.history, _lasting_name(follower)
    pairs = [_named(pair, name) for pair in answers.pairs]
    paired = {path for pair in answers.pairs for path in pair[:2]}
    classes = {name(path): _as_class(predicted[path]) for path in paired & predicted.keys()}
    latest = Snapshot.of(_named_labels(answers, name), pairs, classes)
    held = {_named(pair, name) for pair in answers.overruled}
    history.snapshots = with_latest(history.snapshots, latest, held)
    history.save()


def reaffirm(pairs: Iterable[Pair], follower: Follower) -> None:
    """These were said just now, so no earlier change of labels overrules them."""
    name = _lasting_name(follower)
    for pair in pairs:
        for snapshot in follower.history.snapshots:
            snapshot.pairs.pop(_named(pair, name), None)


def _without_overruled(answers: Answers, follower: Follower) -> Answers:
    if not answers.pairs or not follower.history.snapshots:
        return answers
    name = _lasting_name(follower)
    held = overruled(follower.history.snapshots, _named_labels(answers, name))
    left_out = {pair: None for pair in answers.pairs if held and _named(pair, name) in held}
    pairs = [pair for pair in answers.pairs if pair not in left_out]
    return replace(answers, pairs=pairs, overruled=list(left_out))


def _in_order(labelling: Sequence[Statement]) -> list[Statement]:
    """The later word is that of the shorter span, and then that of a file's present place."""
    ordered = sorted(labelling, key=lambda own: (-len(own.rows), not own.found.moved))
    holders: dict[int, int] = {}
    for place, own in enumerate(ordered):
        for earlier in {holders[row] for row in own.rows if row in holders}:
            wider = ordered[earlier]
            is_inside = (
                own.rows != wider.rows and own.rows[0] in wider.rows and own.rows[-1] in wider.rows
            )
            if MARK in wider.cells[0] and wider.said != own.said and not is_inside:
                remark = f"gives way where the span on line {own.record.line} overlaps it"
                ordered[earlier] = wider._replace(remark=remark)
        holders |= dict.fromkeys(own.rows, place)
    return ordered


def _remark(statement: Statement, files: Sequence[Item]) -> Remark | None:
    found, reason = statement.found, statement.remark
    by_place = files[found.rows[0]].label if found.moved and len(found.rows) == 1 else ""
    if by_place not in ("", statement.said):
        reason = reason or "kept, though the file has moved into the folder of another class"
    paths = [*statement.cells[:-1], ""]
    return Remark(paths[0], paths[1], statement.said, reason) if reason else None


def _lasting_name(follower: Follower) -> Callable[[str], str]:
    @cache
    def name(path: str) -> str:
        seen = follower.contents.seen(follower.file_row(path))
        return seen.key + path.removeprefix(seen.path) if seen.key else path

    return name


def _named(pair: Pair, name: Callable[[str], str]) -> Pair:
    first, second = sorted(map(name, pair[:2]))
    return first, second, pair[2]


def _named_labels(answers: Answers, name: Callable[[str], str]) -> dict[str, str]:
    return {name(path): _as_class(label) for path, label in answers.labels.items()}


def _as_class(label: str) -> str:
    return "" if is_other(label) else label
