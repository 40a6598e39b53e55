"""The catalog: one table of a data set's items."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from cssc.catalog.spans import Span
from cssc.support.errors import DamagedError
from cssc.support.files import atomic, read_json

PHOTO, CLIP, ROW = "photo", "clip", "row"
WINDOW = "window"
SKIPPED, EXCLUDED, COMPANION = UNUSABLE = "skipped", "excluded", "companion"
"""A companion has no features, and gets the results of the file that it follows."""
_ROWS_AT_ONCE = 10_000


class Item(NamedTuple):
    """One row, for the code that works on an item at a time. Its fields are the columns."""

    file: str
    """Relative to the data set; in a feature table, the row's name."""
    kind: str
    signature: str = ""
    label: str = ""
    """The one that its folder, its name or its table gives."""
    problem: str = ""
    content: str = ""
    """A digest of the file, once it has been read."""
    start: float | None = None
    end: float | None = None
    """A window's seconds in its recording."""
    length: float = 0
    """The whole clip's seconds."""
    box: str = ""
    """The text of the `Box` that matters, in a fixed scene or a panorama."""
    is_close_up: bool = False
    """Whether it stands only for the view around that box."""
    follows: str = ""
    """The file whose class it shares, as a Live Photo's clip does its still's."""
    is_apart: bool = False
    """Whether it has such a file's name only by chance."""
    camera: str = ""
    time: float | None = None
    """When its file was taken, by the camera's clock, in seconds from 1970."""
    clock: int = 0
    """Times can be compared only within one number. Only a fixed scene has these."""
    is_utc: bool = False
    """Whether its time is UTC, since nothing tells what the camera's clock showed."""
    heat: str = ""
    """In a fixed scene, the `heat_text` of the map that its box was drawn from."""

    @property
    def span(self) -> Span | None:
        return None if self.start is None or self.end is None else Span(self.start, self.end)

    @property
    def id(self) -> str:
        """What people know it by."""
        return span.on(self.file) if (span := self.span) else self.file

    @property
    def key(self) -> str:
        """What its features are cached under."""
        part = [*(self.span.texts if self.span else ()), *[self.box] * self.is_close_up]
        if not self.content or not part:
            return self.content
        named = hashlib.sha256(",".join(part).encode()).hexdigest()[:32]
        return f"{int(self.content, 16) ^ int(named, 16):032x}"

    @property
    def close_up(self) -> "Item":
        """Itself if it has no box."""
        return self._replace(is_close_up=bool(self.box))

    @property
    def has_motion(self) -> bool:
        return self.kind == CLIP and not self.follows

    @property
    def usable(self) -> bool:
        return self.kind not in UNUSABLE

    @property
    def size(self) -> int:
        """Of its file, in bytes."""
        return int(self.signature.partition(":")[0])


