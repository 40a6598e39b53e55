"""Comparing the edited tables of a results folder with what was written into them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cssc.catalog.companions import is_raw_beside_its_still
from cssc.catalog.contents import Seen
from cssc.catalog.labels import Label, Origin, Statement
from cssc.catalog.lookup import spelt_as
from cssc.catalog.names import as_one_line, is_other, joined, tags_in
from cssc.corrections.reformatting import conversions, is_same, misread, number
from cssc.corrections.tables import Line, read_lines
from cssc.support.delivery import stand_in, was_edited
from cssc.support.errors import UserError
from cssc.support.files import read_json, write_json
from cssc.support.formulas import escaped
from cssc.tables.rows import USE_TAGS
from cssc.tables.tag_tables import OTHER_SEPARATORS
from cssc.verdicts.editions import EDITIONS, Edition, editions

_TAKEN = EDITIONS / "taken.json"
"""For each table that is still edited, by edition, the corrections that are labels by now."""


class Correction(NamedTuple):
    table: Path
    edition: Edition
    path: str
    before: str
    label: str
    """Empty where the person has cleared the cell."""

    @property
    def items(self) -> list[tuple[str, str, str]]:
        """All files of its shot, the still first: each path, with its size and key."""
        catalog, paths = self.edition.catalog, self.edition.predictions.paths
        first = last = self.edition.predictions.row_of[self.path]
        while is_raw_beside_its_still(catalog[first]):
            first -= 1
        while last + 1 < len(catalog) and is_raw_beside_its_still(catalog[last + 1]):
            last += 1
        return [(paths[row], *Seen.of(catalog[row])[1:]) for row in range(first, last + 1)]

    @property
    def said(self) -> Label:
        """With tags the cell held only the likeliest, so it says nothing of the others."""
        origin, names = Origin("table", str(self.table)), tags_in(self.label)
        if self.edition.predictions.tags is None:
            if len(names) > 1:
                raise UserError(f"{self.table}: {self.label!r} names several classes ({USE_TAGS})")
            return Label.of(self.label, origin, "class" if names else "all")
        said = dict.fromkeys(tags_in(self.before), False) | dict.fromkeys(names, True)
        statements = (Statement(tag, has, origin) for tag, has in said.items() if not is_other(tag))
        return Label.stating(statements, "some")


def tables_in(results: Path) -> list[Path]:
    tables = [results / f"predictions{ending}" for ending in (".csv", ".xlsx")]
    return [*tables, *map(stand_in, tables)]


def find_corrections(results: Path) -> list[Correction]:
    """Those that have not been taken yet."""
    taken, found = read_json(results / _TAKEN, default={}), list[Correction]()
    for table in filter(was_edited, tables_in(results)):
        lines = read_lines(table)
        if len(lines) > 1 and not any(line.label for line in lines):  # As if it were deleted.
            continue
        if edition := max(editions(results), key=lambda e: _likeness(lines, e), default=None):
            found += _differences(
                table, lines, edition, taken.get(table.name, {}).get(edition.name, {})
            )
    first: dict[str, Correction] = {}
    for correction in found:
        if (
            other := first.setdefault(correction.items[0][0], correction)
        ).label != correction.label:
            raise UserError(
                f"{correction.path!r} is corrected to {other.label!r} in {other.table} and to "
                f"{correction.label!r} in {correction.table.name}: make them agree"
            )
    return found


def mark_as_taken(results: Path, corrections: Sequence[Correction] = ()) -> None:
    """So that they do not undo later answers. It forgets those of a table that was written anew."""
    stored = read_json(results / _TAKEN, default={})
    taken = {name: by_edition for name, by_edition in stored.items() if was_edited(results / name)}
    for correction in corrections:
        taken.setdefault(correction.table.name, {}).setdefault(correction.edition.name, {})[
            correction.path
        ] = correction.label
    if corrections or len(taken) < len(stored):
        write_json(results / _TAKEN, taken)


def _likeness(lines: Sequence[Line], edition: Edition) -> tuple[int, int]:
    """By the columns that nobody corrects and, only if those are deleted, by the labels."""
    written = {row[0]: row for row in edition.predictions.rows()}
    pairs = [(line, row) for line in lines if (row := written.get(line.path))]
    if not any(line.confidence for line in lines):
        return sum(line.label == label for line, (_, label, _, _) in pairs), 0
    gaps = [
        abs((number(line.confidence) or 0) - confidence) + (line.source not in ("", source))
        for line, (_, _, confidence, source) in pairs
    ]
    return sum(gap < 0.0051 for gap in gaps), sum(gap < 1e-9 for gap in gaps)


def _differences(
    table: Path, lines: Sequence[Line], edition: Edition, taken: Mapping[str, str]
) -> Iterator[Correction]:
    labels = edition.predictions.labels()
    cells = list(_by_written_path(lines, labels))
    usual = conversions((labels[path], saved) for path, saved in cells)
    classes = edition.predictions.classes
    for path, saved in cells:
        written = labels[path]
        if saved in (written, usual.get(written)) or is_same(written, saved):
            label = written
        elif len(meant := _meanings(saved, classes, usual)) > 1:
            raise UserError(
                f"{table}: {saved!r} for {path!r} could be the class {meant[0]!r} or {meant[1]!r}. "
                "Give it in labels.csv instead."
            )
        else:
            label = meant[0]
        if label != (before := taken.get(path, written)):
            yield Correction(table, edition, path, before, label)


def _meanings(saved: str, classes: Sequence[str], usual: Mapping[str, str]) -> list[str]:
    """The classes that a changed cell may stand for, or else the names in it, joined."""
    if saved in classes:
        return [saved]
    known = [name for name in classes if usual.get(name) == saved or is_same(name, saved)]
    return known or [joined(name for tag in tags_in(saved) for name in _names_in(tag, classes))]


def _names_in(typed: str, classes: Sequence[str]) -> list[str]:
    """Commas and bars separate names if one of the parts is a name by itself."""
    whole = spelt_as(classes, [as_one_line(typed)])
    parts = spelt_as(classes, list(filter(None, OTHER_SEPARATORS.split(as_one_line(typed)))))
    return whole if whole[0] in classes or {*parts}.isdisjoint(classes) else parts


def _by_written_path(lines: Sequence[Line], paths: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each line's label. A table's rows may be called 007, too."""
    spellings: dict[str | float | None, list[str]] = defaultdict(list)
    if any(line.path not in paths for line in lines):
        for path in paths:
            for spelling in {misread(path).strip(), path.strip(), escaped(path), number(path)} - {
                None
            }:
                spellings[spelling].append(path)
    for line in lines:
        meant = (
            [line.path]
            if line.path in paths
            else spellings[line.path] or spellings[number(line.path)]
        )
        if len(meant) == 1:
            yield meant[0], line.label
