"""From a path as a user typed it to the item that it means."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path


class PathLookup:
    def __init__(self, paths: Sequence[str], folder: Path) -> None:
        self._paths = paths
        self._exact = {path: row for row, path in enumerate(paths)}
        self._prefixes = [
            _plain(str(place)) + "/" for place in (folder.absolute(), folder, folder.name)
        ]

    def find(self, typed: str) -> int:
        """The item's position; a LookupError says why there is none."""
        if typed in self._exact:
            return self._exact[typed]
        plain = _plain(typed)
        spellings = [plain, *(plain.removeprefix(prefix) for prefix in self._prefixes)]
        for spelling in spellings:
            whole, by_name = (index.get(spelling.casefold(), []) for index in self._loose)
            rows = whole or by_name
            same_case = [row for row in rows if _plain(self._paths[row]).endswith(spelling)]
            if len(rows := same_case or rows) == 1:
                return rows[0]
            if rows:
                first, second = (self._paths[row] for row in rows[:2])
                raise LookupError(
                    f"{typed!r} could be {first!r} or {second!r}: give its folder too"
                )
        raise LookupError(f"the data set has no item {typed!r}" if typed else "a path is missing")

    @cached_property
    def _loose(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """Without regard to case: by whole path, and by file name."""
        whole, by_name = defaultdict(list), defaultdict(list)
        for row, path in enumerate(self._paths):
            loose = _plain(path).casefold()
            whole[loose].append(row)
            by_name[loose.rpartition("/")[2].strip()].append(row)
        return whole, by_name


def as_it_looks(text: str) -> str:
    """One spelling for accents, composed or not, and for every kind of space."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _plain(path: str) -> str:
    parts = as_it_looks(path).replace("\\", "/").split("/")
    return "/".join([part for part in parts if part not in ("", ".")])
