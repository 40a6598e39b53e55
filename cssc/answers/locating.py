"""Between a step's items, which are known by their content, and the rows that they are now."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from cssc.answers.steps import ItemAsSeen
from cssc.catalog.companions import stills_of_raws, twins
from cssc.catalog.contents import Seen
from cssc.catalog.spans import Span
from cssc.catalog.table import CLIP, COMPANION
from cssc.tables.moved_files import Follower


class Located(NamedTuple):
    path: str
    """The present one or, if it is lost, the one that it had."""
    rows: Sequence[int]
    """A RAW file's are those of its still."""
    inside: Sequence[int]
    """Those of them that a span covers whole. Of no others has anyone seen all."""
    is_of_file: bool = False
    """Whether it is a long clip that was cut unasked."""
    remark: str = ""
    """Why it has no rows, or what is doubtful about them."""
    has_moved: bool = False


class Locator:
    def __init__(self, follower: Follower) -> None:
        self.catalog, self._follower = follower.catalog, follower
        self._stills, self._found = stills_of_raws(self.catalog), dict[ItemAsSeen, Located]()
        self._contents = self.catalog.columns["content"]
        self._companions: dict[str, list[str]] = {}
        for row, still in self._stills.items():
            if self.catalog.columns["kind"][row] == COMPANION:
                self._companions.setdefault(self.catalog.ids[still], []).append(
                    self.catalog.ids[row]
                )

    def find(self, item: ItemAsSeen) -> Located:
        if not (found := self._found.get(item)):
            found = self._found[item] = self._find(item)
        return found

    def at(self, path: str) -> Located:
        """A present item, a recording, or a span of one."""
        if (row := self.catalog.rows.get(path)) is not None:
            still = (self._stills.get(row, row),)
            return Located(path, still, still)
        span, rows = self._follower.split(path)[1], self._follower.rows_of(path)
        starts, ends = self.catalog.columns["start"], self.catalog.columns["end"]
        if not span:
            return Located(path, rows, rows, self.catalog.is_by_file)
        length = self.catalog.columns["length"][rows[0]]
        inside = [
            row
            for row in rows
            if span.start <= (starts[row] or 0) and (ends[row] or length) <= span.end
        ]
        return Located(path, rows, inside)

    def is_present(self, path: str) -> bool:
        return bool(self.find((path, "", "")).rows)

    def as_seen(self, path: str, reads: bool = True) -> ItemAsSeen:
        """A file that no run has read gets a key only if it `reads`, and else goes by its path."""
        contents, file = self._follower.contents, self._follower.split(path)[0]
        if (row := contents.files.rows.get(file)) is not None:
            seen = contents.read(row) if reads else contents.seen(row)
        else:
            seen = (
                Seen.of(contents.earlier[file]) if file in contents.earlier else Seen(file, "", "")
            )
        return path, seen.size * bool(seen.key), seen.key

    def has_copies(self, item: ItemAsSeen) -> bool:
        return item[2] in self._copied

    @cached_property
    def _copied(self) -> set[str]:
        counts = Counter(self._follower.contents.files.columns["content"])
        return {key for key, count in counts.items() if key and count > 1}

    def clips_of(self, path: str) -> list[str]:
        """Those that follow this still, as a Live Photo's does."""
        return self._clips.get(path, [])

    @cached_property
    def _clips(self) -> dict[str, list[str]]:
        ids, kinds = self.catalog.ids, self.catalog.columns["kind"]
        return {ids[still]: [ids[row]] for still, row in twins(self.catalog) if kinds[row] == CLIP}

    def companions_of(self, path: str) -> list[str]:
        return self._companions.get(path, [])

    def spans(self, rows: Sequence[int], values: Sequence[object]) -> Iterator[tuple[str, int]]:
        """For each run of windows with one value, its fragment of a path and its first place."""
        starts, ends = self.catalog.columns["start"], self.catalog.columns["end"]
        runs = [list(run) for _, run in groupby(range(len(rows)), values.__getitem__)]
        for run in runs:
            first, last = rows[run[0]], rows[run[-1]]
            yield Span(starts[first], ends[last]).on("") if len(runs) > 1 else "", run[0]

    def part_of(self, item: ItemAsSeen, fragment: str) -> Located:
        return self.find((self._follower.split(item[0])[0] + fragment, *item[1:]))

    def _find(self, item: ItemAsSeen) -> Located:
        path, size, key = item
        if (row := self.catalog.rows.get(path)) is not None and key == self._contents[row]:
            return self.at(path)
        try:
            file = self._follower.split(path)[0]
            present, remark = self._follower.present_path(Seen(file, size, key))
            if not present:
                return Located(path, (), (), remark=remark)
            return self.at(present + path.removeprefix(file))._replace(
                remark=remark, has_moved=present != file
            )
        except ValueError as error:  # Its span does not fit the recording.
            return Located(path, (), (), remark=f"set aside, since {error}")
