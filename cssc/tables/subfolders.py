"""Whether subfolders whose names could be classes are that, going by what else is said."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from cssc.catalog.lookup import PathLookup, as_it_looks
from cssc.catalog.names import is_other, tags_in
from cssc.catalog.spans import split_span
from cssc.catalog.table import ROW, Catalog
from cssc.support.errors import UserError
from cssc.support.sheets import LABELS_FILE
from cssc.tables.annotations import read_labels
from cssc.tables.first_steps import labels_without_places
from cssc.tables.history import History
from cssc.tables.label_rows import label_rows
from cssc.tables.places import AnswerPlaces

_BOTH_OPTIONS = (
    "If the subfolders are classes, use --folder-labels (`folder_labels: true`). "
    "If they are not, use --no-folder-labels (`folder_labels: false`)."
)


def are_classes(files: Catalog, places: AnswerPlaces, brought: Collection[str]) -> bool:
    """An error where it could be either. `brought` are the classes of a sorter or of names."""
    if ROW in files.kinds or not any(files.columns["label"]):
        return True
    # An answer from a review that did not take them for classes speaks as a row of labels.csv does.
    logged = (said for log in places.logs for said in labels_without_places(log).items())
    stated = {files.rows[path]: name for path, name in logged if path in files.rows}
    stated = {row: name for row, name in stated.items() if files.columns["label"][row]}
    stated |= _stated_labels(files, places.source, places.tables(LABELS_FILE))
    if foreign := _contradicted(files, stated):
        corrected = History.of(places.results, places.contents_of(files)).corrected_folders
        return _weigh(
            files, stated, {k: labels for k, labels in foreign.items() if k not in corrected}
        )
    _refuse_rival_classes(files, brought)
    return True


def _stated_labels(files: Catalog, folder: Path, tables: Sequence[Path]) -> dict[int, str]:
    """By position. Rows that name no file are for the reading of the answers to report."""
    lookup, labels = PathLookup(files, folder), {}
    for table in tables:
        for row in label_rows(read_labels(table), files, lookup):
            with suppress(LookupError, ValueError):
                if tags := tags_in(row.label):
                    place = lookup.find(split_span(row.path)[0])
                    folder = files.columns["label"][place]
                    labels[place] = folder if folder in tags else tags[0]
    return labels


def _contradicted(files: Catalog, stated: Mapping[int, str]) -> dict[str, list[str]]:
    """For each subfolder, the labels of its files that name none. One for all only renames it."""
    sizes = _sizes(files)
    classes, foreign = set(map(_folded, sizes)), defaultdict(list)
    for row, label in stated.items():
        if (
            (folder := files.columns["label"][row])
            and _folded(label) not in classes
            and not is_other(label)
        ):
            foreign[folder].append(label)
    return {
        folder: labels
        for folder, labels in foreign.items()
        if labels.count(labels[0]) < sizes[folder]
    }


def _weigh(files: Catalog, stated: Mapping[int, str], foreign: Mapping[str, Sequence[str]]) -> bool:
    """An error if labels.csv allows both readings."""
    folders = set(map(_folded, _sizes(files)))
    n_for = sum(_folded(label) in folders for label in stated.values())
    n_against = sum(map(len, foreign.values()))
    n_loose = len(files.usable_rows) - _sizes(files).total()
    is_one_correction = n_against == 1 and 2 * n_loose > len(files.usable_rows)
    if n_for >= n_against or is_one_correction:
        return True
    is_mixed = any(len(set(map(_folded, labels))) > 1 for labels in foreign.values())
    if not n_for and is_mixed and 2 * len(foreign) > len(folders):
        return False
    folder, labels = next(iter(foreign.items()))
    raise UserError(
        f"labels.csv or the review page gives {n_against} of the files in subfolders another "
        f"class, such as {labels[0]!r} in {folder!r}. {_BOTH_OPTIONS}"
    )


def _refuse_rival_classes(files: Catalog, brought: Collection[str]) -> None:
    """With a sorter or names, subfolders that hold every file are more often places."""
    folders = set(files.usable().columns["label"])
    if brought and all(folders) and {*map(_folded, folders)}.isdisjoint(map(_folded, brought)):
        raise UserError(
            f"every file is in a subfolder, such as {min(folders)!r}, and none of these is a "
            f"class of the sorter or the names. {_BOTH_OPTIONS}"
        )


def _sizes(files: Catalog) -> Counter[str]:
    return Counter(filter(None, files.usable().columns["label"]))


@cache
def _folded(name: str) -> str:
    return as_it_looks(name).casefold()
