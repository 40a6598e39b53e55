"""Where a data set's answers are: in the data set itself, and in the results folder.

One results folder may serve several folders in turn, and each of them may have an IMG_1.jpg. So
`.cssc/owner.json` and the log itself say which files were answered for. The first data set's
answers are in the results folder itself, and each other's in `answers/<number>/`.
"""

import itertools
import os
import secrets
import stat
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from cssc import migrate
from cssc.catalog.contents import Contents, Seen
from cssc.catalog.feature_table import find_table
from cssc.catalog.table import Catalog
from cssc.support.errors import DamagedError, GoneError, UserError
from cssc.support.files import OWN_FOLDER, file_digest, read_json, signature, write_json, write_text
from cssc.support.sheets import LABELS_FILE, LOG_FILE, PAIRS_FILE, TICKS_FILE, log_beside
from cssc.tables.first_steps import files_in
from cssc.tables.table_files import TableFiles

TABLES = LABELS_FILE, PAIRS_FILE, TICKS_FILE
_OWNER, _REVIEWER = Path(OWN_FOLDER, "owner.json"), Path(OWN_FOLDER, "reviewer")


@dataclass(frozen=True)
class AnswerPlaces:
    source: Path
    results: Path
    known_digests: Path
    given: Mapping[str, str]
    """By its usual name, the table that is read instead of the data set's own."""
    listing: Callable[[], Catalog]
    is_a_choice: bool = False
    """Whether the items are only some of the source's, whose own answers then do not count."""

    @property
    def is_whole_folder(self) -> bool:
        return not self.is_a_choice and self.source.is_dir()

    @cached_property
    def folder(self) -> Path:
        """For the answers that cannot go into the data set itself.

        It is the one that has this data set's answers, or else the first that has nobody's.
        """
        further = (self.results / "answers" / str(number) for number in itertools.count(2))
        free, owned, contents = [], [], cache(lambda: self.contents_of(self.listing()))
        for folder in itertools.chain([self.results], further):
            if not (owner := _read_owner(folder) if _is_used(folder) else None):
                free.append(folder)
            elif owner.is_at(contents()):
                if any(path in contents().files.rows for path in owner.files):
                    return folder
                owned.append(folder)
            if folder != self.results and not folder.exists():
                break
        return [*owned, *free][0]

    @cached_property
    def logs(self) -> list[Path]:
        """Another table of labels is another way to sort, and so has a log of its own."""
        given, kept = self.given.get(LABELS_FILE), self.folder / LOG_FILE
        if given and Path(given).resolve() != _find_file(self.source, LABELS_FILE).resolve():
            return [log_beside(Path(given)), kept]
        return [self.source / LOG_FILE, kept] if self.is_whole_folder else [kept]

    @cached_property
    def log_to_write(self) -> Path:
        """The data set's, unless that is read-only or the results have one already."""
        first, last = self.logs[0], self.logs[-1]
        is_free = first != last and not last.exists() and _is_writable(first.parent)
        return first if is_free and (not first.exists() or _is_writable(first)) else last

    @property
    def reviewer(self) -> str:
        """What this results folder is known by in the log. Empty until `prepare`."""
        path = self.results / _REVIEWER
        return path.read_text(encoding="ascii", errors="ignore") if path.exists() else ""

    @cached_property
    def table_files(self) -> TableFiles:
        return TableFiles(self.source, self.listing())

    def contents_of(self, catalog: Catalog) -> Contents:
        return Contents(catalog, self.source, self.known_digests)

    def kept_table(self, name: str) -> Path:
        """The one in the results folder."""
        return _find_file(self.folder, name)

    def tables(self, name: str) -> list[Path]:
        """In the order in which they are read."""
        if given := self.given.get(name):
            if not Path(given).is_file():
                raise UserError(f"{given} does not exist")
            return [Path(given), self.kept_table(name)]
        if not self.is_whole_folder:
            return [self.kept_table(name)]
        inner = self.table_files.in_subfolders if name == LABELS_FILE else []
        return [*inner, _find_file(self.source, name), self.kept_table(name)]

    def digests(self, *names: str) -> dict[str, str]:
        """Of these tables or else of all and of the logs, by path."""
        paths = [path for name in names or TABLES for path in self.tables(name)]
        paths += [] if names else self.logs
        return {str(path.absolute()): file_digest(path) for path in paths}

    def make_results_folder(self) -> None:
        if not self.source.exists():  # The results may be inside it.
            raise GoneError(self.source)
        self.results.mkdir(parents=True, exist_ok=True)

    def prepare(self) -> None:
        """All that must be there before a step, so that the step itself writes only the log."""
        self.make_results_folder()
        if not self.reviewer:
            write_text(self.results / _REVIEWER, secrets.token_hex(4))
        if self.log_to_write.parent == self.folder:
            self._write_owner(owner.files if (owner := self._owner) else {})

    def claim(self, answered: Set[Seen]) -> None:
        """Record that the tables in `folder` are about these files."""
        if answered:
            self._write_owner({seen.path: (seen.size, seen.key) for seen in answered if seen.key})
        elif not ((self.folder / LOG_FILE).exists() or migrate.has_old_answers(self.folder)):
            (self.folder / _OWNER).unlink(missing_ok=True)

    @property
    def _owner(self) -> "_Owner | None":
        return _read_owner(self.folder) if _is_used(self.folder) else None

    def _write_owner(self, files: Mapping[str, tuple[str, str]]) -> None:
        table = _table_digest(self.source) if not files else ""
        self.folder.mkdir(parents=True, exist_ok=True)
        write_json(self.folder / _OWNER, vars(_Owner(str(self.source.resolve()), files, table)))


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
        against = sum(path in contents.files.rows for path in lost) if same_place else len(lost)
        return not against or against < len(self.files) - len(lost)


def has_answers(folder: Path) -> bool:
    return any(_find_file(folder, name).exists() for name in (*TABLES, LOG_FILE))


def _is_used(folder: Path) -> bool:
    return has_answers(folder) or migrate.has_old_answers(folder)


def _is_writable(path: Path) -> bool:
    # The permission bits count too: root could write anyway, but was asked not to.
    bits = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & bits)


def _find_file(folder: Path, name: str) -> Path:
    """The file of that name in any letter case; as given if there is none."""
    entries = _tables_in(folder, folder.stat().st_mtime_ns) if folder.is_dir() else []
    if len(found := [entry for entry in entries if entry.lower() == name]) > 1:
        raise UserError(f"{folder} holds both {found[0]} and {found[1]}: keep one")
    return folder / (found[0] if found else name)


@lru_cache(maxsize=8)
def _tables_in(folder: Path, _changed: int) -> list[str]:
    """The review page asks all the time, and the folder may be huge."""
    return sorted(entry for entry in os.listdir(folder) if entry[-4:].lower() == ".csv")


def _table_digest(source: Path) -> str:
    table = find_table(source, has_media=False) if source.exists() else None
    return _digest_of_version(table, signature(table.stat())) if table else ""


@cache
def _digest_of_version(table: Path, _signature: str) -> str:
    return file_digest(table)


def _read_owner(folder: Path) -> _Owner | None:
    if not (folder / _OWNER).exists():
        return None
    try:
        owner = _Owner(**read_json(folder / _OWNER, default={}))
    except TypeError as error:
        remedy = f"delete it if the answers in {folder} are about this data set"
        raise DamagedError(folder / _OWNER, remedy) from error
    return replace(owner, files={**owner.files, **files_in(folder / LOG_FILE)})
