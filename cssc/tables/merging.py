"""From the subfolders and the rows of all tables to one body of evidence."""

from collections.abc import Callable, Sequence, Set
from functools import cache
from typing import NamedTuple

from cssc.catalog.companions import stills_of_companions
from cssc.catalog.evidence import Evidence, Label, Origin, Pair, Remark
from cssc.catalog.lookup import as_it_looks
from cssc.catalog.names import TAG_SEPARATOR, is_other, joined, tags_in
from cssc.catalog.spans import MARK, file_of
from cssc.catalog.table import Catalog
from cssc.errors import UserError
from cssc.tables.rows import USE_TAGS, Statement

_PLACE, _PLACE_OF_FILE = Origin("place"), Origin("place", is_of_file=True)
_NO_PAIRS = "set aside, since a pair says nothing of a tag"
_OVER_THE_LIST = "taken, though labels.csv says otherwise"
_OF_ONE_SHOT = "set aside, since the still of the same shot has another class"


class Tables(NamedTuple):
    """The statements of each file."""

    labels: Sequence[Sequence[Statement]]
    pairs: Sequence[Sequence[Statement]]
    ticks: Sequence[Sequence[Statement]]


def merge(catalog: Catalog, tables: Tables, asked: Set[str], has_tags: bool) -> Evidence:
    """A table's labels win over the places', and a later table's over an earlier one's.

    `asked` are the items that the model's own questions were about.
    """

    def is_cut(row: int) -> bool:
        return catalog.is_by_file and bool(catalog.columns["end"][row])

    def origin(own: Statement) -> Origin:
        is_asked = catalog.ids[own.rows[0]] in asked
        ends = zip(own.cells[:-1], own.rows, strict=False)
        is_of_file = any(is_cut(row) and file_of(path) == path for path, row in ends)
        return Origin("question" if is_asked else "table", own.table, own.record.line, is_of_file)

    by_place = ((row, name) for row, name in enumerate(catalog.columns["label"]) if name)
    labels = {row: Label(name, _PLACE_OF_FILE if is_cut(row) else _PLACE) for row, name in by_place}
    pairing, stills = (
        [own for table in tables.pairs for own in table],
        stills_of_companions(catalog),
    )
    if has_tags:
        used = _add_tags(labels, tables, origin)
        pairing = [own._replace(rows=[], remark=_NO_PAIRS) for own in pairing]
    else:
        used = _add_classes(labels, tables, origin, catalog)
    remarks = [*(_remark(own, catalog) for own in (*used, *pairing))]
    remarks += _hand_to_stills(labels, stills, catalog, has_tags)
    ends = (([stills.get(row, row) for row in own.rows], own) for own in pairing)
    pairs = [Pair(r[0], r[1], own.said, origin(own)) for r, own in ends if len(set(r)) == 2]
    evidence = Evidence(_in_one_spelling(labels), pairs, remarks=list(filter(None, remarks)))
    is_whole = len(catalog.usable_rows) == len(catalog)
    return evidence if is_whole else evidence.renumbered({r: r for r in catalog.usable_rows})


def _add_classes(
    labels: dict[int, Label],
    tables: Tables,
    origin: Callable[[Statement], Origin],
    catalog: Catalog,
) -> list[Statement]:
    if tick := next((own for table in tables.ticks for own in table), None):
        raise UserError(
            f"{tick.table} has answers about tags: use --tags (`tags: true`), or move it away"
        )
    labelling = [own for table in tables.labels for own in _in_order(table)]
    for own in labelling:
        labels |= dict.fromkeys(own.rows, Label(own.said, origin(own))) if own.rows else {}
    if several := [row for row, own in labels.items() if TAG_SEPARATOR in own.name]:
        item, name = catalog.ids[several[0]], labels[several[0]].name
        count = f", and so do {len(several) - 1} more items" * (len(several) > 1)
        raise UserError(f"{item!r} has several classes, {name!r}{count} ({USE_TAGS})")
    return labelling


