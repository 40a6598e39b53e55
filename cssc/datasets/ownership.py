"""Which answers in a results folder are about which data set.

One results folder may serve several folders in turn, and each of them may have an IMG_1.jpg. So
`.cssc/owner.json` records the content of the files that were answered for. The first data set's
answers are in the results folder itself, and each other's in `answers/<number>/`.
"""

import itertools
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from cssc.datasets.answers import find_file
from cssc.datasets.contents import Contents, Seen
from cssc.datasets.feature_table import find_table
from cssc.datasets.following import Follower
from cssc.datasets.items import known_items
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE
from cssc.datasets.spans import file_of
from cssc.datasets.statements import read_labels, read_pairs
from cssc.errors import DamagedError
from cssc.files import OWN_FOLDER, file_digest, read_json, signature, write_json

JOURNAL = Path(OWN_FOLDER, "review.json")
_OWNER = Path(OWN_FOLDER, "owner.json")


@dataclass(frozen=True)
class _Owner:
    source: str
    files: Mapping[str, tuple[str, str]]
    """The size, or the signature, and the key of each file that was answered for, by path."""
    table: str = ""
    """For a feature table, the digest of its file."""

    def is_at(self, contents: Contents) -> bool:
        """In the same place, files may be gone. Anywhere else, most must be there."""
        same_place = self.source == str(contents.folder.resolve())
        if not self.files:
            return same_place or (bool(self.table) and self.table == _table_digest(contents.folder))
        files = (
            Seen(path, size.partition(":")[0], key) for path, (size, key) in self.files.items()
        )
        lost = [seen.path for seen in files if contents.find(seen) is None]
        against = sum(path in contents.rows for path in lost) if same_place else len(lost)
        return not against or against < len(self.files) - len(lost)


def answers_folder(results: Path, contents: Callable[[], Contents]) -> Path:
    """The folder that has this data set's answers, or else the first that has nobody's."""
    further = (results / "answers" / str(number) for number in itertools.count(2))
    free, owned = [], []
    for folder in itertools.chain([results], further):
        owner = _read_owner(folder) if has_answers(folder) or (folder / JOURNAL).exists() else None
        if not owner:
            free.append(folder)
        elif owner.is_at(present := contents()):
            if any(path in present.rows for path in owner.files):
                return folder
            owned.append(folder)
        if folder != results and not folder.exists():
            break
    return [*owned, *free][0]


def has_answers(folder: Path) -> bool:
    return any(find_file(folder, name).exists() for name in (LABELS_FILE, PAIRS_FILE))


def answered_files(folder: Path, follower: Follower) -> set[Seen]:
    """Those that the folder's labels.csv, pairs.csv or undo list names, present or not."""
    contents = follower.contents
    statements = [
        *read_labels(find_file(folder, LABELS_FILE), follower),
        *read_pairs(find_file(folder, PAIRS_FILE), follower),
    ]
    undoable = (contents.rows[path] for path in _undoable_paths(folder) & contents.rows.keys())
    return {seen for own in statements for seen in own.found.files} | {
        contents.seen(row) for row in undoable
    }


def claim(folder: Path, source: Path, answered: Set[Seen]) -> None:
    """Record that the answers in `folder` are about these files. With none, it is nobody's."""
    if not answered:
        (folder / _OWNER).unlink(missing_ok=True)
        return
    files = {seen.path: (seen.size, seen.key) for seen in answered if seen.key}
    table = _table_digest(source) if not files else ""
    write_json(folder / _OWNER, vars(_Owner(str(source.resolve()), files, table)))


def upgrade_owner(folder: Path) -> None:
    """Put format 1's owner on record, before a run replaces the keys that it is known by."""
    if owner := _owner_in_format_1(folder / OWN_FOLDER):
        write_json(folder / _OWNER, vars(owner))
        (folder / OWN_FOLDER / "config.yaml").unlink()


def _undoable_paths(folder: Path) -> set[str]:
    steps = read_json(folder / JOURNAL, default={}).get("steps", [])
    return {file_of(path) for step in steps for path in step["paths"]}


def _table_digest(source: Path) -> str:
    table = find_table(source, has_media=False) if source.exists() else None
    return _digest_of_version(table, signature(table.stat())) if table else ""


@cache
def _digest_of_version(table: Path, _signature: str) -> str:
    """The review page asks after every answer."""
    return file_digest(table)


def _read_owner(folder: Path) -> _Owner | None:
    if not (folder / _OWNER).exists():
        return _owner_in_format_1(folder / OWN_FOLDER)
    try:
        return _Owner(**read_json(folder / _OWNER, default={}))
    except TypeError as error:
        remedy = f"delete it if the answers in {folder} are about this data set"
        raise DamagedError(folder / _OWNER, remedy) from error


def _owner_in_format_1(hidden: Path) -> _Owner | None:
    """Then, the hidden folder was a project whose config.yaml named the last data set."""
    try:
        ((name, settings),) = yaml.safe_load((hidden / "config.yaml").read_bytes())[
            "datasets"
        ].items()
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return None
    answered = _undoable_paths(hidden.parent)
    known = known_items(hidden / "features/sets" / name / "known.csv")
    files = {i.path: (i.signature, i.key) for i in known if i.key and i.path in answered}
    return _Owner(settings["path"], files)
