"""Classes inside the folders of several stations, as in StationA/elk and StationB/elk."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from cssc.catalog.names import (
    background_by_name,
    guessed_folder_labels,
    is_camera,
    is_unlabelled,
    may_be_inner_class,
    splits_among,
    unwrapped,
)


@dataclass(frozen=True)
class Nesting:
    """Each file's outer folder, and the first folder inside that which could be a class."""

    paths: Sequence[str]
    places: Sequence[tuple[str, str]]
    has_splits: bool
    """The outer folders are then those inside the splits."""

    @classmethod
    def of(cls, paths: Sequence[str]) -> "Nesting":
        folders = [path.rpartition("/")[0] for path in unwrapped(paths)]
        splits = splits_among([f"{folder}/file".lstrip("/") for folder in set(folders)])
        places = {folder: _outer_and_inner(folder, splits) for folder in set(folders)}
        return cls(paths, [places[folder] for folder in folders], bool(splits))

    @cached_property
    def suspected(self) -> list[str]:
        """The inner folders, with their outer ones, if they look like classes."""
        outer = Counter(station for station, _ in self._inner)
        lie_among_files = any(n > 1 and (name, "") in self._sizes for name, n in outer.items())
        has_background = background_by_name({name for _, name in self._inner})
        if len(self._repeated) > 1 or lie_among_files or has_background:
            return sorted(map("/".join, self._inner))
        return []

    @cached_property
    def has_inner_classes(self) -> bool:
        """If the outer folders are cameras by their names, or mostly hold the same names."""
        if not self.suspected:
            return False
        if all(is_camera(station) for station, _ in self._inner):
            return True
        if self.has_splits:  # What lies right inside a split is a class by convention.
            return False
        repeating = [place for place in self._inner if place[1] in self._repeated]
        outer = {station for station, _ in self._sizes if station}
        n_loose_inside = sum(self._sizes[station, ""] for station in outer)
        return (
            len(self._repeated) > 1
            and 2 * len(repeating) >= len(self._inner)
            and 2 * len({station for station, _ in repeating}) > len(outer)
            # Files to sort lie beside the classes: beside cat/indoor and dog/indoor, say.
            and self._sizes["", ""] <= n_loose_inside
        )

    def labels(self) -> list[str]:
        if not self.has_inner_classes:
            return guessed_folder_labels(self.paths)
        outer = {station for station, _ in self._sizes}
        classes = {name for _, name in self._inner} | {background_by_name(sorted(outer))}
        if all(is_camera(station) for station, _ in self._inner):
            classes |= set(guessed_folder_labels(self.paths))
        return [inner or (name if name in classes else "") for name, inner in self.places]

    @cached_property
    def _sizes(self) -> Counter[tuple[str, str]]:
        return Counter(self.places)

    @cached_property
    def _inner(self) -> list[tuple[str, str]]:
        return [place for place in self._sizes if place[1]]

    @cached_property
    def _repeated(self) -> set[str]:
        return {name for name, n in Counter(name for _, name in self._inner).items() if n > 1}


def _outer_and_inner(folder: str, splits: Set[str]) -> tuple[str, str]:
    first, _, below = folder.partition("/")
    outer, *rest = (below if first in splits else folder).split("/")
    if is_unlabelled(outer):
        return "", ""
    inner = next(filter(may_be_inner_class, rest), "")
    return outer, "" if is_unlabelled(inner) else inner