def _add_tags(
    labels: dict[int, Label], tables: Tables, origin: Callable[[Statement], Origin]
) -> list[Statement]:
    """A place gives a tag, a table all of them, and a tick says the last word on one."""
    labels |= {row: own._replace(lacks=frozenset()) for row, own in labels.items()}
    used, listed = [own for table in tables.labels for own in table], dict[int, Label]()
    for table in tables.labels:
        stated: dict[int, Label] = {}
        for own in table:
            for row in own.rows:
                earlier = stated[row].tags if row in stated else []
                stated[row] = Label(joined([*earlier, *tags_in(own.said)]), origin(own))
        listed |= stated
    labels |= listed
    for own in (own for table in tables.ticks for own in sorted(table, key=_precedence)):
        has = own.said.startswith("yes")
        for row in own.rows:
            label = labels.get(row) or Label("", origin(own), frozenset())
            labels[row] = label.with_tick(own.tag, has)
        is_against = any(listed[row].has(own.tag) != has for row in own.rows if row in listed)
        used.append(own._replace(remark=own.remark or _OVER_THE_LIST * is_against))
    for row, label in labels.items():
        labels[row] = label._replace(name=joined(own for own in label.tags if not is_other(own)))
    return used


def _hand_to_stills(
    labels: dict[int, Label], stills: dict[int, int], catalog: Catalog, has_tags: bool
) -> list[Remark]:
    """What was said of a RAW file holds for its still. A table's word wins over a place's."""
    remarks = []
    for row in sorted(stills.keys() & labels.keys()):
        said = labels.pop(row)
        stronger = labels.get(stills[row], said)
        if stronger.origin.kind == "place" != said.origin.kind:
            stronger, said = said, stronger
        elif not has_tags and stronger.name != said.name and said.origin.kind != "place":
            remarks.append(Remark(catalog.ids[row], "", said.name, _OF_ONE_SHOT))
        labels[stills[row]] = stronger.before(said)
    return remarks


def _in_one_spelling(labels: dict[int, Label]) -> dict[int, Label]:
    """Names that look alike are one class, spelt as first seen."""
    spellings: dict[str, str] = {}

    @cache
    def spelt(name: str, lacks: frozenset[str] | None) -> Label:
        label = Label(name, _PLACE, lacks)
        return label.spelt(lambda own: spellings.setdefault(as_it_looks(own), own))

    alike = ((row, own, spelt(own.name, own.lacks)) for row, own in sorted(labels.items()))
    return {row: Label(new.name, own.origin, new.lacks) for row, own, new in alike}


def _precedence(statement: Statement) -> tuple[int, bool]:
    """The later word is that of the shorter span, and then that of a file's present place."""
    return -len(statement.rows), not statement.found.moved


def _in_order(labelling: Sequence[Statement]) -> list[Statement]:
    ordered = sorted(labelling, key=_precedence)
    holders: dict[int, int] = {}
    for place, own in enumerate(ordered):
        for earlier in {holders[row] for row in own.rows if row in holders}:
            wider = ordered[earlier]
            is_inside = (
                own.rows != wider.rows and own.rows[0] in wider.rows and own.rows[-1] in wider.rows
            )
            if MARK in wider.cells[0] and wider.said != own.said and not is_inside:
                remark = f"gives way where the span on line {own.record.line} overlaps it"
                ordered[earlier] = wider._replace(remark=remark)
        holders |= dict.fromkeys(own.rows, place)
    return ordered


def _remark(statement: Statement, catalog: Catalog) -> Remark | None:
    reason, is_label = statement.remark, len(statement.cells) == 2
    by_place = is_label and statement.found.moved and statement.rows and not statement.tag
    if by_place and catalog[statement.rows[0]].label not in ("", statement.said):
        reason = reason or "kept, though the file has moved into the folder of another class"
    paths = [*statement.cells[:-1], ""]
    return Remark(paths[0], paths[1], statement.said, reason) if reason else None
