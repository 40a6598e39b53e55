"""From the subfolders and the rows of all tables to one body of evidence."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from cssc.catalog.companions import stills_of_raws
from cssc.catalog.evidence import Evidence, Pair, Remark
from cssc.catalog.labels import NOTHING_SAID, Label, Origin, Statement
from cssc.catalog.lookup import as_it_looks
from cssc.catalog.names import TAG_SEPARATOR, is_other
from cssc.catalog.spans import MARK, file_of
from cssc.catalog.table import Catalog
from cssc.support.errors import UserError
from cssc.tables.rows import USE_TAGS, TableRow

_PLACE = Origin("place")
_NO_PAIRS = "set aside, since a pair says nothing of a tag"
_OVER_THE_LIST = "taken, though labels.csv says otherwise"
_OF_ONE_SHOT = "set aside, since the still of the same shot has another class"


class RowsByTable(NamedTuple):
    labels: Sequence[Sequence[TableRow]]
    pairs: Sequence[Sequence[TableRow]]
    ticks: Sequence[Sequence[TableRow]]


def merge(catalog: Catalog, tables: RowsByTable, has_tags: bool) -> Evidence:
    """A table's labels win over the places', and a later table's over an earlier one's."""

    @cache
    def by_place(name: str, is_of_file: bool) -> Label:
        return Label.of(name, _PLACE, "some" if has_tags else "class", is_of_file)

    named = ((row, name) for row, name in enumerate(catalog.columns["label"]) if name)
    labels = {row: by_place(name, _is_cut(catalog, row)) for row, name in named}
    pairing, stills = [said for table in tables.pairs for said in table], stills_of_raws(catalog)
    if has_tags:
        used = _add_tags(labels, tables, catalog)
        pairing = [said._replace(rows=[], remark=_NO_PAIRS) for said in pairing]
    else:
        used = _add_classes(labels, tables, catalog)
    remarks = [_remark(said, catalog) for said in (*used, *pairing)]
    remarks += _hand_to_stills(labels, stills, catalog, has_tags)
    ends = (([stills.get(row, row) for row in said.rows], said) for said in pairing)
    pairs = [
        Pair(rows[0], rows[1], said.said, *_source(said, catalog))
        for rows, said in ends
        if len(set(rows)) == 2
    ]
    return Evidence(_in_one_spelling(labels), pairs, remarks=list(filter(None, remarks)))


def _is_cut(catalog: Catalog, row: int) -> bool:
    return catalog.is_by_file and bool(catalog.columns["end"][row])


def _source(said: TableRow, catalog: Catalog) -> tuple[Origin, bool]:
    """With whether it is about a long clip as a whole."""
    ends = zip(said.cells[:-1], said.rows, strict=False)
    is_of_file = any(_is_cut(catalog, row) and file_of(path) == path for path, row in ends)
    return Origin("table", said.table, said.record.line), is_of_file


def _add_classes(labels: dict[int, Label], tables: RowsByTable, catalog: Catalog) -> list[TableRow]:
    if tick := next((said for table in tables.ticks for said in table), None):
        raise UserError(
            f"{tick.table} has answers about tags: use --tags (`tags: true`), or move it away"
        )
    labelling = [said for table in tables.labels for said in _in_order(table)]
    for said in labelling:
        statement = Statement(said.said, True, *_source(said, catalog))
        labels |= dict.fromkeys(said.rows, Label(said.said, (statement,), "class"))
    if several := [row for row, label in labels.items() if TAG_SEPARATOR in label.name]:
        item, name = catalog.ids[several[0]], labels[several[0]].name
        count = f", and so do {len(several) - 1} more items" * (len(several) > 1)
        raise UserError(f"{item!r} has several classes, {name!r}{count} ({USE_TAGS})")
    return labelling


def _add_tags(labels: dict[int, Label], tables: RowsByTable, catalog: Catalog) -> list[TableRow]:
    """A place gives a tag, a table all of them, and a tick says the last word on one."""
    used, listed = [said for table in tables.labels for said in table], dict[int, Label]()
    for table in tables.labels:
        stated: dict[int, Label] = {}
        for said in table:
            origin, is_of_file = _source(said, catalog)
            tags = Label.of(said.said, origin, "some", is_of_file)
            for row in said.rows:
                stated[row] = tags.before(stated.get(row))._replace(scope="all")
        listed |= stated
    labels |= listed
    for said in (said for table in tables.ticks for said in sorted(table, key=_precedence)):
        tick = Statement(said.tag, has := said.said.startswith("yes"), *_source(said, catalog))
        for row in said.rows:
            labels[row] = labels.get(row, NOTHING_SAID).after(tick, is_class=False)
        is_against = any(listed[row].has(said.tag) != has for row in said.rows if row in listed)
        used.append(said._replace(remark=said.remark or _OVER_THE_LIST * is_against))
    for row, label in labels.items():
        if others := list(filter(is_other, label.tags)):
            labels[row] = label.without(others)._replace(scope=label.scope)
    return used


def _hand_to_stills(
    labels: dict[int, Label], stills: dict[int, int], catalog: Catalog, has_tags: bool
) -> list[Remark]:
    """What was said of a RAW file holds for its still. A table's word wins over a place's."""
    remarks = []
    for row in sorted(stills.keys() & labels.keys()):
        said = labels.pop(row)
        stronger = labels.get(stills[row], said)
        if stronger.is_of_place and not said.is_of_place:
            stronger, said = said, stronger
        elif not has_tags and stronger.name != said.name and not said.is_of_place:
            remarks.append(Remark(catalog.ids[row], "", said.name, _OF_ONE_SHOT))
        labels[stills[row]] = stronger.before(said)
    return remarks


def _in_one_spelling(labels: dict[int, Label]) -> dict[int, Label]:
    """Names that look alike are one class, spelt as first seen."""
    spellings: dict[str, str] = {}

    @cache
    def spelling(name: str) -> str:
        return spellings.setdefault(as_it_looks(name), name)

    return {row: labels[row].spelt(spelling) for row in sorted(labels) if labels[row]}


def _precedence(statement: TableRow) -> tuple[int, bool]:
    """The later word is that of the shorter span, and then that of a file's present place."""
    return -len(statement.rows), not statement.found.moved


def _in_order(labelling: Sequence[TableRow]) -> list[TableRow]:
    ordered = sorted(labelling, key=_precedence)
    holders: dict[int, int] = {}
    for place, said in enumerate(ordered):
        for earlier in {holders[row] for row in said.rows if row in holders}:
            wider = ordered[earlier]
            is_inside = (
                said.rows != wider.rows
                and said.rows[0] in wider.rows
                and said.rows[-1] in wider.rows
            )
            if MARK in wider.cells[0] and wider.said != said.said and not is_inside:
                remark = f"gives way where the span on line {said.record.line} overlaps it"
                ordered[earlier] = wider._replace(remark=remark)
        holders |= dict.fromkeys(said.rows, place)
    return ordered


def _remark(statement: TableRow, catalog: Catalog) -> Remark | None:
    reason, is_label = statement.remark, len(statement.cells) == 2
    by_place = is_label and statement.found.moved and statement.rows and not statement.tag
    if by_place and catalog[statement.rows[0]].label not in ("", statement.said):
        reason = reason or "kept, though the file has moved into the folder of another class"
    paths = [*statement.cells[:-1], ""]
    return Remark(paths[0], paths[1], statement.said, reason) if reason else None
