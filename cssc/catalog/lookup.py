"""From a path as a user typed it to the item that it means."""

import bisect
import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from cssc.catalog.masks import MASK
from cssc.catalog.names import without_ending
from cssc.catalog.table import Catalog, Item

_ELSEWHERE = re.compile(r"[/\\~]|\.\.[/\\]|[a-z][a-z0-9+]*:[/\\]", re.IGNORECASE)
"""How a path starts that leads from another machine's root, or is an address."""


class UnknownPathError(LookupError):
    """The search for a near miss is slow, so it waits until the message is wanted."""

    def __init__(self, typed: str, paths: Sequence[str]) -> None:
        self.typed, self._paths = typed, paths

    def __str__(self) -> str:
        by_name = {path.rpartition("/")[2]: path for path in self._paths}
        near = difflib.get_close_matches(_plain(self.typed).rpartition("/")[2], by_name, 1)
        hint = f" (the nearest is {by_name[near[0]]!r})" if near else ""
        if _is_elan_file(self.typed):
            return (
                f"{self.typed!r} is ELAN's own file, and no recording has its name{hint}: "
                "put the recording's name in its place"
            )
        return f"the data set has no item {self.typed!r}{hint}"


class PathLookup:
    def __init__(self, files: Catalog, folder: Path) -> None:
        self.paths, self._files, self.folder = files.ids, files, folder
        self._indexes: dict[tuple[bool, bool], dict[str, list[int]]] = {}
        self._prefixes = [
            _plain(str(place)) + "/" for place in (folder.absolute(), folder, folder.name)
        ]

    def find(self, typed: str) -> int:
        """The item's position; a LookupError says why there is none."""
        if typed in self._files.rows:
            return self._files.rows[typed]
        if not typed:
            raise LookupError("a path is missing")
        for spelling, rows in self._readings(typed):
            if len(rows) > 1:  # A mask has its photo's name.
                rows = [row for row in rows if self._files[row].problem != MASK] or rows
            same_case = [row for row in rows if _plain(self.paths[row]).endswith(spelling)]
            if len(rows := same_case or rows) == 1:
                return rows[0]
            if rows:
                first, second = (self.paths[row] for row in rows[:2])
                raise LookupError(f"{typed!r} could be {first!r} or {second!r}: give one in full")
        raise UnknownPathError(typed, self.paths)

    def within(self, prefix: str) -> "PathLookup":
        """Of the items below a subfolder, which is given with its slash."""
        first = bisect.bisect_left(self._sorted, prefix)
        last = bisect.bisect_left(self._sorted, prefix[:-1] + chr(ord("/") + 1))
        problems, rows = self._files.columns["problem"], self._files.rows
        items = (
            Item(path.removeprefix(prefix), "", problem=problems[rows[path]])
            for path in self._sorted[first:last]
        )
        return PathLookup(Catalog.of(items), self.folder / prefix)

    def _readings(self, typed: str) -> Iterator[tuple[str, list[int]]]:
        """Spellings with the items that they fit, the most literal first."""
        plain = _plain(typed)
        if _is_elan_file(plain):  # ELAN names it after the recording.
            plain = without_ending(plain)
        spellings = [plain, *(plain.removeprefix(prefix) for prefix in self._prefixes)]
        for has_ending in (True, False):
            for spelling in spellings:
                for is_whole in (True, False):
                    yield spelling, self._index(is_whole, has_ending).get(spelling.casefold(), [])
        # Not after a relative path, which may name a folder of ours that is gone.
        if is_from_elsewhere(typed) and not plain.startswith(self._prefixes[0]):
            for separator in re.finditer("[/=]", plain):
                rest = plain[separator.end() :]
                yield rest, self._index(True, not _is_elan_file(typed)).get(rest.casefold(), [])

    def _index(self, is_whole: bool, has_ending: bool) -> dict[str, list[int]]:
        """Without regard to case: by whole path or by file name, with or without the ending."""
        if (is_whole, has_ending) not in self._indexes:
            index = self._indexes[is_whole, has_ending] = defaultdict(list)
            for row, path in enumerate(self._folded):
                form = path if is_whole else path.rpartition("/")[2].strip()
                index[form if has_ending else _without_media_ending(form)].append(row)
        return self._indexes[is_whole, has_ending]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.paths)

    @cached_property
    def _folded(self) -> list[str]:
        return [_plain(path).casefold() for path in self.paths]


def is_from_elsewhere(path: str) -> bool:
    return bool(_ELSEWHERE.match(path))


def as_it_looks(text: str) -> str:
    """One spelling for accents, composed or not, and for every kind of space."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", as_it_looks(text)))


def spelt_as(classes: Sequence[str], names: Sequence[str]) -> list[str]:
    """A name that differs from a class only in letter case means that class."""
    spellings = {as_it_looks(known).casefold(): known for known in classes}
    return [
        name if name in classes else spellings.get(as_it_looks(name).casefold(), name)
        for name in names
    ]


def _is_elan_file(path: str) -> bool:
    return path.lower().endswith(".eaf")


def _without_media_ending(path: str) -> str:
    """A table's row 1.5 has no ending."""
    return path if path.rpartition(".")[2].isdigit() else without_ending(path)


def _plain(path: str) -> str:
    parts = as_it_looks(path).replace("\\", "/").split("/")
    return "/".join([part for part in parts if part not in ("", ".")])