@dataclass(frozen=True)
class Catalog(Sequence[Item]):
    """It is kept in columns, so that a million rows are cheap. They are never changed in place."""

    columns: Mapping[str, Sequence[Any]]
    window: float = 0
    """The seconds into which its clips are cut, if it has any."""
    is_by_file: bool = False
    """Whether nobody asked for windows, so that labels and results are about whole files."""

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Catalog":
        columns, left = {name: list[Any]() for name in Item._fields}, iter(items)
        while part := list(islice(left, _ROWS_AT_ONCE)):
            for column, values in zip(columns.values(), zip(*part, strict=True), strict=True):
                column.extend(values)
        return cls(columns)

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Catalog":
        stored, count = plain["columns"], len(plain["columns"]["file"])
        blank = Item("", "")._asdict()
        columns = {n: stored.get(n) or [blank[n]] * count for n in blank}
        return cls(columns, plain["window"], plain.get("is_by_file", False))

    @classmethod
    def load(cls, path: Path) -> "Catalog":
        try:
            return cls.from_plain(read_json(path))
        except (TypeError, KeyError) as error:
            raise DamagedError(path) from error

    def plain(self) -> dict[str, Any]:
        """Without the columns that hold only their default."""
        blank = Item("", "")._asdict()
        kept = {
            n: column for n, column in self.columns.items() if column.count(blank[n]) < len(column)
        }
        return {
            "columns": {"file": [], **kept},
            "window": self.window,
            "is_by_file": self.is_by_file,
        }

    def save(self, path: Path) -> None:
        with atomic(path) as partial, partial.open("w", encoding="utf-8") as file:
            json.dump(self.plain(), file)  # Bit by bit, unlike `dumps`.

    def __len__(self) -> int:
        return len(self.columns["file"])

    def __getitem__(self, row: int) -> Item:  # type: ignore[override]
        return Item._make([column[row] for column in self.columns.values()])

    def __iter__(self) -> Iterator[Item]:
        return map(Item._make, zip(*self.columns.values(), strict=True))

    def fingerprint(self) -> str:
        """It sees what a date cannot: a file that was added, or replaced by an older one."""
        whole = hashlib.sha256()
        for column in (self.ids, *map(self.columns.__getitem__, ("signature", "label", "problem"))):
            for start in range(0, len(self), _ROWS_AT_ONCE):
                whole.update(json.dumps(column[start : start + _ROWS_AT_ONCE]).encode())
        return whole.hexdigest()[:20]

    def take(self, rows: Sequence[int]) -> "Catalog":
        columns = {name: [column[row] for row in rows] for name, column in self.columns.items()}
        return replace(self, columns=columns)

    def with_columns(self, **columns: Sequence[Any]) -> "Catalog":
        return replace(self, columns={**self.columns, **columns})

    def with_problems(self, problems: Mapping[int, str]) -> "Catalog":
        """These rows are skipped, each for its cause."""
        kinds, causes = list(self.columns["kind"]), list(self.columns["problem"])
        for row, problem in problems.items():
            kinds[row], causes[row] = SKIPPED, problem
        return self.with_columns(kind=kinds, problem=causes)

    @cached_property
    def has_windows(self) -> bool:
        return any(self.columns["end"])

    @cached_property
    def ids(self) -> Sequence[str]:
        return [item.id for item in self] if self.has_windows else self.columns["file"]

    @cached_property
    def keys(self) -> Sequence[str]:
        has_parts = self.has_windows or any(self.columns["is_close_up"])
        return [item.key for item in self] if has_parts else self.columns["content"]

    @cached_property
    def rows(self) -> dict[str, int]:
        """By id."""
        return {item_id: row for row, item_id in enumerate(self.ids)}

    @cached_property
    def kinds(self) -> set[str]:
        return set(self.columns["kind"])

    @cached_property
    def media(self) -> set[str]:
        """The kinds that need features of their own, and `WINDOW` if there are any."""
        pairs = set(zip(self.columns["kind"], map(bool, self.columns["follows"]), strict=True))
        kinds = {kind for kind, follows in pairs if not follows}
        return kinds | {WINDOW} if self.has_windows else kinds

    @cached_property
    def usable_rows(self) -> Sequence[int]:
        if self.kinds.isdisjoint(UNUSABLE):
            return range(len(self))
        return [row for row, kind in enumerate(self.columns["kind"]) if kind not in UNUSABLE]

    def usable(self) -> "Catalog":
        return self if len(self.usable_rows) == len(self) else self.take(self.usable_rows)

    def rows_by_file(self) -> list[range]:
        """A recording's windows lie together."""
        files = self.columns["file"]
        starts = [row for row in range(len(self)) if not row or files[row] != files[row - 1]]
        return [range(*ends) for ends in pairwise([*starts, len(self)])]

    def close_ups(self) -> "Catalog":
        """Row for row."""
        return self.with_columns(is_close_up=list(map(bool, self.columns["box"])))

    def files(self) -> "Catalog":
        """With each recording in the place of its windows."""
        if not self.has_windows:
            return self
        whole = (i._replace(kind=CLIP, start=None, end=None) if i.span else i for i in self)
        return Catalog.of({item.file: item for item in whole}.values())
