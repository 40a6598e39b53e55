"""The subfolder in which a table lies, and from which its paths therefore start."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cssc.catalog.lookup import PathLookup, UnknownPathError, is_from_elsewhere
from cssc.catalog.spans import file_of
from cssc.support.sheets import LABELS_FILE, METADATA_FILE

_DOTS = re.compile(r"^(\./)*")


@dataclass(frozen=True)
class TableFolder:
    lookup: PathLookup
    prefix: str = ""
    """With its slash. Empty unless it is a subfolder of the data set that holds items."""
    inside: PathLookup | None = None
    is_confined: bool = False
    """Whether a name can mean only a file of this folder: each split may have a 1.jpg."""

    @classmethod
    def of(cls, table: Path, lookup: PathLookup) -> "TableFolder":
        for absolute in (Path.absolute, Path.resolve):
            folder, source = absolute(table.parent), absolute(lookup.folder)
            if source in folder.parents:
                prefix = f"{folder.relative_to(source).as_posix()}/"
                if (inside := lookup.within(prefix)).paths:
                    is_confined = table.name.lower() in (LABELS_FILE, METADATA_FILE)
                    return cls(lookup, prefix, inside, is_confined)
        return cls(lookup)

    def may_name(self, path: str) -> bool:
        return not self.is_confined or path.startswith(self.prefix)

    def whole_path(self, typed: str) -> str:
        """From the data set's folder. A LookupError if it fits several of the subfolder's items."""
        if not (self.inside and typed):
            return typed
        file = file_of(typed)
        if is_from_elsewhere(file) and self._names_a_subfolder(file):
            return typed
        try:
            inner = self.inside.paths[self.inside.find(file)] + typed.removeprefix(file)
        except UnknownPathError:
            is_whole = file.replace("\\", "/").startswith(self.prefix) or is_from_elsewhere(file)
            if is_whole or not self.is_confined or self._names_a_subfolder(file):
                return typed
            inner = _DOTS.sub("", typed)
        # With ./ in front, a row is about the content that has the name now.
        return typed.removesuffix(_DOTS.sub("", typed)) + self.prefix + inner

    def _names_a_subfolder(self, file: str) -> bool:
        """Whether it leads to an item by more than the item's name."""
        with suppress(LookupError):
            has_folder = not {"/", "\\"}.isdisjoint(_DOTS.sub("", file))
            return has_folder and "/" in self.lookup.paths[self.lookup.find(file)]
        return False
