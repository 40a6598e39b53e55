"""The items of a data set, with the labels that their places give them."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cssc.datasets.feature_table import find_table, read_table
from cssc.datasets.listing import EXCLUDED, ROW, Item, list_folder
from cssc.errors import UserError
from cssc.files import signature

UNLABELLED_FOLDERS = ("unlabelled", "unlabeled")


@dataclass(frozen=True)
class Selection:
    """Where labels come from, and which of the labelled items to use."""

    folder_labels: bool = True
    label_pattern: str = ""
    classes: tuple[str, ...] = ()
    max_per_class: int = 0


def take_inventory(source: Path, selection: Selection) -> list[Item]:
    if not source.exists():
        raise UserError(f"{source} does not exist")
    items = list_folder(source) if source.is_dir() else []
    if table_path := find_table(source, has_media=any(item.usable for item in items)):
        table, version = read_table(table_path), signature(table_path.stat())
        items = [
            Item(name, ROW, version, label)
            for name, label in zip(table.names, table.labels, strict=True)
        ]
    else:
        labels = (_label_of(item.path, selection) for item in items)
        items = [
            item._replace(label=label) if label else item
            for item, label in zip(items, labels, strict=True)
        ]
    if not any(item.usable for item in items):
        example = f" ({items[0].path}: {items[0].problem})" if items else ""
        raise UserError(
            f"{source} holds no photos or clips{example}. Put some there, or a features.npy."
        )
    return _select(items, selection) if selection.classes or selection.max_per_class else items


def _label_of(path: str, selection: Selection) -> str:
    if selection.label_pattern:
        match = re.search(selection.label_pattern, path.rpartition("/")[2])
        return (match[match.lastindex or 0] or "") if match else ""
    folder, slash, _ = path.partition("/")
    is_class = slash and selection.folder_labels and folder.lower() not in UNLABELLED_FOLDERS
    return folder if is_class else ""


def _select(items: list[Item], selection: Selection) -> list[Item]:
    taken: Counter[str] = Counter()
    selected = []
    for item in items:
        unwanted = selection.classes and item.label not in selection.classes
        taken[item.label] += item.usable
        surplus = selection.max_per_class and taken[item.label] > selection.max_per_class
        selected.append(
            item._replace(kind=EXCLUDED) if item.label and (unwanted or surplus) else item
        )
    return selected
