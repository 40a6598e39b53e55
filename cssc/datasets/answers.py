"""The labels and pairs of a data set, from its folders, labels.csv and pairs.csv."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cssc.datasets.items import Item
from cssc.datasets.lookup import PathLookup, as_it_looks
from cssc.datasets.sheets import Record, Sheet, read_sheet
from cssc.errors import UserError

LABEL_COLUMNS, PAIR_COLUMNS = ("path", "label"), ("a", "b", "relation")
RELATIONS = ("same", "different")


def is_other(label: str) -> bool:
    """Whether it is the class that means everything else."""
    return label.casefold() == "other"


@dataclass(frozen=True)
class Answers:
    labels: dict[str, str]
    """By path; an unlabelled item is not in it."""
    pairs: list[tuple[str, str, str]]
    """Two paths and their relation."""

    @property
    def class_counts(self) -> dict[str, int]:
        return dict(sorted(Counter(self.labels.values()).items()))

    def among(self, paths: Sequence[str]) -> "Answers":
        """Those that concern only these items."""
        kept = set(paths)
        labels = {path: label for path, label in self.labels.items() if path in kept}
        return Answers(labels, [pair for pair in self.pairs if pair[0] in kept and pair[1] in kept])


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
    items: Sequence[Item], folder: Path, label_files: Sequence[Path], pair_files: Sequence[Path]
) -> Answers:
    """A file's labels win over the items' own, and a later file's over an earlier one's."""
    lookup = PathLookup([item.path for item in items], folder)
    labels = {row: item.label for row, item in enumerate(items) if item.label}
    for file in label_files:
        labels |= {
            row: label for _, row, label in label_records(read_sheet(file, LABEL_COLUMNS), lookup)
        }
    # Labels that look alike are one class, spelt as first seen.
    spellings: dict[str, str] = {}
    by_path = {
        items[row].path: spellings.setdefault(as_it_looks(label), label)
        for row, label in sorted(labels.items())
    }
    pairs = [
        (items[a].path, items[b].path, relation)
        for file in pair_files
        for _, a, b, relation in pair_records(read_sheet(file, PAIR_COLUMNS), lookup)
    ]
    return Answers(by_path, pairs).among([item.path for item in items if item.usable])


def answered_rows(items: Sequence[Item], folder: Path, labels: Path, pairs: Path) -> set[int]:
    """The positions of the items that these two files say something of."""
    lookup = PathLookup([item.path for item in items], folder)
    rows = {row for _, row, _ in label_records(read_sheet(labels, LABEL_COLUMNS), lookup)}
    for _, a, b, _ in pair_records(read_sheet(pairs, PAIR_COLUMNS), lookup):
        rows |= {a, b}
    return rows


def label_records(sheet: Sheet, lookup: PathLookup) -> Iterator[tuple[Record, int, str]]:
    """Each record that gives a label, with its item's position. Mistakes are raised at the end."""
    seen: dict[int, tuple[int, str]] = {}
    mistakes: list[tuple[Record, Exception]] = []
    for record, (path, label) in sheet.cells(*LABEL_COLUMNS):
        if not label:
            continue
        try:
            row = lookup.find(path)
            if "\n" in label or "\r" in label:
                raise ValueError("the label runs over several lines. Is a quotation mark unclosed?")
            line, earlier = seen.setdefault(row, (record.line, label))
            if as_it_looks(earlier) != as_it_looks(label):
                raise ValueError(f"{path!r} is {label!r} here but {earlier!r} on line {line}")
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
        else:
            yield record, row, label.replace("\N{NO-BREAK SPACE}", " ")
    sheet.refuse(mistakes)


def pair_records(sheet: Sheet, lookup: PathLookup) -> Iterator[tuple[Record, int, int, str]]:
    mistakes: list[tuple[Record, Exception]] = []
    for record, (first, second, relation) in sheet.cells(*PAIR_COLUMNS):
        if not (first or second or relation):
            continue
        try:
            a, b = lookup.find(first), lookup.find(second)
            if relation.lower() not in RELATIONS:
                raise ValueError(f"the relation must be same or different, not {relation!r}")
            if a == b and relation.lower() == "different":
                raise ValueError(f"{first!r} cannot be different from itself")
        except (LookupError, ValueError) as error:
            mistakes.append((record, error))
        else:
            yield record, a, b, relation.lower()
    sheet.refuse(mistakes)
