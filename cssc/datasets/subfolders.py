"""Whether subfolders whose names could be classes are that, going by what else is said."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cssc.datasets.answers import is_other
from cssc.datasets.items import Item
from cssc.datasets.lookup import PathLookup, as_it_looks
from cssc.datasets.sheets import read_sheet
from cssc.datasets.spans import split_span
from cssc.datasets.statements import LABEL_COLUMNS
from cssc.errors import UserError

_BOTH_OPTIONS = (
    "If the subfolders are classes, use --folder-labels (`folder_labels: true`). "
    "If they are not, use --no-folder-labels (`folder_labels: false`)."
)


def stated_labels(files: Sequence[Item], folder: Path, tables: Sequence[Path]) -> dict[int, str]:
    """By position. Rows that name no file are for the reading of the answers to report."""
    lookup, labels = PathLookup([file.path for file in files], folder), {}
    for table in tables:
        for _, (path, label) in read_sheet(table, LABEL_COLUMNS).cells(*LABEL_COLUMNS):
            with suppress(LookupError, ValueError):
                if label:
                    labels[lookup.find(split_span(path)[0])] = label
    return labels


def contradicted(files: Sequence[Item], stated: Mapping[int, str]) -> dict[str, list[str]]:
    """For each subfolder, the labels of its files that name none. One for all only renames it."""
    sizes = Counter(file.label for file in files if file.usable and file.label)
    classes, foreign = set(map(_folded, sizes)), defaultdict(list)
    for row, label in stated.items():
        if (folder := files[row].label) and _folded(label) not in classes and not is_other(label):
            foreign[folder].append(label)
    return {folder: own for folder, own in foreign.items() if own.count(own[0]) < sizes[folder]}


def are_classes(
    files: Sequence[Item], stated: Mapping[int, str], foreign: Mapping[str, Sequence[str]]
) -> bool:
    """An error if labels.csv allows both readings."""
    folders = {_folded(file.label) for file in files if file.usable and file.label}
    n_for = sum(_folded(label) in folders for label in stated.values())
    n_against = sum(map(len, foreign.values()))
    n_loose = sum(file.usable and not file.label for file in files)
    is_one_correction = n_against == 1 and 2 * n_loose > sum(file.usable for file in files)
    if n_for >= n_against or is_one_correction:
        return True
    is_mixed = any(len(set(map(_folded, labels))) > 1 for labels in foreign.values())
    if not n_for and is_mixed and 2 * len(foreign) > len(folders):
        return False
    folder, labels = next(iter(foreign.items()))
    raise UserError(
        f"labels.csv gives {n_against} of the files in subfolders another class, such as "
        f"{labels[0]!r} in {folder!r}. {_BOTH_OPTIONS}"
    )


def refuse_rival_classes(files: Sequence[Item], brought: Collection[str]) -> None:
    """With a sorter or names, subfolders that hold every file are more often places."""
    folders = {file.label for file in files if file.usable}
    if brought and all(folders) and {*map(_folded, folders)}.isdisjoint(map(_folded, brought)):
        raise UserError(
            f"every file is in a subfolder, such as {min(folders)!r}, and none of these is a "
            f"class of the sorter or the names. {_BOTH_OPTIONS}"
        )


def _folded(name: str) -> str:
    return as_it_looks(name).casefold()
