"""Paths as the report shows them. It is sent on, and a whole path names a person and their disk."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

_CUT = "…/"
_START = r"(?:(?:[A-Za-z]+:|~[\w.-]*)[/\\]|/|\\\\)"
_IS_ABSOLUTE = re.compile(_START)
# A folder's name may hold spaces and quotes, so only the last separator surely ends the folders.
_FOLDERS_IN_TEXT = re.compile(rf"(?<![\w./…]){_START}(?:.*[/\\])?(?=\S)")
_PARTS_BEFORE_A_USER = 2
"""As in /home/ and C:/Users/."""


def within(paths: Iterable[str], files: Iterable[str]) -> dict[str, str]:
    """For each path as a person typed it, the part that lies in the folders of these files."""
    folders = {tuple(_parts(file)[:-1]) for file in files if not _IS_ABSOLUTE.match(file)}
    folders.add(())

    def tail(path: str) -> str:
        parts = _parts(path.removeprefix("./"))
        first = next(n for n in range(len(parts)) if tuple(parts[n:-1]) in folders)
        return _CUT * bool(first) + "/".join(parts[first:])

    return {path: tail(path) for path in paths}


def row_names(names: Sequence[str]) -> list[str]:
    """A feature table may name its rows by whole paths. They lose the folders that they share."""
    whole = {name: _parts(name) for name in names if _IS_ABSOLUTE.match(name)}
    levels = zip(*(parts[:-1] for parts in whole.values()), strict=False)
    n_shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    first = n_shared if n_shared > _PARTS_BEFORE_A_USER else -1
    return [_CUT + "/".join(whole[name][first:]) if name in whole else name for name in names]


def without_folders(message: str) -> str:
    """A library's error may quote any path."""
    return _FOLDERS_IN_TEXT.sub(_CUT, message)


def _parts(path: str) -> list[str]:
    return path.replace("\\", "/").split("/")
