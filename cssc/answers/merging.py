"""From the subfolders and the rows of all tables to one body of evidence."""

from collections.abc import Sequence, Set

from cssc.answers.evidence import Evidence, Label, Origin, Pair, Remark
from cssc.answers.rows import Statement
from cssc.catalog.lookup import as_it_looks
from cssc.catalog.spans import MARK, file_of
from cssc.catalog.table import Catalog

_PLACE, _PLACE_OF_FILE = Origin("place"), Origin("place", is_of_file=True)


def merge(
    catalog: Catalog,
    label_tables: Sequence[Sequence[Statement]],
    pair_tables: Sequence[Sequence[Statement]],
    asked: Set[str],
) -> Evidence:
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

    labelling = [own for table in label_tables for own in _in_order(table)]
    pairing = [own for table in pair_tables for own in table]
    by_place = ((row, name) for row, name in enumerate(catalog.columns["label"]) if name)
    said = {row: (name, _PLACE_OF_FILE if is_cut(row) else _PLACE) for row, name in by_place}
    for own in labelling:
        said |= dict.fromkeys(own.rows, (own.said, origin(own))) if own.rows else {}
    # Labels that look alike are one class, spelt as first seen.
    looks = {name: as_it_looks(name) for name, _ in said.values()}
    spellings: dict[str, str] = {}
    labels = {
        row: Label(spellings.setdefault(looks[name], name), source)
        for row, (name, source) in sorted(said.items())
    }
    pairs = [
        Pair(own.rows[0], own.rows[1], own.said, origin(own))
        for own in pairing
        if len(set(own.rows)) == 2
    ]
    remarks = (_remark(own, catalog) for own in (*labelling, *pairing))
    evidence = Evidence(labels, pairs, remarks=list(filter(None, remarks)))
    is_whole = len(catalog.usable_rows) == len(catalog)
    return evidence if is_whole else evidence.renumbered({r: r for r in catalog.usable_rows})


def _in_order(labelling: Sequence[Statement]) -> list[Statement]:
    """The later word is that of the shorter span, and then that of a file's present place."""
    ordered = sorted(labelling, key=lambda own: (-len(own.rows), not own.found.moved))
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
    by_place = is_label and statement.found.moved and statement.rows
    if by_place and catalog[statement.rows[0]].label not in ("", statement.said):
        reason = reason or "kept, though the file has moved into the folder of another class"
    paths = [*statement.cells[:-1], ""]
    return Remark(paths[0], paths[1], statement.said, reason) if reason else None
